//! The hits of the primes above a block's length, sorted by block before any is sieved.
//!
//! Most such primes miss most blocks, so a block then reads only its own hits (Aoki and Ueda,
//! "Sieving using bucket sort", 2003). The same list tells which of them divide a candidate.

use std::ops::Range;

use super::base::Base;
use super::parameters::{BLOCK, LANES};
use super::roots::Table;
use super::vectors::{Hits, OFFSET_BITS, Run, SPARE_HITS, Vectors};

pub struct Buckets {
    lists: Hits,
    /// Runs of primes that share a logarithm, and lie on one side of the number of cells.
    runs: Vec<(Range<usize>, u8)>,
    /// The lists' ends after each run.
    run_ends: Vec<usize>,
}

impl Buckets {
    pub fn new(base: &Base) -> Self {
        let (medium, blocks) = (base.medium.primes.len(), base.parameters.blocks());
        let key = |&first: &usize| {
            (base.logs[first + LANES / 2], base.primes[first] as usize > base.parameters.cells)
        };
        let firsts: Vec<_> = (medium..base.primes.len()).step_by(LANES).collect();
        let runs = firsts.chunk_by(|a, b| key(a) == key(b));
        let runs = runs.map(|run| (run[0]..run[0] + run.len() * LANES, key(&run[0]).0)).collect();
        let expected: usize =
            base.primes[medium..].iter().map(|&p| ((2 * BLOCK) << 8) / p as usize).sum();
        let expected = expected >> 8;
        let stride = expected + 8 * expected.isqrt() + SPARE_HITS;
        let lists = Hits { hits: vec![0; stride * blocks], stride, ends: vec![0; blocks] };
        Self { lists, runs, run_ends: Vec::new() }
    }

    pub fn fill(&mut self, vectors: impl Vectors, base: &Base, roots: &Table<u32>) {
        for (block, end) in self.lists.ends.iter_mut().enumerate() {
            *end = block * self.lists.stride;
        }
        self.run_ends.clear();
        let medium = base.medium.primes.len();
        for (indices, _) in &self.runs {
            let among_large = indices.start - medium..indices.end - medium;
            let roots = [&roots.first[among_large.clone()], &roots.second[among_large]];
            let (first_index, primes) = (indices.start as u32, &base.primes[indices.clone()]);
            vectors.list_hits(Run { first_index, primes, roots }, &mut self.lists);
            self.run_ends.extend_from_slice(&self.lists.ends);
        }
    }

    /// Adds the logarithm of each hit in one block to its cell.
    #[inline(never)]
    pub fn sieve(&self, block: usize, cells: &mut [u8; 1 << 16]) {
        let mut start = block * self.lists.stride;
        for (&(_, log), ends) in self.runs.iter().zip(self.run_ends.chunks(self.lists.ends.len())) {
            let mut add = |hit: &u32| {
                let cell = &mut cells[*hit as usize % BLOCK];
                *cell = cell.wrapping_add(log);
            };
            let (fours, rest) = self.lists.hits[start..ends[block]].as_chunks::<4>();
            fours.iter().for_each(|four| four.iter().for_each(&mut add));
            rest.iter().for_each(add);
            start = ends[block];
        }
    }

    /// Appends the indices of the primes that hit one cell.
    #[inline(always)]
    pub fn find_divisors(&self, block: usize, offset: usize, indices: &mut Vec<u32>) {
        let difference = |hit: u32| (hit ^ offset as u32) % BLOCK as u32;
        let hits = &self.lists.hits[block * self.lists.stride..self.lists.ends[block]];
        let mut search = |hits: &[u32]| {
            for &hit in hits {
                if difference(hit) == 0 {
                    indices.push(hit >> OFFSET_BITS);
                }
            }
        };
        let (groups, rest) = hits.as_chunks::<{ 2 * LANES }>();
        for group in groups {
            let mut has_match = false;
            for &hit in group {
                has_match |= difference(hit) == 0;
            }
            if has_match {
                search(group);
            }
        }
        search(rest);
    }
}
