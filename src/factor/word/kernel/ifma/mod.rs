//! The AVX-512 kernel. IFMA multiplies 52-bit limbs, so moduli take one limb or two.
//!
//! An unoptimised build gives each inlined temporary its own stack slot, which would come to 2 MB
//! for a curve. So there the rings' large operations are calls.

mod lanes;
mod one_limb;
mod two_limbs;

use std::arch::x86_64::*;

use self::one_limb::OneLimb;
use self::two_limbs::TwoLimbs;
use crate::factor::cpu::Ifma;
use crate::factor::word::primes::{BLOCKS_64, SmallBlock};
use crate::factor::word::ring::{Algorithm, LIMB_BITS, Width, Words};
use crate::factor::word::trial::{Divider, Division};

/// The lanes of one vector.
pub const VECTOR_LANES: usize = 8;

impl Ifma {
    pub fn divide<D: Division>(self, division: D) -> D::Output {
        self.enable(
            #[inline(always)]
            || division.run(self),
        )
    }

    /// Runs `algorithm` on `N` interleaved vectors of moduli, which are all of one width.
    pub fn run<const N: usize, A: Algorithm>(self, moduli: &Words, algorithm: A) -> A::Output {
        self.enable(
            #[inline(always)]
            || match Width::of(moduli[0], LIMB_BITS) {
                Width::OneLimb => algorithm.run(&OneLimb::<N>::new(self, moduli)),
                Width::TwoLimbs => algorithm.run(&TwoLimbs::<N>::new(self, moduli)),
            },
        )
    }
}

impl Divider for Ifma {
    #[inline(always)]
    fn divisors_32(self, n: u32, SmallBlock { whole: block, .. }: &SmallBlock) -> u64 {
        let inverses = block.inverses.as_chunks::<16>().0;
        let max_quotients = block.max_quotients.as_chunks::<16>().0;
        let mut divisors = 0;
        for (vector, (inverses, max)) in inverses.iter().zip(max_quotients).enumerate() {
            // SAFETY: `detect` saw AVX-512F, and each chunk is 64 readable bytes.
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
            // SAFETY: `detect` saw AVX-512F and DQ, and each chunk is 64 readable bytes.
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
