//! Every relation found so far, as a graph.
//!
//! The vertices are 1 and the large primes, and a relation is an edge between its two. Around a
//! cycle every large prime comes twice, so the cycle is as good as a relation with none (Lenstra
//! and Manasse, "Factoring with two large primes", 1994). Union-find counts the independent cycles.

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use super::batch::Batch;

#[derive(Clone, Copy)]
pub struct Edge {
    pub batch: u32,
    pub relation: u32,
    pub ends: [u32; 2],
}

pub struct Relations {
    pub batches: Vec<Batch>,
    pub edges: Vec<Edge>,
    pub cycles: usize,
    fingerprints: HashSet<u64>,
    /// The vertex of each large prime. That of 1 is 0.
    vertices: HashMap<u32, u32>,
    /// For union-find, by vertex. A parent's number is never greater than its child's.
    parents: Vec<u32>,
    batch_bytes: usize,
}

impl Relations {
    /// With room for about so many relations.
    pub fn with_capacity(edges: usize) -> Self {
        Self {
            batches: Vec::new(),
            edges: Vec::with_capacity(edges),
            cycles: 0,
            fingerprints: HashSet::with_capacity(edges),
            vertices: HashMap::with_capacity(edges),
            parents: vec![0],
            batch_bytes: 0,
        }
    }

    pub fn add(&mut self, mut batch: Batch) {
        for (index, relation) in batch.relations.iter().enumerate() {
            // A repeat would close a cycle that says nothing.
            if self.fingerprints.insert(batch.fingerprints[index]) {
                let ends = relation.large_primes.map(|prime| self.vertex(prime));
                let [a, b] = ends.map(|end| self.representative(end));
                self.cycles += usize::from(a == b);
                self.parents[a.max(b) as usize] = a.min(b);
                self.edges.push(Edge {
                    batch: self.batches.len() as u32,
                    relation: index as u32,
                    ends,
                });
            }
        }
        if !batch.relations.is_empty() {
            self.batch_bytes += batch.shrink();
            self.batches.push(batch);
        }
    }

    pub fn vertex_count(&self) -> usize {
        self.parents.len()
    }

    /// The factors of an edge's relation, but for its large primes.
    pub fn factors(&self, edge: u32) -> impl Iterator<Item = u32> {
        let Edge { batch, relation, .. } = self.edges[edge as usize];
        self.batches[batch as usize].factors(relation as usize)
    }

    pub fn bytes(&self) -> usize {
        // A hash table has eight slots for every seven entries, and a byte more in each.
        let tables = (self.fingerprints.capacity() + self.vertices.capacity()) * 9 * 8 / 7;
        self.batch_bytes
            + tables
            + self.edges.capacity() * size_of::<Edge>()
            + self.parents.capacity() * size_of::<u32>()
    }

    fn vertex(&mut self, prime: u32) -> u32 {
        if prime == 1 {
            return 0;
        }
        *self.vertices.entry(prime).or_insert_with(|| {
            let vertex = self.parents.len() as u32;
            self.parents.push(vertex);
            vertex
        })
    }

    fn representative(&mut self, mut vertex: u32) -> u32 {
        loop {
            let parent = self.parents[vertex as usize];
            if parent == vertex {
                return vertex;
            }
            self.parents[vertex as usize] = self.parents[parent as usize];
            vertex = parent;
        }
    }
}
