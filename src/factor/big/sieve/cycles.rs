//! Lists the independent cycles of the relations' graph.
//!
//! Each edge outside a spanning forest closes one. The forest is grown breadth first, from the
//! vertex 1 that most edges touch, so that the cycles are short and the matrix sparse.

use super::lists::Lists;
use super::relations::Relations;
use super::resumable::pause_at;

const NONE: u32 = u32::MAX;

/// A vertex's place in the forest.
#[derive(Clone, Copy)]
struct Node {
    depth: u32,
    parent: u32,
    /// The edge to the parent.
    edge: u32,
}

/// The edges of each cycle.
pub async fn find(relations: &Relations) -> Lists {
    let forest = grow_forest(relations).await;
    let (mut cycles, mut cycle) = (Lists::default(), Vec::new());
    for (index, edge) in relations.edges.iter().enumerate() {
        pause_at(index).await;
        let mut ends = edge.ends;
        if ends.iter().any(|&end| forest[end as usize].edge == index as u32) {
            continue;
        }
        cycle.push(index as u32);
        while ends[0] != ends[1] {
            let deeper =
                usize::from(forest[ends[1] as usize].depth > forest[ends[0] as usize].depth);
            let node = forest[ends[deeper] as usize];
            cycle.push(node.edge);
            ends[deeper] = node.parent;
        }
        cycles.push(cycle.drain(..));
    }
    cycles
}

async fn grow_forest(relations: &Relations) -> Vec<Node> {
    // The ends of edges at one vertex form a linked list. End i of edge e is numbered 2e + i.
    let mut first_end = vec![NONE; relations.vertex_count()];
    let mut next_end = Vec::with_capacity(2 * relations.edges.len());
    for (index, edge) in relations.edges.iter().enumerate() {
        pause_at(index).await;
        for vertex in edge.ends {
            let end = next_end.len() as u32;
            next_end.push(std::mem::replace(&mut first_end[vertex as usize], end));
        }
    }

    let mut forest = vec![Node { depth: 0, parent: 0, edge: 0 }; first_end.len()];
    let (mut queue, mut steps) = (std::collections::VecDeque::new(), 0);
    for root in 0..forest.len() {
        pause_at(root).await;
        if forest[root].depth == 0 {
            forest[root] = Node { depth: 1, parent: NONE, edge: NONE };
            queue.push_back(root as u32);
        }
        while let Some(parent) = queue.pop_front() {
            let (depth, mut end) = (forest[parent as usize].depth + 1, first_end[parent as usize]);
            while end != NONE {
                steps += 1;
                pause_at(steps).await;
                let edge = end / 2;
                let child = relations.edges[edge as usize].ends[1 - end as usize % 2];
                if forest[child as usize].depth == 0 {
                    forest[child as usize] = Node { depth, parent, edge };
                    queue.push_back(child);
                }
                end = next_end[end as usize];
            }
        }
    }
    forest
}
