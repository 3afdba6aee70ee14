//! Perfect powers among numbers that have no prime below [`SCREENED_BELOW`].
//!
//! Modulo a prime q = 1 (mod k), only one nonzero residue in k is a k-th power. A few such moduli
//! rule out an exponent for the price of a remainder or two, so a root is rarely taken in vain
//! (Bach and Sorenson, "Sieve algorithms for perfect power testing", 1993).

use std::sync::LazyLock;

use dashu_int::ops::BitTest;

use crate::factor::word::primes_below;
use crate::factor::{Number, SCREENED_BELOW, is_prime_u64};

/// A root exceeds 2 to this power, which bounds the exponents worth trying.
const ROOT_BITS: usize = SCREENED_BELOW.ilog2() as usize;

/// Enough for numbers of 10,000 bits.
const EXPONENTS_BELOW: usize = 1024;

const MODULI_PER_EXPONENT: usize = 6;

/// A prime exponent, and the primes that are 1 modulo it.
struct Filter {
    exponent: usize,
    moduli: Vec<u64>,
}

static FILTERS: LazyLock<Vec<Filter>> =
    LazyLock::new(|| primes_below(EXPONENTS_BELOW).map(Filter::new).collect());

impl Filter {
    fn new(exponent: usize) -> Self {
        let candidates = (1..).map(|multiple| 2 * multiple * exponent as u64 + 1);
        let moduli = candidates.filter(|&q| is_prime_u64(q)).take(MODULI_PER_EXPONENT).collect();
        Self { exponent, moduli }
    }

    fn exact_root(&self, n: &Number) -> Option<Number> {
        let is_residue = |&q: &u64| pow_mod(n % q, (q - 1) / self.exponent as u64, q) <= 1;
        if !self.moduli.iter().all(is_residue) {
            return None;
        }
        let root = n.nth_root(self.exponent);
        (root.pow(self.exponent) == *n).then_some(root)
    }
}

/// Writes `n` as a power with the greatest exponent possible, which may be 1.
pub fn as_power(mut n: Number) -> (Number, u32) {
    let mut exponent = 1;
    for filter in FILTERS.iter() {
        if filter.exponent * ROOT_BITS >= n.bit_len() {
            break;
        }
        while let Some(root) = filter.exact_root(&n) {
            n = root;
            exponent *= filter.exponent as u32;
        }
    }
    (n, exponent)
}

/// For a `modulus` below 2^32.
fn pow_mod(base: u64, exponent: u64, modulus: u64) -> u64 {
    (0..=exponent.ilog2()).rev().fold(1, |power, bit| {
        let square = power * power % modulus;
        if exponent >> bit & 1 == 1 { square * base % modulus } else { square }
    })
}
