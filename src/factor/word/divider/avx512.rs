//! Trial division in AVX-512, 16 or 8 primes at a time.

use std::arch::x86_64::*;

use super::Divider;
use crate::factor::cpu::Avx512;
use crate::factor::word::primes::{BLOCKS_64, SmallBlock};

impl Divider for Avx512 {
    #[inline(always)]
    fn divisors_32(self, n: u32, SmallBlock { whole: block, .. }: &SmallBlock) -> u64 {
        let inverses = block.inverses.as_chunks::<16>().0;
        let max_quotients = block.max_quotients.as_chunks::<16>().0;
        let mut divisors = 0;
        for (vector, (inverses, max)) in inverses.iter().zip(max_quotients).enumerate() {
            // SAFETY: `self` proves AVX-512F, and each chunk is 64 readable bytes.
            let divides = unsafe {
                let inverses = _mm512_loadu_si512(inverses.as_ptr().cast());
                let quotients = _mm512_mullo_epi32(_mm512_set1_epi32(n.cast_signed()), inverses);
                _mm512_cmple_epu32_mask(quotients, _mm512_loadu_si512(max.as_ptr().cast()))
            };
            divisors |= u64::from(divides) << (16 * vector);
        }
        divisors
    }

    #[inline(always)]
    fn divisors_64(self, n: u64, block: usize) -> u64 {
        let inverses = BLOCKS_64[block].inverses.as_chunks::<8>().0;
        let max_quotients = BLOCKS_64[block].max_quotients.as_chunks::<8>().0;
        let mut divisors = 0;
        for (vector, (inverses, max)) in inverses.iter().zip(max_quotients).enumerate() {
            // SAFETY: `self` proves AVX-512F and DQ, and each chunk is 64 readable bytes.
            let divides = unsafe {
                let inverses = _mm512_loadu_si512(inverses.as_ptr().cast());
                let quotients = _mm512_mullo_epi64(_mm512_set1_epi64(n.cast_signed()), inverses);
                _mm512_cmple_epu64_mask(quotients, _mm512_loadu_si512(max.as_ptr().cast()))
            };
            divisors |= u64::from(divides) << (8 * vector);
        }
        divisors
    }
}
