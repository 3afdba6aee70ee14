//! The steps of ECM and of the p + 1 method, worked out once for each pair of bounds.
//!
//! Both can add two elements only if their difference is known, so multiples are reached
//! by Lucas chains (Montgomery, "Evaluating recurrences of form X(m+n) = f(X(m), X(n), X(m-n)) via
//! Lucas chains", 1983).

use std::collections::BTreeMap;
use std::iter::successors;
use std::sync::OnceLock;

use dashu_int::ops::BitTest;

use super::arith::gcd;
use super::primes::primes_below;
use super::tuning::{LEVELS, Level, Method};
use crate::factor::Number;

/// ECM's stage 1 cycles through this many slots, which is more than its longest chain needs.
const CHAIN_SLOTS: u8 = 16;

/// No plan takes more slots.
pub const MAX_SLOTS: usize = 128;

/// Computes the point in slot `to` from those in other slots. The first point is in slot 0.
#[derive(Clone, Copy)]
pub enum Step {
    Double { to: u8, point: u8 },
    Add { to: u8, left: u8, right: u8, difference: u8 },
}

#[derive(Default)]
pub struct Plan {
    /// For p + 1, the bits of stage 1's exponent, from the top. Its steps are only those of stage 2.
    pub ladder: Vec<bool>,
    pub steps: Vec<Step>,
    /// The slots of the points that stage 2 compares. The first is Q, the result of stage 1.
    pub compared: Vec<u8>,
    /// The slots of the points iD * Q and j * Q, such that each prime divides some iD ± j.
    pub pairs: Vec<[u8; 2]>,
    /// Roughly how many products it all takes.
    pub products: usize,
}

impl Plan {
    /// The plan for one of [`LEVELS`].
    pub fn of_level(level: usize) -> &'static Self {
        static PLANS: [OnceLock<Plan>; LEVELS.len()] = [const { OnceLock::new() }; _];
        PLANS[level].get_or_init(|| {
            let mut plan = Self::default();
            let level = &LEVELS[level];
            let products_per_step = match level.method {
                Method::PlusOne { .. } => {
                    plan.ladder = exponent_bits(level.b1);
                    plan.add_stage_two(0, 1, level);
                    1
                }
                Method::Ecm => {
                    let q = plan.add_chains(level.b1);
                    plan.add_stage_two(q, CHAIN_SLOTS, level);
                    6
                }
            };
            plan.products =
                2 * plan.ladder.len() + products_per_step * plan.steps.len() + plan.pairs.len();
            plan
        })
    }

    /// Multiplies by each prime of stage 1. Returns the slot of the result.
    fn add_chains(&mut self, b1: usize) -> u8 {
        let mut slot = 0;
        for (prime, exponent) in prime_powers(b1) {
            let chain = shortest_chain(prime);
            for _ in 0..exponent {
                let mut multiples = Multiples::new(slot, CHAIN_SLOTS, &mut self.steps);
                for &(larger, smaller) in &chain {
                    slot = (slot + 1) % CHAIN_SLOTS;
                    multiples.add_into(slot, larger, smaller);
                }
            }
        }
        slot
    }

    /// Covers each prime from `b1` to `b2` as a giant step, a multiple of `stride`, ± a baby step.
    fn add_stage_two(&mut self, q: u8, free_slot: u8, &Level { b1, b2, stride, .. }: &Level) {
        let mut multiples = Multiples::new(q, free_slot, &mut self.steps);
        for (larger, smaller) in [(1, 1), (2, 1), (3, 2), (3, 3)] {
            multiples.add(larger, smaller);
        }
        // Two neighbours of half the stride add up to it, and their difference is 2 or 4.
        let (half, gap) = (stride / 2, 1 + stride / 2 % 2);
        for j in (7..=half + gap).filter(|j| matches!(j % 6, 1 | 5)) {
            multiples.add(j - 6, 6);
        }
        multiples.add(gap, gap);
        multiples.add(half + gap, half - gap);
        let giant_count = (b2 + half - 1) / stride;
        for i in 2..=giant_count {
            multiples.add(i.div_ceil(2) * stride, i / 2 * stride);
        }

        let babies: Vec<_> = (1..half).filter(|&j| gcd(stride as u64, j as u64) == 1).collect();
        let giants = (1..=giant_count).map(|i| i * stride);
        self.compared = babies.iter().copied().chain(giants).map(|k| multiples.slots[&k]).collect();
        let end = giant_count * stride + half;
        let mut is_paired = vec![false; end + 1];
        // A pair finds every prime that divides iD ± j, so the large primes' pairs spare many more.
        for prime in primes_below(end).rev().take_while(|&p| p > b1.max(half)) {
            if !is_paired.iter().step_by(prime).any(|&multiple| multiple) {
                let i = (prime + half) / stride;
                let baby = babies.partition_point(|&j| j < prime.abs_diff(i * stride));
                self.pairs.push([self.compared[babies.len() + i - 1], self.compared[baby]]);
                is_paired[2 * i * stride - prime] = true;
            }
        }
        self.pairs.sort_unstable();
    }
}

/// Stage 1's exponent. The groups are chosen for orders that are rich in powers of 2 and 3.
fn prime_powers(b1: usize) -> impl Iterator<Item = (usize, u32)> {
    primes_below(b1 + 1).map(move |prime| match prime {
        2 => (prime, (4 * b1).ilog(prime)),
        3 => (prime, (3 * b1).ilog(prime)),
        _ => (prime, b1.ilog(prime)),
    })
}

fn exponent_bits(b1: usize) -> Vec<bool> {
    let powers = prime_powers(b1).map(|(prime, exponent)| Number::from(prime.pow(exponent)));
    let exponent: Number = powers.product();
    (0..exponent.bit_len()).rev().map(|bit| exponent.bit(bit)).collect()
}

/// The known multiples of one point, and the steps that make more.
struct Multiples<'a> {
    slots: BTreeMap<usize, u8>,
    free_slot: u8,
    steps: &'a mut Vec<Step>,
}

impl<'a> Multiples<'a> {
    fn new(slot: u8, free_slot: u8, steps: &'a mut Vec<Step>) -> Self {
        Self { slots: BTreeMap::from([(1, slot)]), free_slot, steps }
    }

    /// Makes the multiple `a + b`, if it is new, in a slot that is never reused.
    fn add(&mut self, a: usize, b: usize) {
        if !self.slots.contains_key(&(a + b)) {
            self.add_into(self.free_slot, a, b);
            self.free_slot += 1;
        }
    }

    fn add_into(&mut self, to: u8, a: usize, b: usize) {
        let (left, right) = (self.slots[&a], self.slots[&b]);
        self.steps.push(if a == b {
            Step::Double { to, point: left }
        } else {
            Step::Add { to, left, right, difference: self.slots[&a.abs_diff(b)] }
        });
        self.slots.insert(a + b, to);
    }
}

/// The sums that lead from 1 to `prime`, along the shortest run of Euclid's subtractions.
///
/// Undoing a subtraction turns (a, b) into (a + b, a) or (a + b, b), whose difference was the other
/// of the two, so it is always known.
fn shortest_chain(prime: usize) -> Vec<(usize, usize)> {
    let sums_through = |smaller: usize| {
        let earlier = |&(a, b): &(usize, usize)| (a != b).then(|| ((a - b).max(b), (a - b).min(b)));
        successors(Some((prime - smaller, smaller)), earlier)
    };
    // A short chain grows at nearly the golden ratio.
    let candidates = prime.div_ceil(4)..=prime / 2;
    let best =
        candidates.min_by_key(|&smaller| sums_through(smaller).take(CHAIN_SLOTS.into()).count());
    let mut sums: Vec<_> = sums_through(best.expect("a prime is at least 2")).collect();
    sums.reverse();
    sums
}
