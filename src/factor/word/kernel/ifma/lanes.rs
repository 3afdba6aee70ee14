//! Safe, wrapping arithmetic on `N` vectors of words. Interleaving hides the multiplier's latency.

use std::arch::x86_64::*;
use std::ops::{Add, BitAnd, BitXor, Shl, Shr, Sub};

use super::{Ifma, VECTOR_LANES};
use crate::factor::word::ring::{LIMB_BITS, LaneMask, MAX_LANES, Words};

pub const LIMB_MAX: u64 = (1 << LIMB_BITS) - 1;

/// The first value takes an [`Ifma`] to make, so each proves that the CPU has the instructions.
#[derive(Clone, Copy)]
pub struct Lanes<const N: usize>([__m512i; N]);

/// Evaluates an intrinsic for each vector. A closure would not be compiled for AVX-512.
macro_rules! each_vector {
    ($proof:expr, |$i:ident| $intrinsic:expr) => {{
        let mut result = $proof;
        for $i in 0..N {
            // SAFETY: a `Lanes` exists, so the CPU has the instruction, which touches no memory.
            result.0[$i] = unsafe { $intrinsic };
        }
        result
    }};
}

/// Defines methods that apply an intrinsic to two values.
macro_rules! binary {
    ($($(#[$doc:meta])* $visibility:vis fn $name:ident = $intrinsic:ident;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        $visibility fn $name(self, other: Self) -> Self {
            each_vector!(self, |i| $intrinsic(self.0[i], other.0[i]))
        }
    )*};
}

macro_rules! operators {
    ($($operator:ident::$name:ident = $intrinsic:ident;)*) => {$(
        impl<const N: usize> $operator for Lanes<N> {
            type Output = Self;
            binary! { fn $name = $intrinsic; }
        }
    )*};
}

operators! {
    Add::add = _mm512_add_epi64;
    Sub::sub = _mm512_sub_epi64;
    BitAnd::bitand = _mm512_and_si512;
    BitXor::bitxor = _mm512_xor_si512;
    Shl::shl = _mm512_sllv_epi64;
    Shr::shr = _mm512_srlv_epi64;
}

impl<const N: usize> Lanes<N> {
    #[inline(always)]
    pub fn load(_: Ifma, words: &Words) -> Self {
        // SAFETY: the caller holds an `Ifma`.
        Self([unsafe { _mm512_setzero_si512() }; N]).with_words(words)
    }

    /// Like [`Self::load`], with `self` as the proof.
    #[inline(always)]
    pub fn with_words(mut self, words: &Words) -> Self {
        for (vector, words) in self.0.iter_mut().zip(words.as_chunks::<VECTOR_LANES>().0) {
            // SAFETY: `self` proves the instruction, and the chunk is 64 readable bytes.
            *vector = unsafe { _mm512_loadu_si512(words.as_ptr().cast()) };
        }
        self
    }

    /// The same word in every lane, with `self` as the proof.
    #[inline(always)]
    pub fn splat(self, word: u64) -> Self {
        each_vector!(self, |i| _mm512_set1_epi64(word.cast_signed()))
    }

    #[inline(always)]
    pub fn to_words(self) -> Words {
        let mut words = [0; MAX_LANES];
        for (vector, words) in self.0.iter().zip(words.as_chunks_mut::<VECTOR_LANES>().0) {
            // SAFETY: `self` proves the instruction, and the chunk is 64 writable bytes.
            unsafe { _mm512_storeu_si512(words.as_mut_ptr().cast(), *vector) };
        }
        words
    }

    binary! {
        pub fn min = _mm512_min_epu64;
        pub fn max = _mm512_max_epu64;
        /// The low word of the product of whole words.
        pub fn wrapping_mul = _mm512_mullo_epi64;
        fn not_and = _mm512_andnot_si512;
    }

    /// Adds the low limb of a product. The factors' bits above a limb are ignored.
    #[inline(always)]
    pub fn add_low(self, a: Self, b: Self) -> Self {
        each_vector!(self, |i| _mm512_madd52lo_epu64(self.0[i], a.0[i], b.0[i]))
    }

    /// Adds the high limb of a product. The factors' bits above a limb are ignored.
    #[inline(always)]
    pub fn add_high(self, a: Self, b: Self) -> Self {
        each_vector!(self, |i| _mm512_madd52hi_epu64(self.0[i], a.0[i], b.0[i]))
    }

    #[inline(always)]
    pub fn mul_low(self, other: Self) -> Self {
        self.splat(0).add_low(self, other)
    }

    #[inline(always)]
    pub fn mul_high(self, other: Self) -> Self {
        self.splat(0).add_high(self, other)
    }

    /// What a signed word carries into the next limb.
    #[inline(always)]
    pub fn carry(self) -> Self {
        each_vector!(self, |i| _mm512_srai_epi64::<LIMB_BITS>(self.0[i]))
    }

    #[inline(always)]
    pub fn leading_zeros(self) -> Self {
        each_vector!(self, |i| _mm512_lzcnt_epi64(self.0[i]))
    }

    #[inline(always)]
    fn trailing_zeros(self) -> Self {
        let zeros = self.not_and(self - self.splat(1));
        each_vector!(self, |i| _mm512_popcnt_epi64(zeros.0[i]))
    }

    /// `self * scale / divisor` in doubles, rounded down, for a `scale` that is a power of two.
    #[inline(always)]
    pub fn scaled_quotient(self, scale: f64, divisor: Self) -> Self {
        const DOWN: i32 = _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC;
        each_vector!(self, |i| _mm512_cvttpd_epu64(_mm512_div_round_pd::<DOWN>(
            _mm512_mul_pd(_mm512_cvtepu64_pd(self.0[i]), _mm512_set1_pd(scale)),
            _mm512_cvtepu64_pd(divisor.0[i]),
        )))
    }

    /// The lanes that are not 0.
    #[inline(always)]
    pub fn nonzero(self) -> LaneMask {
        let mut mask = 0;
        for (i, &vector) in self.0.iter().enumerate() {
            // SAFETY: `self` proves the instruction.
            let bits = unsafe { _mm512_test_epi64_mask(vector, vector) };
            mask |= LaneMask::from(bits) << (VECTOR_LANES * i);
        }
        mask
    }

    /// The lanes that are 0.
    #[inline(always)]
    pub fn zeros(self) -> LaneMask {
        self.nonzero() ^ (LaneMask::MAX >> (MAX_LANES - VECTOR_LANES * N))
    }

    #[inline(always)]
    pub fn select(mask: LaneMask, if_set: Self, if_clear: Self) -> Self {
        let masks = mask.to_le_bytes();
        each_vector!(if_set, |i| _mm512_mask_blend_epi64(masks[i], if_clear.0[i], if_set.0[i]))
    }

    /// The inverse of odd words modulo 2^52, by Newton's steps from 5 right bits. It is not masked.
    #[inline(always)]
    pub fn limb_inverse(self) -> Self {
        let mut inverse = (self + self + self) ^ self.splat(2);
        let mut error = self.splat(1) - self.mul_low(inverse);
        for _ in 0..4 {
            inverse = inverse.add_low(inverse, error);
            error = error.mul_low(error);
        }
        inverse
    }

    /// The binary gcd with odd words.
    #[inline(always)]
    pub fn gcd(self, mut odd: Self) -> Self {
        // A lane is done once `other` is 0. It stays 0, and `odd` keeps the answer.
        let mut other = self >> self.trailing_zeros();
        loop {
            let active = other.nonzero();
            if active == 0 {
                return odd;
            }
            let subtrahend = Self::select(active, other, odd);
            let (twos, least) = ((odd - subtrahend).trailing_zeros(), odd.min(subtrahend));
            (other, odd) = ((odd.max(subtrahend) - least) >> twos, least);
        }
    }
}
