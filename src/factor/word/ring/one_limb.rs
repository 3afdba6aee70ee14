//! Montgomery arithmetic with R = 2^52 for moduli below R, at four IFMA instructions a product.
//!
//! Every value is fully reduced.

use super::integers::Integers;
use super::{LaneMask, Ring, Words};
use crate::factor::cpu::{IfmaVectors, LIMB_MAX, inline_in_release, outline};

pub struct OneLimb<'a, C: IfmaVectors, const N: usize> {
    cpu: C,
    words: &'a Words,
    n: Integers<C, N>,
    inverse: Integers<C, N>,
}

impl<'a, C: IfmaVectors, const N: usize> OneLimb<'a, C, N> {
    #[inline(always)]
    pub fn new(cpu: C, words: &'a Words) -> Self {
        debug_assert!(words[..Self::LANES].iter().all(|&n| n <= LIMB_MAX));
        let n = Integers::load(cpu, words);
        Self { cpu, words, n, inverse: n.limb_inverse() }
    }
}

impl<C: IfmaVectors, const N: usize> Ring for OneLimb<'_, C, N> {
    const LANES: usize = N * C::LANES;
    type Residue = Integers<C, N>;

    #[inline(always)]
    fn moduli(&self) -> &Words {
        self.words
    }

    /// Both operands of the division are exact doubles and its result is below R, so rounding down
    /// gives the true quotient. The remainder is then the low limb of `-quotient * n`.
    #[inline(always)]
    fn residue(&self, values: &Words) -> Self::Residue {
        inline_in_release!(self.cpu, {
            let quotient =
                Integers::load(self.cpu, values).scaled_quotient((LIMB_MAX + 1) as f64, self.n);
            (self.n.splat(0) - quotient.mul_low(self.n)) & self.n.splat(LIMB_MAX)
        })
    }

    /// Of two candidates that differ by n, the wrong one is larger or has wrapped around.
    #[inline(always)]
    fn add(&self, a: Self::Residue, b: Self::Residue) -> Self::Residue {
        (a + b).min(a + b - self.n)
    }

    #[inline(always)]
    fn sub(&self, a: Self::Residue, b: Self::Residue) -> Self::Residue {
        (a - b).min(a - b + self.n)
    }

    #[inline(always)]
    fn mul(&self, a: Self::Residue, b: Self::Residue) -> Self::Residue {
        inline_in_release!(self.cpu, {
            let multiplier = a.mul_low(b).mul_low(self.inverse);
            self.sub(a.mul_high(b), multiplier.mul_high(self.n))
        })
    }

    #[inline(always)]
    fn mul_sub(&self, a: Self::Residue, b: Self::Residue, c: Self::Residue) -> Self::Residue {
        self.sub(self.mul(a, b), c)
    }

    #[inline(always)]
    fn select(&self, words: &Words, bit: u32, a: Self::Residue, b: Self::Residue) -> Self::Residue {
        Integers::load_bit(self.cpu, words, bit).choose(a, b)
    }

    #[inline(always)]
    fn zeros(&self, a: Self::Residue) -> LaneMask {
        (a - a.splat(1)).signs()
    }

    #[inline(always)]
    fn gcds(&self, a: Self::Residue) -> Words {
        outline!(self.cpu, a.gcd(self.n).to_words())
    }

    #[inline(always)]
    fn lanes_with_bit(&self, words: &Words, bit: u32) -> LaneMask {
        Integers::<C, N>::load_bit(self.cpu, words, bit).signs()
    }
}
