//! Safe arithmetic on several vectors of doubles. Interleaving hides each instruction's latency.

use std::arch::x86_64::*;
use std::ops::{Add, Div, Mul, Sub};
use std::{array, mem};

use super::Avx2;
use crate::factor::word::ring::{LaneMask, Words};
use crate::factor::word::tuning::AVX2_VECTORS;

const VECTOR_LANES: usize = 4;
pub const LANES: usize = AVX2_VECTORS * VECTOR_LANES;

/// The first value takes an [`Avx2`] to make, so each proves that the CPU has the instructions.
#[derive(Clone, Copy)]
pub struct Doubles([__m256d; AVX2_VECTORS]);

/// Evaluates intrinsics for each vector. A closure would not be compiled for AVX2.
macro_rules! each_vector {
    ($proof:expr, |$i:ident| $intrinsics:expr) => {{
        let mut result = $proof;
        for $i in 0..AVX2_VECTORS {
            // SAFETY: a `Doubles` exists, so the CPU has the instructions, which touch no memory.
            result.0[$i] = unsafe { $intrinsics };
        }
        result
    }};
}

macro_rules! operators {
    ($($operator:ident::$name:ident = $intrinsic:ident;)*) => {$(
        impl $operator for Doubles {
            type Output = Self;

            #[inline(always)]
            fn $name(self, other: Self) -> Self {
                each_vector!(self, |i| $intrinsic(self.0[i], other.0[i]))
            }
        }
    )*};
}

operators! {
    Add::add = _mm256_add_pd;
    Sub::sub = _mm256_sub_pd;
    Mul::mul = _mm256_mul_pd;
    Div::div = _mm256_div_pd;
}

/// A double from here to twice this has a word of up to 52 bits as its mantissa.
const TWO_TO_52: f64 = (1u64 << 52) as f64;

impl Doubles {
    #[inline(always)]
    pub fn splat(cpu: Avx2, value: f64) -> Self {
        Self::from_bits(cpu, [value.to_bits(); LANES])
    }

    /// Takes words below 2^52.
    #[inline(always)]
    pub fn from_words(cpu: Avx2, words: &Words) -> Self {
        let bits = array::from_fn(|lane| words[lane] | TWO_TO_52.to_bits());
        Self::from_bits(cpu, bits) - Self::splat(cpu, TWO_TO_52)
    }

    #[inline(always)]
    pub fn from_bits(_: Avx2, bits: [u64; LANES]) -> Self {
        // SAFETY: the two types have one size, and any bits are valid in either.
        Self(unsafe { mem::transmute::<[u64; LANES], [__m256d; AVX2_VECTORS]>(bits) })
    }

    #[inline(always)]
    pub fn to_array(self) -> [f64; LANES] {
        // SAFETY: the two types have one size, and any bits are valid in either.
        unsafe { mem::transmute(self.0) }
    }

    /// `self * factor + term`, rounded once.
    #[inline(always)]
    pub fn mul_add(self, factor: Self, term: Self) -> Self {
        each_vector!(self, |i| _mm256_fmadd_pd(self.0[i], factor.0[i], term.0[i]))
    }

    /// `self - a * b`, rounded once.
    #[inline(always)]
    pub fn sub_product(self, a: Self, b: Self) -> Self {
        each_vector!(self, |i| _mm256_fnmadd_pd(a.0[i], b.0[i], self.0[i]))
    }

    /// The nearest integer.
    #[inline(always)]
    pub fn round(self) -> Self {
        const NEAREST: i32 = _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC;
        each_vector!(self, |i| _mm256_round_pd::<NEAREST>(self.0[i]))
    }

    /// Negative in the lanes that are 0.
    #[inline(always)]
    pub fn is_zero(self) -> Self {
        each_vector!(self, |i| _mm256_cmp_pd::<_CMP_EQ_OQ>(self.0[i], _mm256_setzero_pd()))
    }

    /// Takes `if_negative` in the lanes whose sign is set, and `otherwise` in the rest.
    #[inline(always)]
    pub fn choose(self, if_negative: Self, otherwise: Self) -> Self {
        each_vector!(self, |i| _mm256_blendv_pd(otherwise.0[i], if_negative.0[i], self.0[i]))
    }

    /// The lanes whose sign is set.
    #[inline(always)]
    pub fn signs(self) -> LaneMask {
        let mut mask = 0;
        for i in 0..AVX2_VECTORS {
            // SAFETY: `self` proves that the CPU has the instruction.
            mask |= unsafe { _mm256_movemask_pd(self.0[i]) }.cast_unsigned() << (VECTOR_LANES * i);
        }
        mask
    }

    /// The reverse of [`Self::signs`], with `self` as the proof.
    #[inline(always)]
    pub fn with_signs(self, mask: LaneMask) -> Self {
        each_vector!(self, |i| {
            let top = (63 - VECTOR_LANES * i) as i64;
            let shifts = _mm256_setr_epi64x(top, top - 1, top - 2, top - 3);
            _mm256_castsi256_pd(_mm256_sllv_epi64(_mm256_set1_epi64x(mask.into()), shifts))
        })
    }
}
