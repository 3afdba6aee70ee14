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
use crate::factor::word::primes::{BLOCKS_64, SmallBlock};
use crate::factor::word::ring::{Algorithm, LIMB_BITS, Width, Words};
use crate::factor::word::trial::{Divider, Division};

/// The lanes of one vector.
pub const VECTOR_LANES: usize = 8;

/// Proof that this CPU has AVX-512 IFMA, and the other instructions that the kernel uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ifma(());

impl Ifma {
    pub fn detect() -> Option<Self> {
        let is_supported = is_x86_feature_detected!("avx512ifma")
            && is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512cd")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vpopcntdq")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt");
        is_supported.then_some(Self(()))
    }

    pub fn divide<D: Division>(self, division: D) -> D::Output {
        #[target_feature(enable = "avx512f,avx512bw,avx512dq,bmi1,bmi2,popcnt")]
        fn enter<D: Division>(cpu: Ifma, division: D) -> D::Output {
            division.run(cpu)
        }
        // SAFETY: `detect` saw these features.
        unsafe { enter(self, division) }
    }

    /// Runs `algorithm` on `N` interleaved vectors of moduli, which are all of one width.
    pub fn run<const N: usize, A: Algorithm>(self, moduli: &Words, algorithm: A) -> A::Output {
        #[target_feature(enable = "avx512ifma,avx512bw,avx512cd,avx512dq,avx512vpopcntdq,bmi2")]
        fn enter<const N: usize, A: Algorithm>(
            cpu: Ifma,
            moduli: &Words,
            algorithm: A,
        ) -> A::Output {
            match Width::of(moduli[0], LIMB_BITS) {
                Width::OneLimb => algorithm.run(&OneLimb::<N>::new(cpu, moduli)),
                Width::TwoLimbs => algorithm.run(&TwoLimbs::<N>::new(cpu, moduli)),
            }
        }
        // SAFETY: `detect` saw these features.
        unsafe { enter::<N, A>(self, moduli, algorithm) }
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
