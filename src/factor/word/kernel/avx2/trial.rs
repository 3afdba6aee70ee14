//! Trial division in AVX2, eight primes at a time.
//!
//! AVX2 has no 64-bit product. So a long number is first folded, for each prime, into a 32-bit one
//! with the same remainder: the sum of its 16-bit digits times their weights modulo that prime.

use std::arch::x86_64::*;
use std::array;
use std::sync::LazyLock;

use super::Avx2;
use crate::factor::word::primes::{BLOCK_LEN, BLOCKS_32, Block, SmallBlock};
use crate::factor::word::trial::Divider;
use crate::factor::word::tuning::DEEP_SCREEN_BLOCKS;

impl Divider for Avx2 {
    #[inline(always)]
    fn divisors_32(self, n: u32, block: &SmallBlock) -> u64 {
        // SAFETY: `detect` saw AVX2.
        unsafe { divisors_32(n, &block.whole) }
    }

    #[inline(always)]
    fn divisors_64(self, n: u64, block: usize) -> u64 {
        // SAFETY: `detect` saw AVX2.
        unsafe { divisors_64(n, &FOLDS[block], &BLOCKS_32[block].whole) }
    }
}

/// The weights of a word's four digits, modulo each prime of a block.
///
/// The multiplier takes signed digits, so 2^15 is taken from each, and `offsets` puts that back. The
/// true sum is below 4 * 2^16 * p, which fits 32 bits while p < 2^14.
#[repr(C, align(32))]
struct Fold {
    low_weights: [u32; BLOCK_LEN],
    high_weights: [u32; BLOCK_LEN],
    offsets: [u32; BLOCK_LEN],
}

static FOLDS: LazyLock<[Fold; DEEP_SCREEN_BLOCKS]> = LazyLock::new(|| {
    array::from_fn(|block| {
        let weights = BLOCKS_32[block].whole.primes.map(|prime| {
            assert!(prime < 1 << 14);
            [0, 16, 32, 48].map(|shift| ((1 << shift) % u64::from(prime)) as u32)
        });
        Fold {
            low_weights: weights.map(|[first, second, ..]| first | second << 16),
            high_weights: weights.map(|[.., third, fourth]| third | fourth << 16),
            offsets: weights.map(|weights| weights.iter().sum::<u32>() << 15),
        }
    })
});

#[inline]
#[target_feature(enable = "avx2")]
fn divisors_32(n: u32, block: &Block<u32>) -> u64 {
    let n = _mm256_set1_epi32(n.cast_signed());
    let mut divisors = 0;
    for vector in 0..BLOCK_LEN / 8 {
        divisors |= divisors_in_vector(n, block, vector);
    }
    divisors
}

#[inline]
#[target_feature(enable = "avx2")]
fn divisors_64(n: u64, fold: &Fold, block: &Block<u32>) -> u64 {
    let digits = n ^ 0x8000_8000_8000_8000;
    let (low, high) = (_mm256_set1_epi32(digits as i32), _mm256_set1_epi32((digits >> 32) as i32));
    let mut divisors = 0;
    for vector in 0..BLOCK_LEN / 8 {
        let low = _mm256_madd_epi16(low, load(&fold.low_weights, vector));
        let high = _mm256_madd_epi16(high, load(&fold.high_weights, vector));
        let folded = _mm256_add_epi32(_mm256_add_epi32(low, high), load(&fold.offsets, vector));
        divisors |= divisors_in_vector(folded, block, vector);
    }
    divisors
}

#[inline]
#[target_feature(enable = "avx2")]
fn divisors_in_vector(n: __m256i, block: &Block<u32>, vector: usize) -> u64 {
    let quotients = _mm256_mullo_epi32(n, load(&block.inverses, vector));
    let capped = _mm256_min_epu32(quotients, load(&block.max_quotients, vector));
    let divides = _mm256_castsi256_ps(_mm256_cmpeq_epi32(capped, quotients));
    u64::from(_mm256_movemask_ps(divides).cast_unsigned()) << (8 * vector)
}

#[inline]
#[target_feature(enable = "avx2")]
fn load(words: &[u32; BLOCK_LEN], vector: usize) -> __m256i {
    let words: &[u32; 8] = &words.as_chunks().0[vector];
    // SAFETY: `words` is 32 readable bytes.
    unsafe { _mm256_loadu_si256(words.as_ptr().cast()) }
}
