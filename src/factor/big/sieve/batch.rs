//! The relations that one unit of work has found.

use std::sync::Arc;

use super::family::Family;

/// A relation's factors are numbered: -1, 2, and then the base's primes.
pub const MINUS_ONE: u32 = 0;
pub const TWO: u32 = 1;
pub const FIRST_ODD: u32 = 2;

/// A value of a polynomial that is a product of the base's primes and up to two large ones.
#[derive(Clone, Copy)]
pub struct Relation {
    pub member: u32,
    pub x: i32,
    /// 1 stands for none.
    pub large_primes: [u32; 2],
    /// Where its factors end in the batch's list.
    factors_end: u32,
}

pub struct Batch {
    pub family: Arc<Family>,
    pub relations: Vec<Relation>,
    /// One for each relation, until the batch is stored.
    pub fingerprints: Vec<u64>,
    factors: Vec<u32>,
}

/// A value whose cofactor has yet to be judged.
#[derive(Clone, Copy)]
pub struct Finding {
    pub member: u32,
    pub x: i32,
    pub fingerprint: u64,
    pub cofactor: u64,
    pub factor_count: usize,
}

impl Batch {
    pub fn new(family: Arc<Family>) -> Self {
        Self { family, relations: Vec::new(), fingerprints: Vec::new(), factors: Vec::new() }
    }

    pub fn reserve(&mut self, relations: usize, factors: usize) {
        self.relations.reserve(relations);
        self.fingerprints.reserve(relations);
        self.factors.reserve(factors);
    }

    pub fn push(&mut self, finding: &Finding, factors: &[u32], large_primes: [u32; 2]) {
        self.factors.extend_from_slice(factors);
        let Finding { member, x, fingerprint, .. } = *finding;
        let factors_end = self.factors.len() as u32;
        self.relations.push(Relation { member, x, large_primes, factors_end });
        self.fingerprints.push(fingerprint);
    }

    /// The factors, with repeats, of A times a relation's value, but for its large primes.
    pub fn factors(&self, relation: usize) -> impl Iterator<Item = u32> {
        let start = relation.checked_sub(1).map_or(0, |before| self.relations[before].factors_end);
        let of_value = &self.factors[start as usize..self.relations[relation].factors_end as usize];
        let of_a = self.family.indices.iter().map(|&index| FIRST_ODD + index as u32);
        of_value.iter().copied().chain(of_a)
    }

    /// Frees what is only needed on the way to the store, and returns the bytes that are left.
    pub fn shrink(&mut self) -> usize {
        /// A term of B, a weight and two copies of an index, with the allocator's overhead.
        const BYTES_PER_TERM: usize = 112;
        self.fingerprints = Vec::new();
        self.relations.shrink_to_fit();
        self.factors.shrink_to_fit();
        size_of::<(Self, Family)>()
            + size_of_val(&self.relations[..])
            + size_of_val(&self.factors[..])
            + self.family.terms.len() * BYTES_PER_TERM
    }
}
