//! Four lanes of `N` limbs of w bits, in AVX2, whose multiplier takes 32 bits and gives 64.
//!
//! Nothing is ever compared with n, and only a product carries. With R = 2^(wN) at least 32n, and
//! B = R / 16, these bounds hold:
//! - a product is below B, and its limbs are below 2^w;
//! - a sum or difference of two products is below 2.5B, and its limbs are below 3 * 2^w;
//! - so their product is below (6.25B^2 + Rn) / R, which is below B again.

use std::arch::x86_64::{
    __m256i, _mm256_add_epi64, _mm256_and_si256, _mm256_mul_epu32, _mm256_set1_epi64x,
    _mm256_setzero_si256, _mm256_srlv_epi64, _mm256_sub_epi64,
};
use std::{array, mem};

use dashu_int::ops::BitTest;

use super::{Ring, Task, from_limbs, inline_if, to_limbs};
use crate::factor::Number;
use crate::factor::word::inverse;

pub const LANES: usize = 4;
pub const MAX_BITS: usize = capacity(MAX_LIMBS);

/// With more, this ring is hardly faster than the portable one.
const MAX_LIMBS: usize = 10;
const INLINED_LIMBS: usize = 6;
const SPARE_BITS: usize = 5;

/// A column of a product gathers N terms below 9 * 2^2w and N below 2^2w. They and a carry must
/// fit 64 bits.
const fn limb_bits(limbs: usize) -> usize {
    (64 - (10 * limbs).ilog2() as usize - 1) / 2
}

/// The bits of the largest modulus that so many limbs hold.
const fn capacity(limbs: usize) -> usize {
    limbs * limb_bits(limbs) - SPARE_BITS
}

/// Runs `task` modulo an odd `n` of at most [`MAX_BITS`].
///
/// # Panics
/// If the CPU lacks AVX2.
pub fn run<T: Task>(n: &Number, task: T) -> T::Output {
    assert!(is_x86_feature_detected!("avx2"));
    // Each size is compiled apart, so the rare large ones are rounded up.
    let run_sized = match (1..=MAX_LIMBS).find(|&limbs| n.bit_len() <= capacity(limbs)) {
        Some(..=3) => run_sized::<3, T>,
        Some(4) => run_sized::<4, T>,
        Some(5) => run_sized::<5, T>,
        Some(6) => run_sized::<6, T>,
        Some(7..=8) => run_sized::<8, T>,
        _ => run_sized::<MAX_LIMBS, T>,
    };
    // SAFETY: the CPU's features were checked above.
    unsafe { run_sized(n, task) }
}

#[target_feature(enable = "avx2")]
fn run_sized<const N: usize, T: Task>(n: &Number, task: T) -> T::Output {
    task.run(&Avx2::<N>::new(n))
}

/// `for $i in 0..$count`, written out up to [`INLINED_LIMBS`]. The compiler would keep the loop,
/// and with it the columns in memory.
macro_rules! unrolled {
    (for $i:ident in 0..$count:ident $body:block) => {
        unrolled!($i, $count, $body, 0 1 2 3 4 5)
    };
    ($i:ident, $count:ident, $body:block, $($index:literal)*) => {
        $(if $index < $count { let $i = $index; $body })*
        #[allow(clippy::needless_range_loop)]
        for $i in INLINED_LIMBS..$count $body
    };
}

type Vectors<const N: usize> = [__m256i; N];

/// Only [`Avx2::new`] makes one, so holding one proves that the CPU has AVX2.
struct Avx2<const N: usize> {
    modulus: Number,
    n: Vectors<N>,
    /// A multiple of n below 1.5B, with limbs so large that any product's can be taken from them.
    cushion: Vectors<N>,
    one: Vectors<N>,
    negated_inverse: __m256i,
}

impl<const N: usize> Avx2<N> {
    const LIMB_BITS: usize = limb_bits(N);
    const LIMB_MASK: u64 = (1 << Self::LIMB_BITS) - 1;

    #[target_feature(enable = "avx2")]
    fn new(modulus: &Number) -> Self {
        let limbs = |value: &Number| to_limbs::<N>(value, Self::LIMB_BITS);
        let broadcast = |limbs: [u64; N]| limbs.map(|limb| pack([limb; LANES]));
        let [low_word] = to_limbs(modulus, 64);

        let greatest_product = Number::ones(N * Self::LIMB_BITS - 4);
        let (least, surplus) =
            (limbs(&greatest_product), limbs(&(modulus - greatest_product % modulus)));
        Self {
            modulus: modulus.clone(),
            n: broadcast(limbs(modulus)),
            cushion: broadcast(array::from_fn(|i| least[i] + surplus[i])),
            one: broadcast(limbs(&Self::to_montgomery(&Number::ONE, modulus))),
            negated_inverse: pack([inverse(low_word).wrapping_neg(); LANES]),
        }
    }

    fn to_montgomery(value: &Number, modulus: &Number) -> Number {
        (value << (N * Self::LIMB_BITS)) % modulus
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn sum(a: &Vectors<N>, b: &Vectors<N>) -> Vectors<N> {
        let mut sum = *a;
        for i in 0..N {
            sum[i] = _mm256_add_epi64(sum[i], b[i]);
        }
        sum
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn difference(&self, a: &Vectors<N>, b: &Vectors<N>) -> Vectors<N> {
        let mut difference = Self::sum(a, &self.cushion);
        for i in 0..N {
            difference[i] = _mm256_sub_epi64(difference[i], b[i]);
        }
        difference
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn product(&self, a: &Vectors<N>, b: &Vectors<N>) -> Vectors<N> {
        let mut wide = [[_mm256_setzero_si256(); N]; 2];
        unrolled!(for i in 0..N {
            let columns = &mut wide.as_flattened_mut()[i..];
            add_row(columns, a, b[i]);
            self.clear_first(columns);
        });
        Self::pass_carries(wide[1])
    }

    /// Computes each cross term once, with one of its limbs doubled. That still fits 32 bits.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn squared(&self, a: &Vectors<N>) -> Vectors<N> {
        let mut wide = [[_mm256_setzero_si256(); N]; 2];
        let columns = wide.as_flattened_mut();
        unrolled!(for i in 0..N {
            add_row(&mut columns[2 * i..], &a[i..=i], a[i]);
            add_row(&mut columns[2 * i + 1..], &a[i + 1..], _mm256_add_epi64(a[i], a[i]));
            self.clear_first(&mut columns[i..]);
        });
        Self::pass_carries(wide[1])
    }

    /// Adds the multiple of n that leaves only a carry in the first column, and passes that on.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn clear_first(&self, columns: &mut [__m256i]) {
        let quotient = Self::low_limb(_mm256_mul_epu32(columns[0], self.negated_inverse));
        add_row(columns, &self.n, quotient);
        columns[1] = _mm256_add_epi64(columns[1], Self::carry_of(columns[0]));
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn pass_carries(mut limbs: Vectors<N>) -> Vectors<N> {
        for i in 1..N {
            limbs[i] = _mm256_add_epi64(limbs[i], Self::carry_of(limbs[i - 1]));
            limbs[i - 1] = Self::low_limb(limbs[i - 1]);
        }
        limbs
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn low_limb(column: __m256i) -> __m256i {
        _mm256_and_si256(column, pack([Self::LIMB_MASK; LANES]))
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    fn carry_of(column: __m256i) -> __m256i {
        _mm256_srlv_epi64(column, _mm256_set1_epi64x(Self::LIMB_BITS as i64))
    }
}

impl<const N: usize> Ring for Avx2<N> {
    type Residue = Vectors<N>;

    fn load(&self, values: &[Number]) -> Vectors<N> {
        let lanes: [[u64; N]; LANES] = array::from_fn(|lane| {
            to_limbs(&Self::to_montgomery(&values[lane], &self.modulus), Self::LIMB_BITS)
        });
        array::from_fn(|i| pack(lanes.map(|limbs| limbs[i])))
    }

    fn lanes(&self, a: &Vectors<N>) -> Vec<Number> {
        let limbs = |lane: usize| a.iter().map(move |&limb| unpack(limb)[lane]);
        (0..LANES).map(|lane| from_limbs(limbs(lane), Self::LIMB_BITS)).collect()
    }

    #[inline(always)]
    fn one(&self) -> Vectors<N> {
        self.one
    }

    #[inline(always)]
    fn add(&self, a: &Vectors<N>, b: &Vectors<N>) -> Vectors<N> {
        // SAFETY: `self` proves that the CPU has AVX2.
        unsafe { Self::sum(a, b) }
    }

    #[inline(always)]
    fn sub(&self, a: &Vectors<N>, b: &Vectors<N>) -> Vectors<N> {
        // SAFETY: `self` proves that the CPU has AVX2.
        unsafe { self.difference(a, b) }
    }

    #[inline(always)]
    fn mul(&self, a: &Vectors<N>, b: &Vectors<N>) -> Vectors<N> {
        // SAFETY: `self` proves that the CPU has AVX2.
        inline_if(N <= INLINED_LIMBS, || unsafe { self.product(a, b) })
    }

    #[inline(always)]
    fn square(&self, a: &Vectors<N>) -> Vectors<N> {
        // SAFETY: `self` proves that the CPU has AVX2.
        inline_if(N <= INLINED_LIMBS, || unsafe { self.squared(a) })
    }
}

/// Adds `limbs * digit` to the first columns, without carrying.
#[inline]
#[target_feature(enable = "avx2")]
fn add_row(columns: &mut [__m256i], limbs: &[__m256i], digit: __m256i) {
    for (column, &limb) in columns.iter_mut().zip(limbs) {
        *column = _mm256_add_epi64(*column, _mm256_mul_epu32(limb, digit));
    }
}

#[inline(always)]
fn pack(lanes: [u64; LANES]) -> __m256i {
    // SAFETY: both types are 32 bytes, and any bits are valid in either.
    unsafe { mem::transmute(lanes) }
}

#[inline(always)]
fn unpack(vector: __m256i) -> [u64; LANES] {
    // SAFETY: both types are 32 bytes, and any bits are valid in either.
    unsafe { mem::transmute(vector) }
}
