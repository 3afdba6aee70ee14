//! Families of polynomials, Ax^2 + Bx + C with discriminant kn.
//!
//! A is a product of s primes of the base, and near sqrt(kn / 2) / M, which keeps the values for
//! |x| <= M smallest. B is a sum of one term for each of those primes, and every choice of signs
//! but the last gives another member (Contini, "Factoring integers with the self-initializing
//! quadratic sieve", 1997). Since 4A(Ax^2 + Bx + C) = (2Ax + B)^2 - kn, a smooth value is a relation.

use dashu_int::IBig;
use dashu_int::ops::UnsignedAbs;
use fastrand::Rng;
use foldhash::HashSet;

use super::base::Base;
use super::modular::{multiply, power};
use crate::factor::Number;

/// Smaller primes in A would lose more values, and larger ones give fewer members.
const GREATEST_IDEAL_PRIME: f64 = 3000.0;

/// How many primes on either side of the ideal one are drawn from, at first.
const FIRST_REACH: usize = 12;

/// After so many vain draws in a row, A gets one more prime.
const DRAWS_PER_COUNT: usize = 4096;

pub struct Family {
    /// The indices in the base of A's primes.
    pub indices: Vec<usize>,
    pub a: Number,
    /// The term for the prime q is A / q times its weight. Only the last is odd, so B always is.
    pub weights: Vec<u32>,
    pub terms: Vec<Number>,
}

impl Family {
    fn new(base: &Base, indices: Vec<usize>) -> Self {
        let a: Number = indices.iter().map(|&index| Number::from(base.primes[index])).product();
        let weight_and_term = |(term, &index): (usize, &usize)| {
            let (prime, is_last) = (base.primes[index], term == indices.len() - 1);
            let others = &a / prime;
            let root = multiply(base.roots[index], power(&others % prime, prime - 2, prime), prime);
            let weight = if (root % 2 == 1) == is_last { root } else { prime - root };
            (weight, others * weight)
        };
        let (weights, terms) = indices.iter().enumerate().map(weight_and_term).unzip();
        Self { indices, a, weights, terms }
    }

    pub fn members(&self) -> u32 {
        1 << (self.terms.len() - 1)
    }

    /// |2Ax + B|, whose square is 4A times the member's value at `x`, modulo kn.
    pub fn root(&self, member: u32, x: i64) -> Number {
        let add = |sum: IBig, (index, term): (usize, &Number)| {
            if is_subtracted(member, index) { sum - term } else { sum + term }
        };
        self.terms.iter().enumerate().fold(IBig::from(2 * x) * &self.a, add).unsigned_abs()
    }
}

/// Members are in the order of Gray's code, so that neighbours differ in one term's sign.
pub fn is_subtracted(member: u32, term: usize) -> bool {
    (member ^ (member >> 1)) >> term & 1 == 1
}

/// An endless supply of distinct families, the same in every run.
pub struct Families {
    rng: Rng,
    used: HashSet<Vec<usize>>,
    ideal_a: f64,
    count: usize,
}

impl Families {
    pub fn new(base: &Base) -> Self {
        let ideal_a = (2.0 * base.kn.to_f64().value()).sqrt() / base.parameters.cells as f64;
        let greatest = GREATEST_IDEAL_PRIME.min(base.primes[base.primes.len() * 2 / 3].into());
        let count = (ideal_a.log(greatest).ceil() as usize).max(2);
        Self { rng: Rng::with_seed(0), used: HashSet::default(), ideal_a, count }
    }

    pub fn next(&mut self, base: &Base) -> Family {
        loop {
            for failures in 0..DRAWS_PER_COUNT {
                if let Some(indices) = self.draw(base, failures)
                    && self.used.insert(indices.clone())
                {
                    return Family::new(base, indices);
                }
            }
            self.count += 1;
        }
    }

    /// All primes but the last are random, and that one makes A fit. Failures widen the choice.
    fn draw(&mut self, base: &Base, failures: usize) -> Option<Vec<usize>> {
        let primes = &base.medium.primes;
        let mut near = |ideal: f64, reach: usize| {
            let index = primes.partition_point(|&prime| f64::from(prime) < ideal);
            let index = self.rng.usize(index.saturating_sub(reach)..=index + reach);
            (index < primes.len() && base.roots[index] != 0).then_some(index)
        };
        let ideal = self.ideal_a.powf(1.0 / self.count as f64);
        let reach = FIRST_REACH + self.count * self.count / 2 + failures / 8;
        let mut indices: Vec<_> =
            (1..self.count).map(|_| near(ideal, reach)).collect::<Option<_>>()?;
        let product: f64 = indices.iter().map(|&index| f64::from(primes[index])).product();
        indices.push(near(self.ideal_a / product, failures / 16)?);
        indices.sort_unstable();
        indices.is_sorted_by(|a, b| a < b).then_some(indices)
    }
}
