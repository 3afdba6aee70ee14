//! Signed integers in one double each: 6 instructions a product up to 49 bits, and 9 up to 52.
//!
//! A product is split exactly into a double and the error of its rounding. The quotient by n is
//! estimated from that double and the reciprocal of n, each of which is off by a part in 2^53.
//!
//! Reduced once, for n below 2^49:
//! - Suppose that a reduced value is below n in size. Then an argument is below 2n, and the
//!   quotient of a product is below 4n, or 2^51.
//! - So its estimate is off by less than 1/2, and by less than 1 once it is rounded. The remainder
//!   is again below n.
//!
//! Reduced twice, for n up to 2^52 - 5:
//! - Suppose that a reduced value is at most (n + 1) / 2 in size. Then a quotient is below n + 3,
//!   and its estimate, which is off by less than 1, is at most 2^52.
//! - It is rounded to an even number. That leaves a remainder below 2n, which a double holds.
//! - The second quotient is off by less than 2^-52 before it is rounded. So the second remainder
//!   is below n / 2 + 1, which is again at most (n + 1) / 2.
//!
//! The factors of `mul_sub` are half as large, which leaves room for its third argument.

use super::doubles::Doubles;
use super::integers::Integers;
use super::{LaneMask, Ring, Words};
use crate::factor::cpu::{Vectors, inline_in_release, outline};

pub const MAX_REDUCED_ONCE: u64 = (1 << 49) - 1;
pub const MAX_REDUCED_TWICE: u64 = (1 << 52) - 5;

pub struct OneDouble<'a, C: Vectors, const N: usize, const REDUCES_TWICE: bool> {
    cpu: C,
    words: &'a Words,
    n: Doubles<C, N>,
    reciprocal: Doubles<C, N>,
}

impl<'a, C: Vectors, const N: usize, const REDUCES_TWICE: bool> OneDouble<'a, C, N, REDUCES_TWICE> {
    #[inline(always)]
    pub fn new(cpu: C, words: &'a Words) -> Self {
        let max = if REDUCES_TWICE { MAX_REDUCED_TWICE } else { MAX_REDUCED_ONCE };
        debug_assert!(words[..Self::LANES].iter().all(|&n| n <= max));
        let n = Doubles::new(Integers::load(cpu, words));
        Self { cpu, words, n, reciprocal: n.splat(1.0) / n }
    }

    /// Takes away the multiple of n that is nearest to `estimate`.
    #[inline(always)]
    fn reduce_by(&self, a: Doubles<C, N>, estimate: Doubles<C, N>) -> Doubles<C, N> {
        a.sub_product(estimate.rounded_product(self.reciprocal, 0), self.n)
    }

    #[inline(always)]
    fn reduce(&self, a: Doubles<C, N>) -> Doubles<C, N> {
        self.reduce_by(a, a)
    }

    /// Below 2n in size, and congruent to `a * b`.
    #[inline(always)]
    fn partly_reduced_product(&self, a: Doubles<C, N>, b: Doubles<C, N>) -> Doubles<C, N> {
        let rounded = a * b;
        let quotient = rounded.rounded_product(self.reciprocal, REDUCES_TWICE.into());
        rounded.sub_product(quotient, self.n) - rounded.sub_product(a, b)
    }
}

impl<C: Vectors, const N: usize, const REDUCES_TWICE: bool> Ring
    for OneDouble<'_, C, N, REDUCES_TWICE>
{
    const LANES: usize = N * C::LANES;
    type Residue = Doubles<C, N>;

    #[inline(always)]
    fn moduli(&self) -> &Words {
        self.words
    }

    #[inline(always)]
    fn residue(&self, values: &Words) -> Self::Residue {
        inline_in_release!(self.cpu, self.reduce(Doubles::new(Integers::load(self.cpu, values))))
    }

    #[inline(always)]
    fn add(&self, a: Self::Residue, b: Self::Residue) -> Self::Residue {
        a + b
    }

    #[inline(always)]
    fn sub(&self, a: Self::Residue, b: Self::Residue) -> Self::Residue {
        a - b
    }

    #[inline(always)]
    fn mul(&self, a: Self::Residue, b: Self::Residue) -> Self::Residue {
        inline_in_release!(self.cpu, {
            let product = self.partly_reduced_product(a, b);
            if REDUCES_TWICE { self.reduce(product) } else { product }
        })
    }

    #[inline(always)]
    fn mul_sub(&self, a: Self::Residue, b: Self::Residue, c: Self::Residue) -> Self::Residue {
        inline_in_release!(self.cpu, {
            if REDUCES_TWICE {
                return self.reduce(self.partly_reduced_product(a, b) - c);
            }
            let rounded = a * b;
            self.reduce_by(rounded, rounded - c) - (rounded.sub_product(a, b) + c)
        })
    }

    #[inline(always)]
    fn select(&self, words: &Words, bit: u32, a: Self::Residue, b: Self::Residue) -> Self::Residue {
        Doubles::choose(Integers::load_bit(self.cpu, words, bit), a, b)
    }

    #[inline(always)]
    fn zeros(&self, a: Self::Residue) -> LaneMask {
        inline_in_release!(self.cpu, self.reduce(a).is_zero().signs())
    }

    #[inline(always)]
    fn gcds(&self, a: Self::Residue) -> Words {
        outline!(self.cpu, self.n.gcds(a))
    }

    #[inline(always)]
    fn lanes_with_bit(&self, words: &Words, bit: u32) -> LaneMask {
        Integers::<C, N>::load_bit(self.cpu, words, bit).signs()
    }
}
