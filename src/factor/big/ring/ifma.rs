//! Eight lanes of `N` 52-bit limbs, in AVX-512 IFMA.
//!
//! Nothing is ever compared with n. With R = 2^(52N) at least 16n, these bounds hold:
//! - a product of two values below 4n is below (16n^2 + Rn) / R, which is at most 2n;
//! - a sum of two products is below 4n, and so is their difference plus 2n.
//!
//! The multiplier reads only the low 52 bits of a limb. A sum, which only it will read, therefore
//! passes its carries on but does not clear them.

use std::arch::x86_64::{
    __m512i, _mm512_add_epi64, _mm512_and_si512, _mm512_madd52hi_epu64, _mm512_madd52lo_epu64,
    _mm512_set1_epi64, _mm512_setzero_si512, _mm512_srai_epi64, _mm512_sub_epi64,
};
use std::{array, mem};

use dashu_int::ops::BitTest;

use super::{Ring, Task, from_limbs, inline_if, to_limbs};
use crate::factor::Number;
use crate::factor::word::inverse;

pub const LANES: usize = 8;
pub const MAX_BITS: usize = MAX_LIMBS * LIMB_BITS - SPARE_BITS;

const MAX_LIMBS: usize = 80;
const INLINED_LIMBS: usize = 4;
const LIMB_BITS: usize = 52;
const LIMB_MASK: i64 = (1 << LIMB_BITS) - 1;
const SPARE_BITS: usize = 4;

/// Runs `task` modulo an odd `n` of at most [`MAX_BITS`].
///
/// # Panics
/// If the CPU lacks IFMA.
pub fn run<T: Task>(n: &Number, task: T) -> T::Output {
    assert!(is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512ifma"));
    // Each size is compiled apart, so the rare large ones are rounded up.
    let run_sized = match (n.bit_len() + SPARE_BITS).div_ceil(LIMB_BITS) {
        ..=2 => run_sized::<2, T>,
        3 => run_sized::<3, T>,
        4 => run_sized::<4, T>,
        5 => run_sized::<5, T>,
        6..=7 => run_sized::<7, T>,
        8..=10 => run_sized::<10, T>,
        11..=14 => run_sized::<14, T>,
        15..=20 => run_sized::<20, T>,
        21..=30 => run_sized::<30, T>,
        31..=40 => run_sized::<40, T>,
        41..=60 => run_sized::<60, T>,
        _ => run_sized::<MAX_LIMBS, T>,
    };
    // SAFETY: the CPU's features were checked above.
    unsafe { run_sized(n, task) }
}

#[target_feature(enable = "avx512f,avx512ifma")]
fn run_sized<const N: usize, T: Task>(n: &Number, task: T) -> T::Output {
    task.run(&Ifma::<N>::new(n))
}

type Vectors<const N: usize> = [__m512i; N];

/// Only [`Ifma::new`] makes one, so holding one proves that the CPU has IFMA.
struct Ifma<const N: usize> {
    modulus: Number,
    n: Vectors<N>,
    twice_n: Vectors<N>,
    one: Vectors<N>,
    negated_inverse: __m512i,
}

impl<const N: usize> Ifma<N> {
    #[target_feature(enable = "avx512f,avx512ifma")]
    fn new(modulus: &Number) -> Self {
        let broadcast = |value: &Number| to_limbs(value, LIMB_BITS).map(|limb| pack([limb; LANES]));
        let [low_word] = to_limbs(modulus, 64);
        Self {
            modulus: modulus.clone(),
            n: broadcast(modulus),
            twice_n: broadcast(&(modulus << 1)),
            one: broadcast(&Self::to_montgomery(&Number::ONE, modulus)),
            negated_inverse: pack([inverse(low_word).wrapping_neg(); LANES]),
        }
    }

    fn to_montgomery(value: &Number, modulus: &Number) -> Number {
        (value << (N * LIMB_BITS)) % modulus
    }

    #[inline]
    #[target_feature(enable = "avx512f,avx512ifma")]
    fn sum(a: &Vectors<N>, b: &Vectors<N>) -> Vectors<N> {
        let mut sum = *a;
        for i in 0..N {
            sum[i] = _mm512_add_epi64(sum[i], b[i]);
        }
        pass_carries(sum)
    }

    #[inline]
    #[target_feature(enable = "avx512f,avx512ifma")]
    fn difference(&self, a: &Vectors<N>, b: &Vectors<N>) -> Vectors<N> {
        let mut difference = self.twice_n;
        for i in 0..N {
            difference[i] = _mm512_sub_epi64(_mm512_add_epi64(difference[i], a[i]), b[i]);
        }
        pass_carries(difference)
    }

    #[inline]
    #[target_feature(enable = "avx512f,avx512ifma")]
    fn product(&self, a: &Vectors<N>, b: &Vectors<N>) -> Vectors<N> {
        let mut wide = [[_mm512_setzero_si512(); N]; 2];
        for (i, &digit) in b.iter().enumerate() {
            add_row(&mut wide.as_flattened_mut()[i..], a, digit);
        }
        self.reduce(&mut wide)
    }

    /// Computes each cross term once, and doubles their sum.
    #[inline]
    #[target_feature(enable = "avx512f,avx512ifma")]
    fn squared(&self, a: &Vectors<N>) -> Vectors<N> {
        let mut wide = [[_mm512_setzero_si512(); N]; 2];
        let columns = wide.as_flattened_mut();
        for i in 0..N {
            add_row(&mut columns[2 * i + 1..], &a[i + 1..], a[i]);
        }
        for column in columns.iter_mut() {
            *column = _mm512_add_epi64(*column, *column);
        }
        for i in 0..N {
            add_row(&mut columns[2 * i..], &a[i..=i], a[i]);
        }
        self.reduce(&mut wide)
    }

    /// Divides by R, adding the multiples of n that clear the low half. A column gathers at most
    /// 4N terms of 52 bits and a carry, so it stays below 2^63.
    #[inline]
    #[target_feature(enable = "avx512f,avx512ifma")]
    fn reduce(&self, wide: &mut [Vectors<N>; 2]) -> Vectors<N> {
        let mask = _mm512_set1_epi64(LIMB_MASK);
        for i in 0..N {
            let columns = &mut wide.as_flattened_mut()[i..];
            let quotient =
                _mm512_madd52lo_epu64(_mm512_setzero_si512(), columns[0], self.negated_inverse);
            // The lowest term only rounds its column up to a multiple of 2^52.
            let carry = carry_of(_mm512_add_epi64(columns[0], mask));
            columns[1] = _mm512_add_epi64(columns[1], carry);
            columns[1] = _mm512_madd52hi_epu64(columns[1], self.n[0], quotient);
            add_row(&mut columns[1..], &self.n[1..], quotient);
        }
        let mut reduced = pass_carries(wide[1]);
        for limb in &mut reduced[..N - 1] {
            *limb = _mm512_and_si512(*limb, mask);
        }
        reduced
    }
}

impl<const N: usize> Ring for Ifma<N> {
    type Residue = Vectors<N>;

    fn load(&self, values: &[Number]) -> Vectors<N> {
        let lanes: [[u64; N]; LANES] = array::from_fn(|lane| {
            to_limbs(&Self::to_montgomery(&values[lane], &self.modulus), LIMB_BITS)
        });
        array::from_fn(|i| pack(array::from_fn(|lane| lanes[lane][i])))
    }

    fn lanes(&self, a: &Vectors<N>) -> Vec<Number> {
        let limbs = |lane: usize| a.iter().map(move |&limb| unpack(limb)[lane]);
        (0..LANES).map(|lane| from_limbs(limbs(lane), LIMB_BITS)).collect()
    }

    #[inline(always)]
    fn one(&self) -> Vectors<N> {
        self.one
    }

    #[inline(always)]
    fn add(&self, a: &Vectors<N>, b: &Vectors<N>) -> Vectors<N> {
        // SAFETY: `self` proves that the CPU has IFMA.
        inline_if(N <= INLINED_LIMBS, || unsafe { Self::sum(a, b) })
    }

    #[inline(always)]
    fn sub(&self, a: &Vectors<N>, b: &Vectors<N>) -> Vectors<N> {
        // SAFETY: `self` proves that the CPU has IFMA.
        inline_if(N <= INLINED_LIMBS, || unsafe { self.difference(a, b) })
    }

    #[inline(always)]
    fn mul(&self, a: &Vectors<N>, b: &Vectors<N>) -> Vectors<N> {
        // SAFETY: `self` proves that the CPU has IFMA.
        inline_if(N <= INLINED_LIMBS, || unsafe { self.product(a, b) })
    }

    #[inline(always)]
    fn square(&self, a: &Vectors<N>) -> Vectors<N> {
        // SAFETY: `self` proves that the CPU has IFMA.
        inline_if(N <= INLINED_LIMBS, || unsafe { self.squared(a) })
    }
}

/// Adds `limbs * digit` to the first `limbs.len() + 1` columns, without carrying.
#[inline]
#[target_feature(enable = "avx512f,avx512ifma")]
fn add_row(columns: &mut [__m512i], limbs: &[__m512i], digit: __m512i) {
    // Held in a register between its two halves, so that each column is stored once.
    let mut column = columns[0];
    for (i, &limb) in limbs.iter().enumerate() {
        columns[i] = _mm512_madd52lo_epu64(column, limb, digit);
        column = _mm512_madd52hi_epu64(columns[i + 1], limb, digit);
    }
    columns[limbs.len()] = column;
}

/// Makes the low 52 bits of each limb a digit of the value, which must lie in 0..R.
#[inline]
#[target_feature(enable = "avx512f,avx512ifma")]
fn pass_carries<const N: usize>(mut limbs: Vectors<N>) -> Vectors<N> {
    for i in 1..N {
        limbs[i] = _mm512_add_epi64(limbs[i], carry_of(limbs[i - 1]));
    }
    limbs
}

/// Signed, since a limb of a difference may be negative.
#[inline]
#[target_feature(enable = "avx512f,avx512ifma")]
fn carry_of(limb: __m512i) -> __m512i {
    _mm512_srai_epi64::<{ LIMB_BITS as u32 }>(limb)
}

#[inline(always)]
fn pack(lanes: [u64; LANES]) -> __m512i {
    // SAFETY: both types are 64 bytes, and any bits are valid in either.
    unsafe { mem::transmute(lanes) }
}

#[inline(always)]
fn unpack(vector: __m512i) -> [u64; LANES] {
    // SAFETY: both types are 64 bytes, and any bits are valid in either.
    unsafe { mem::transmute(vector) }
}
