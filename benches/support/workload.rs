//! Seeded 64-bit workloads, in which every number is distinct.

use std::collections::HashSet;
use std::{fmt, iter};

use fastrand::Rng;
use mulgame::internals::is_prime_u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workload {
    /// Uniform below 2^32.
    U32,
    /// Uniform below 2^64.
    U64,
    /// Products of two random 32-bit primes.
    Semi64,
    /// Products of two random 26-bit primes.
    Semi52,
}

impl Workload {
    pub const ALL: [Self; 4] = [Self::U32, Self::U64, Self::Semi64, Self::Semi52];

    pub fn numbers(self, count: usize) -> Vec<u64> {
        let (mut rng, mut seen) = (Rng::with_seed(1), HashSet::new());
        let draws = iter::repeat_with(|| match self {
            Self::U32 => rng.u64(2..1 << 32),
            Self::U64 => rng.u64(2..),
            Self::Semi64 => prime(&mut rng, 32) * prime(&mut rng, 32),
            Self::Semi52 => prime(&mut rng, 26) * prime(&mut rng, 26),
        });
        draws.filter(|&number| seen.insert(number)).take(count).collect()
    }
}

fn prime(rng: &mut Rng, bits: u32) -> u64 {
    iter::repeat_with(|| rng.u64(1 << (bits - 1)..1 << bits) | 1)
        .find(|&odd| is_prime_u64(odd))
        .unwrap()
}

impl fmt::Display for Workload {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&format!("{self:?}").to_lowercase())
    }
}
