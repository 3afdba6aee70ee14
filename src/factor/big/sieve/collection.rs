//! Hands out polynomials, takes in their relations, and knows how far that has got.

use std::mem;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::base::Base;
use super::family::{Families, Family};
use super::relations::Relations;
use super::worker::Assignment;

/// The most polynomials in one unit of work.
const MEMBERS_PER_UNIT: u32 = 256;

/// The matrix is first tried with so many cycles for each prime of the base.
const FIRST_GOAL: f64 = 0.985;

pub struct Collection {
    pub base: Arc<Base>,
    families: Families,
    /// Members that were stopped, or left over from a unit.
    unsieved: Vec<(Arc<Family>, Range<u32>)>,
    /// Empty while the matrix has them, but for what arrives late.
    relations: Relations,
    /// The cycles at which the matrix is tried next.
    goal: usize,
    /// That of all finished units.
    pub time: Duration,
}

impl Collection {
    pub fn new(base: Arc<Base>) -> Self {
        Self {
            families: Families::new(&base),
            unsieved: Vec::new(),
            relations: Relations::with_capacity(4 * base.primes.len()),
            goal: (base.primes.len() as f64 * FIRST_GOAL) as usize + 6,
            time: Duration::ZERO,
            base,
        }
    }

    pub fn assign(&mut self) -> Assignment {
        let (family, members) = self.unsieved.pop().unwrap_or_else(|| {
            let family = self.families.next(&self.base);
            let members = 0..family.members();
            (Arc::new(family), members)
        });
        let end = members.end.min(members.start + MEMBERS_PER_UNIT);
        self.leave(&family, end..members.end);
        Assignment::new(family, members.start..end)
    }

    pub fn hand_back(&mut self, assignment: Assignment) {
        self.leave(&assignment.batch.family, assignment.members);
        self.time += assignment.time;
        self.relations.add(assignment.batch);
    }

    fn leave(&mut self, family: &Arc<Family>, members: Range<u32>) {
        if !members.is_empty() {
            self.unsieved.push((Arc::clone(family), members));
        }
    }

    /// Takes the relations, if there are enough for the matrix.
    pub fn take_if_enough(&mut self) -> Option<Relations> {
        (self.relations.cycles >= self.goal)
            .then(|| mem::replace(&mut self.relations, Relations::with_capacity(0)))
    }

    /// Returns the relations that gave no divisor. What has arrived since is dropped.
    pub fn put_back(&mut self, relations: Relations, shortfall: usize) {
        self.goal = relations.cycles + shortfall;
        self.relations = relations;
    }

    pub fn bytes(&self) -> usize {
        self.relations.bytes()
    }

    /// The share of the sieving time that has passed.
    ///
    /// Relations with no large prime come at a steady rate, and the other cycles as a power of the
    /// time. This inverts that curve.
    pub fn done(&self) -> f64 {
        let has_pairs = self.base.parameters.pair_bits != 0;
        let (steady_share, power) = if has_pairs { (0.27, 3.0) } else { (0.48, 1.9) };
        let cycles_at = |time: f64| steady_share * time + (1.0 - steady_share) * time.powf(power);
        let cycles = self.relations.cycles as f64 / self.goal as f64;
        (1..=16).fold(0.0, |time, bit| {
            let later = time + 0.5f64.powi(bit);
            if cycles_at(later) <= cycles { later } else { time }
        })
    }
}
