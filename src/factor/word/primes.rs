//! The small odd primes, laid out for division by multiplication.
//!
//! An odd `p` divides the word `n` exactly when `n * inverse(p)`, wrapped to a word, is at most
//! `MAX / p`; the product is then the quotient (Granlund and Montgomery, "Division by invariant
//! integers using multiplication", 1994).

use std::sync::LazyLock;

use super::arith::inverse;
use super::tuning::{MAX_SCREEN_BLOCKS, SCREEN_BLOCKS};
use crate::factor::SCREENED_BELOW;

/// The primes in a block: one for each bit of a mask.
pub const BLOCK_LEN: usize = 64;

/// The least prime that screening does not try. A number with no smaller prime is called rough.
pub const LEAST_ROUGH: u64 = least_prime_after(SCREEN_BLOCKS);
const _: () = assert!(LEAST_ROUGH >= SCREENED_BELOW);

/// Consecutive odd primes, with the constants that test words of type `W` for them.
#[repr(C, align(64))]
pub struct Block<W> {
    pub inverses: [W; BLOCK_LEN],
    pub max_quotients: [W; BLOCK_LEN],
    pub primes: [u16; BLOCK_LEN],
}

/// The primes that screening tries.
pub static BLOCKS_64: [Block<u64>; MAX_SCREEN_BLOCKS] = {
    const EMPTY: Block<u64> =
        Block { inverses: [0; BLOCK_LEN], max_quotients: [0; BLOCK_LEN], primes: [0; BLOCK_LEN] };
    let mut blocks = [EMPTY; MAX_SCREEN_BLOCKS];
    let (mut index, mut prime) = (0, 3);
    while index < MAX_SCREEN_BLOCKS * BLOCK_LEN {
        let (block, slot) = (&mut blocks[index / BLOCK_LEN], index % BLOCK_LEN);
        block.inverses[slot] = inverse(prime);
        block.max_quotients[slot] = u64::MAX / prime;
        block.primes[slot] = prime as u16;
        (index, prime) = (index + 1, next_odd_prime(prime));
    }
    blocks
};

/// A block for numbers below 2^32, with constants for kernels of either lane width.
#[repr(C)]
pub struct SmallBlock {
    pub whole: Block<u32>,
    pub halves: Block<u16>,
    /// Those of `whole` plus 2^31, which signed comparisons need.
    #[cfg(target_arch = "x86_64")]
    pub signed_max_quotients: [u32; BLOCK_LEN],
}

/// Every odd prime below 2^16. The last one repeats to fill its block.
pub static BLOCKS_32: LazyLock<Vec<SmallBlock>> = LazyLock::new(|| {
    let mut primes: Vec<u16> = primes_below(1 << 16).skip(1).map(|p| p as u16).collect();
    primes.resize(primes.len().next_multiple_of(BLOCK_LEN), primes[primes.len() - 1]);
    let block = |&primes: &[u16; BLOCK_LEN]| SmallBlock {
        whole: Block {
            inverses: primes.map(|prime| inverse(prime.into()) as u32),
            max_quotients: primes.map(|prime| u32::MAX / u32::from(prime)),
            primes,
        },
        #[cfg(target_arch = "x86_64")]
        signed_max_quotients: primes.map(|prime| (u32::MAX / u32::from(prime)) ^ 1 << 31),
        halves: Block {
            inverses: primes.map(|prime| inverse(prime.into()) as u16),
            max_quotients: primes.map(|prime| u16::MAX / prime),
            primes,
        },
    };
    primes.as_chunks().0.iter().map(block).collect()
});

/// The least odd prime that is not in the first `blocks` blocks.
const fn least_prime_after(blocks: usize) -> u64 {
    let (mut index, mut prime) = (0, 3);
    while index < blocks * BLOCK_LEN {
        (index, prime) = (index + 1, next_odd_prime(prime));
    }
    prime
}

const fn next_odd_prime(odd: u64) -> u64 {
    let (mut candidate, mut divisor) = (odd + 2, 3);
    while divisor * divisor <= candidate {
        if candidate.is_multiple_of(divisor) {
            (candidate, divisor) = (candidate + 2, 3);
        } else {
            divisor += 2;
        }
    }
    candidate
}

/// The primes below `bound`, ascending, by the sieve of Eratosthenes.
pub fn primes_below(bound: usize) -> impl DoubleEndedIterator<Item = usize> {
    let mut is_prime = vec![true; bound];
    for n in 2..=bound.isqrt() {
        if is_prime[n] {
            (n * n..bound).step_by(n).for_each(|multiple| is_prime[multiple] = false);
        }
    }
    (2..bound).filter(move |&n| is_prime[n])
}
