//! Trial division in AVX2, eight primes at a time.
//!
//! AVX2 compares only signed numbers, so 2^31 is added to each side. On the left it is added before
//! the product with an inverse, which is odd and so keeps it.
//!
//! AVX2 has no 64-bit product. So a long number is first folded, for each prime, into a 32-bit one
//! with the same remainder: the sum of its 16-bit digits times their weights modulo that prime.

use std::arch::x86_64::*;
use std::array;
use std::sync::LazyLock;

use super::Divider;
use crate::factor::cpu::Avx2;
use crate::factor::word::primes::{BLOCK_LEN, BLOCKS_32, SmallBlock};
use crate::factor::word::tuning::MAX_SCREEN_BLOCKS;

const VECTORS: usize = BLOCK_LEN / 8;
const SIGN: u32 = 1 << 31;

impl Divider for Avx2 {
    #[inline(always)]
    fn divisors_32(self, n: u32, block: &SmallBlock) -> u64 {
        // SAFETY: `self` proves that the CPU has AVX2.
        unsafe { divisors_32(n, block) }
    }

    #[inline(always)]
    fn divisors_64(self, n: u64, block: usize) -> u64 {
        // SAFETY: `self` proves that the CPU has AVX2.
        unsafe { divisors_64(n, &FOLDS[block], &BLOCKS_32[block]) }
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

static FOLDS: LazyLock<[Fold; MAX_SCREEN_BLOCKS]> = LazyLock::new(|| {
    array::from_fn(|block| {
        let weights = BLOCKS_32[block].whole.primes.map(|prime| {
            assert!(prime < 1 << 14);
            [0, 16, 32, 48].map(|shift| ((1 << shift) % u64::from(prime)) as u32)
        });
        Fold {
            low_weights: weights.map(|[first, second, ..]| first | second << 16),
            high_weights: weights.map(|[.., third, fourth]| third | fourth << 16),
            offsets: weights.map(|weights| weights.iter().sum::<u32>() << 15 ^ SIGN),
        }
    })
});

#[inline]
#[target_feature(enable = "avx2")]
fn divisors_32(n: u32, block: &SmallBlock) -> u64 {
    divisors([_mm256_set1_epi32((n ^ SIGN).cast_signed()); VECTORS], block)
}

#[inline]
#[target_feature(enable = "avx2")]
fn divisors_64(n: u64, fold: &Fold, block: &SmallBlock) -> u64 {
    let digits = n ^ 0x8000_8000_8000_8000;
    let (low, high) = (_mm256_set1_epi32(digits as i32), _mm256_set1_epi32((digits >> 32) as i32));
    let mut folded = [low; VECTORS];
    for (vector, folded) in folded.iter_mut().enumerate() {
        let low = _mm256_madd_epi16(low, load(&fold.low_weights, vector));
        let high = _mm256_madd_epi16(high, load(&fold.high_weights, vector));
        *folded = _mm256_add_epi32(_mm256_add_epi32(low, high), load(&fold.offsets, vector));
    }
    divisors(folded, block)
}

/// Takes a number for each prime, plus 2^31.
#[inline]
#[target_feature(enable = "avx2")]
fn divisors(mut lanes: [__m256i; VECTORS], block: &SmallBlock) -> u64 {
    for (vector, lanes) in lanes.iter_mut().enumerate() {
        let quotients = _mm256_mullo_epi32(*lanes, load(&block.whole.inverses, vector));
        *lanes = _mm256_cmpgt_epi32(quotients, load(&block.signed_max_quotients, vector));
    }
    let mut misses = 0;
    for (half, &[a, b, c, d]) in lanes.as_chunks().0.iter().enumerate() {
        // Packing interleaves the halves of its vectors, and the permutation undoes that.
        let bytes = _mm256_packs_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
        let ordered = _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
        misses |= u64::from(_mm256_movemask_epi8(ordered).cast_unsigned()) << (32 * half);
    }
    !misses
}

#[inline]
#[target_feature(enable = "avx2")]
fn load(words: &[u32; BLOCK_LEN], vector: usize) -> __m256i {
    let words: &[u32; 8] = &words.as_chunks().0[vector];
    // SAFETY: `words` is 32 readable bytes.
    unsafe { _mm256_loadu_si256(words.as_ptr().cast()) }
}
