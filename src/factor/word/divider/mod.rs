//! Tests of one number for a block of 64 small primes, in each kernel's instructions.

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx2;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx512;
pub mod portable;

use super::primes::SmallBlock;

/// Bit `i` of a result is set if prime `i` of the block divides `n`.
pub trait Divider: Copy {
    fn divisors_32(self, n: u32, block: &SmallBlock) -> u64;
    /// `block` is an index into [`BLOCKS_64`](super::primes::BLOCKS_64).
    fn divisors_64(self, n: u64, block: usize) -> u64;
}

/// Work that is written once for every [`Divider`].
pub trait Division {
    type Output;
    fn run(self, divider: impl Divider) -> Self::Output;
}
