//! A vector of `N` limbs of w bits, for AVX2 and AVX-512, whose multiplier takes 32 bits and gives 64.
//!
//! Nothing is ever compared with n, and only a product carries. With R = 2^(wN) at least 32n, and
//! B = R / 16, these bounds hold:
//! - a product is below B, and its limbs are below 2^w;
//! - a sum or difference of two products is below 2.5B, and its limbs are below 3 * 2^w;
//! - so their product is below (6.25B^2 + Rn) / R, which is below B again.

use std::array;

use dashu_int::ops::BitTest;

use super::{Ring, Task, from_vectors, inline_if, to_limbs, to_vectors};
use crate::factor::Number;
use crate::factor::cpu::{Vectors, outline};
use crate::factor::word::inverse;

pub const MAX_BITS: usize = capacity(MAX_LIMBS);

/// With more, this ring is hardly faster than the portable one.
const MAX_LIMBS: usize = 10;
const INLINED_LIMBS: usize = 5;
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
pub fn run<C: Vectors, T: Task>(cpu: C, n: &Number, task: T) -> T::Output {
    // Each size is compiled apart, so the rare large ones are rounded up.
    let run_sized = match (1..=MAX_LIMBS).find(|&limbs| n.bit_len() <= capacity(limbs)) {
        Some(..=3) => run_sized::<C, 3, T>,
        Some(4) => run_sized::<C, 4, T>,
        Some(5) => run_sized::<C, 5, T>,
        Some(6) => run_sized::<C, 6, T>,
        Some(7..=8) => run_sized::<C, 8, T>,
        _ => run_sized::<C, MAX_LIMBS, T>,
    };
    run_sized(cpu, n, task)
}

fn run_sized<C: Vectors, const N: usize, T: Task>(cpu: C, n: &Number, task: T) -> T::Output {
    let ring = ShortLimbs::<C, N>::new(cpu, n);
    outline!(cpu, task.run(&ring))
}

/// `for $i in 0..$count`, written out up to [`MAX_LIMBS`]. The compiler would keep the loop,
/// and with it the columns in memory.
macro_rules! unrolled {
    (for $i:ident in 0..$count:ident $body:block) => {
        unrolled!($i, $count, $body, 0 1 2 3 4 5 6 7 8 9)
    };
    ($i:ident, $count:ident, $body:block, $($index:literal)*) => {
        $(if $index < $count { let $i = $index; $body })*
        const { assert!(MAX_LIMBS == [$($index),*].len()) };
    };
}

struct ShortLimbs<C: Vectors, const N: usize> {
    cpu: C,
    modulus: Number,
    n: [C::Vector; N],
    /// A multiple of n below 1.5B, with limbs so large that any product's can be taken from them.
    cushion: [C::Vector; N],
    one: [C::Vector; N],
    negated_inverse: C::Vector,
}

impl<C: Vectors, const N: usize> ShortLimbs<C, N> {
    const LIMB_BITS: usize = limb_bits(N);
    const LIMB_MASK: u64 = (1 << Self::LIMB_BITS) - 1;

    fn new(cpu: C, modulus: &Number) -> Self {
        let limbs = |value: &Number| to_limbs::<N>(value, Self::LIMB_BITS);
        let broadcast = |limbs: [u64; N]| limbs.map(|limb| cpu.splat(limb));
        let [low_word] = to_limbs(modulus, 64);

        let greatest_product = Number::ones(N * Self::LIMB_BITS - 4);
        let (least, surplus) =
            (limbs(&greatest_product), limbs(&(modulus - greatest_product % modulus)));
        Self {
            cpu,
            modulus: modulus.clone(),
            n: broadcast(limbs(modulus)),
            cushion: broadcast(array::from_fn(|i| least[i] + surplus[i])),
            one: broadcast(limbs(&Self::to_montgomery(&Number::ONE, modulus))),
            negated_inverse: cpu.splat(inverse(low_word).wrapping_neg()),
        }
    }

    fn to_montgomery(value: &Number, modulus: &Number) -> Number {
        (value << (N * Self::LIMB_BITS)) % modulus
    }

    #[inline(always)]
    fn sum(&self, a: &[C::Vector; N], b: &[C::Vector; N]) -> [C::Vector; N] {
        let mut sum = *a;
        for i in 0..N {
            sum[i] = self.cpu.add(sum[i], b[i]);
        }
        sum
    }

    #[inline(always)]
    fn difference(&self, a: &[C::Vector; N], b: &[C::Vector; N]) -> [C::Vector; N] {
        let mut difference = self.sum(a, &self.cushion);
        for i in 0..N {
            difference[i] = self.cpu.sub(difference[i], b[i]);
        }
        difference
    }

    #[inline(always)]
    fn product(&self, a: &[C::Vector; N], b: &[C::Vector; N]) -> [C::Vector; N] {
        let mut wide = [[self.cpu.splat(0); N]; 2];
        unrolled!(for i in 0..N {
            let columns = &mut wide.as_flattened_mut()[i..];
            self.add_row(columns, a, b[i]);
            self.clear_first(columns);
        });
        self.pass_carries(wide[1])
    }

    /// Computes each cross term once, with one of its limbs doubled. That still fits 32 bits.
    #[inline(always)]
    fn squared(&self, a: &[C::Vector; N]) -> [C::Vector; N] {
        let mut wide = [[self.cpu.splat(0); N]; 2];
        let columns = wide.as_flattened_mut();
        unrolled!(for i in 0..N {
            self.add_row(&mut columns[2 * i..], &a[i..=i], a[i]);
            self.add_row(&mut columns[2 * i + 1..], &a[i + 1..], self.cpu.add(a[i], a[i]));
            self.clear_first(&mut columns[i..]);
        });
        self.pass_carries(wide[1])
    }

    /// Adds the multiple of n that leaves only a carry in the first column, and passes that on.
    #[inline(always)]
    fn clear_first(&self, columns: &mut [C::Vector]) {
        let quotient = self.low_limb(self.cpu.mul_halves(columns[0], self.negated_inverse));
        self.add_row(columns, &self.n, quotient);
        columns[1] = self.cpu.add(columns[1], self.carry_of(columns[0]));
    }

    #[inline(always)]
    fn pass_carries(&self, mut limbs: [C::Vector; N]) -> [C::Vector; N] {
        for i in 1..N {
            limbs[i] = self.cpu.add(limbs[i], self.carry_of(limbs[i - 1]));
            limbs[i - 1] = self.low_limb(limbs[i - 1]);
        }
        limbs
    }

    #[inline(always)]
    fn low_limb(&self, column: C::Vector) -> C::Vector {
        self.cpu.and(column, self.cpu.splat(Self::LIMB_MASK))
    }

    #[inline(always)]
    fn carry_of(&self, column: C::Vector) -> C::Vector {
        self.cpu.shift_right(column, self.cpu.splat(Self::LIMB_BITS as u64))
    }

    /// Adds `limbs * digit` to the first columns, without carrying.
    #[inline(always)]
    fn add_row(&self, columns: &mut [C::Vector], limbs: &[C::Vector], digit: C::Vector) {
        for (column, &limb) in columns.iter_mut().zip(limbs) {
            *column = self.cpu.add(*column, self.cpu.mul_halves(limb, digit));
        }
    }
}

impl<C: Vectors, const N: usize> Ring for ShortLimbs<C, N> {
    type Residue = [C::Vector; N];

    fn load(&self, values: &[Number]) -> [C::Vector; N] {
        to_vectors(
            self.cpu,
            values.iter().map(|value| Self::to_montgomery(value, &self.modulus)),
            Self::LIMB_BITS,
        )
    }

    fn lanes(&self, a: &[C::Vector; N]) -> Vec<Number> {
        from_vectors(self.cpu, a, Self::LIMB_BITS)
    }

    #[inline(always)]
    fn one(&self) -> [C::Vector; N] {
        self.one
    }

    #[inline(always)]
    fn add(&self, a: &[C::Vector; N], b: &[C::Vector; N]) -> [C::Vector; N] {
        inline_if!(true, self.cpu, self.sum(a, b))
    }

    #[inline(always)]
    fn sub(&self, a: &[C::Vector; N], b: &[C::Vector; N]) -> [C::Vector; N] {
        inline_if!(true, self.cpu, self.difference(a, b))
    }

    #[inline(always)]
    fn mul(&self, a: &[C::Vector; N], b: &[C::Vector; N]) -> [C::Vector; N] {
        inline_if!(N <= INLINED_LIMBS, self.cpu, self.product(a, b))
    }

    #[inline(always)]
    fn square(&self, a: &[C::Vector; N]) -> [C::Vector; N] {
        inline_if!(N <= INLINED_LIMBS, self.cpu, self.squared(a))
    }
}
