//! Trial division of a composite below 2^32, where a vector of primes outruns every cleverer method.

use super::divider::{Divider, Division};
use super::primes::BLOCKS_32;
use super::tuning::SCREEN_BLOCKS;

/// Finds the least prime of a rough composite.
pub struct LeastPrime(pub u32);

impl Division for LeastPrime {
    type Output = u64;

    #[inline(always)]
    fn run(self, divider: impl Divider) -> u64 {
        for block in &BLOCKS_32[SCREEN_BLOCKS..] {
            let divisors = divider.divisors_32(self.0, block);
            if divisors != 0 {
                return block.whole.primes[divisors.trailing_zeros() as usize].into();
            }
        }
        unreachable!("a composite below 2^32 has a prime below 2^16")
    }
}
