//! The vector traits in AVX2 and AVX-512. Casts between the two kinds of register cost nothing.

use std::arch::asm;
use std::arch::x86_64::*;

use super::{IfmaVectors, LIMB_BITS, Vectors};
use crate::factor::cpu::x86::{Avx2, Avx512, Ifma};

/// Defines methods from vectors of words to a vector of words.
macro_rules! on_words {
    ($(fn $name:ident($($argument:ident),*) = $intrinsics:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, $($argument: Self::Vector),*) -> Self::Vector {
            // SAFETY: `self` proves that the CPU has the instructions, which touch no memory.
            unsafe { $intrinsics }
        }
    )*};
}

/// Defines methods from vectors of doubles to a vector of doubles.
macro_rules! on_doubles {
    ($cast:ident, $cast_back:ident; $(fn $name:ident($($argument:ident),*) = $intrinsic:expr;)*) => {
        on_words! {$(
            fn $name($($argument),*) = {
                $(let $argument = $cast($argument);)*
                $cast_back($intrinsic)
            };
        )*}
    };
}

const NEAREST: i32 = _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC;
const TOWARD_ZERO: i32 = _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC;

/// Casts a result back, and keeps its instruction in the order of the source.
///
/// With only 16 registers, the compiler would finish a product in one vector before it began the
/// next, and every instruction would wait for the one before.
#[inline]
#[target_feature(enable = "avx2")]
fn cast_in_order(mut a: __m256d) -> __m256i {
    // SAFETY: the assembly is a comment, so it changes nothing.
    unsafe { asm!("/* {0} */", inout(ymm_reg) a, options(nomem, nostack, preserves_flags)) };
    _mm256_castpd_si256(a)
}

impl Vectors for Avx2 {
    type Vector = __m256i;
    const LANES: usize = 4;

    #[inline(always)]
    fn enable<T>(self, work: impl FnOnce() -> T) -> T {
        Self::enable(self, work)
    }

    #[inline(always)]
    fn load(self, words: &[u64]) -> __m256i {
        // SAFETY: `self` proves the instruction, and the slice is 32 readable bytes.
        unsafe { _mm256_loadu_si256(words[..Self::LANES].as_ptr().cast()) }
    }

    #[inline(always)]
    fn store(self, a: __m256i, words: &mut [u64]) {
        // SAFETY: `self` proves the instruction, and the slice is 32 writable bytes.
        unsafe { _mm256_storeu_si256(words[..Self::LANES].as_mut_ptr().cast(), a) }
    }

    #[inline(always)]
    fn splat(self, word: u64) -> __m256i {
        // SAFETY: `self` proves the instruction.
        unsafe { _mm256_set1_epi64x(word.cast_signed()) }
    }

    #[inline(always)]
    fn signs(self, a: __m256i) -> u8 {
        // SAFETY: `self` proves the instruction.
        unsafe { _mm256_movemask_pd(_mm256_castsi256_pd(a)) as u8 }
    }

    on_words! {
        fn add(a, b) = _mm256_add_epi64(a, b);
        fn sub(a, b) = _mm256_sub_epi64(a, b);
        fn and(a, b) = _mm256_and_si256(a, b);
        fn xor(a, b) = _mm256_xor_si256(a, b);
        fn shift_left(a, counts) = _mm256_sllv_epi64(a, counts);
        fn shift_right(a, counts) = _mm256_srlv_epi64(a, counts);
        fn mul_halves(a, b) = _mm256_mul_epu32(a, b);
    }

    on_doubles! {
        _mm256_castsi256_pd, cast_in_order;
        fn choose(signs, a, b) = _mm256_blendv_pd(b, a, signs);
        fn add_doubles(a, b) = _mm256_add_pd(a, b);
        fn sub_doubles(a, b) = _mm256_sub_pd(a, b);
        fn mul_doubles(a, b) = _mm256_mul_pd(a, b);
        fn div_doubles(a, b) = _mm256_div_pd(a, b);
        fn add_product(c, a, b) = _mm256_fmadd_pd(a, b, c);
        fn sub_product(c, a, b) = _mm256_fnmadd_pd(a, b, c);
        fn round(a) = _mm256_round_pd::<NEAREST>(a);
    }
}

/// Both proofs include AVX-512 F and DQ, but each enables its own instructions.
macro_rules! avx512_vectors {
    ($($proof:ident)*) => {$(
        impl Vectors for $proof {
            type Vector = __m512i;
            const LANES: usize = 8;

            #[inline(always)]
            fn enable<T>(self, work: impl FnOnce() -> T) -> T {
                Self::enable(self, work)
            }

            #[inline(always)]
            fn load(self, words: &[u64]) -> __m512i {
                // SAFETY: `self` proves the instruction, and the slice is 64 readable bytes.
                unsafe { _mm512_loadu_si512(words[..Self::LANES].as_ptr().cast()) }
            }

            #[inline(always)]
            fn store(self, a: __m512i, words: &mut [u64]) {
                // SAFETY: `self` proves the instruction, and the slice is 64 writable bytes.
                unsafe { _mm512_storeu_si512(words[..Self::LANES].as_mut_ptr().cast(), a) }
            }

            #[inline(always)]
            fn splat(self, word: u64) -> __m512i {
                // SAFETY: `self` proves the instruction.
                unsafe { _mm512_set1_epi64(word.cast_signed()) }
            }

            #[inline(always)]
            fn signs(self, a: __m512i) -> u8 {
                // SAFETY: `self` proves the instruction.
                unsafe { _mm512_movepi64_mask(a) }
            }

            on_words! {
                fn choose(signs, a, b) = _mm512_mask_blend_epi64(_mm512_movepi64_mask(signs), b, a);
                fn add(a, b) = _mm512_add_epi64(a, b);
                fn sub(a, b) = _mm512_sub_epi64(a, b);
                fn and(a, b) = _mm512_and_si512(a, b);
                fn xor(a, b) = _mm512_xor_si512(a, b);
                fn shift_left(a, counts) = _mm512_sllv_epi64(a, counts);
                fn shift_right(a, counts) = _mm512_srlv_epi64(a, counts);
                fn mul_halves(a, b) = _mm512_mul_epu32(a, b);
            }

            on_doubles! {
                _mm512_castsi512_pd, _mm512_castpd_si512;
                fn add_doubles(a, b) = _mm512_add_pd(a, b);
                fn sub_doubles(a, b) = _mm512_sub_pd(a, b);
                fn mul_doubles(a, b) = _mm512_mul_pd(a, b);
                fn div_doubles(a, b) = _mm512_div_pd(a, b);
                fn add_product(c, a, b) = _mm512_fmadd_pd(a, b, c);
                fn sub_product(c, a, b) = _mm512_fnmadd_pd(a, b, c);
                fn round(a) = _mm512_roundscale_pd::<NEAREST>(a);
            }
        }
    )*};
}

avx512_vectors!(Avx512 Ifma);

impl IfmaVectors for Ifma {
    on_words! {
        fn add_low(c, a, b) = _mm512_madd52lo_epu64(c, a, b);
        fn add_high(c, a, b) = _mm512_madd52hi_epu64(c, a, b);
        fn carry(a) = _mm512_srai_epi64::<LIMB_BITS>(a);
        fn mul(a, b) = _mm512_mullo_epi64(a, b);
        fn min(a, b) = _mm512_min_epu64(a, b);
        fn max(a, b) = _mm512_max_epu64(a, b);
        fn leading_zeros(a) = _mm512_lzcnt_epi64(a);
        fn count_ones(a) = _mm512_popcnt_epi64(a);
        fn to_double(a) = _mm512_castpd_si512(_mm512_cvtepu64_pd(a));
        fn floor_quotient(a, b) = _mm512_cvttpd_epu64(_mm512_div_round_pd::<TOWARD_ZERO>(
            _mm512_castsi512_pd(a),
            _mm512_castsi512_pd(b),
        ));
    }
}
