//! Montgomery arithmetic with R = 2^52 for moduli below R, at four IFMA instructions a product.
//!
//! Every value is fully reduced.

use super::lanes::{LIMB_MAX, Lanes};
use super::{Ifma, VECTOR_LANES};
use crate::factor::word::ring::{LaneMask, Ring, Words};

pub struct OneLimb<'a, const N: usize> {
    words: &'a Words,
    n: Lanes<N>,
    inverse: Lanes<N>,
}

impl<'a, const N: usize> OneLimb<'a, N> {
    #[inline(always)]
    pub fn new(cpu: Ifma, words: &'a Words) -> Self {
        let n = Lanes::load(cpu, words);
        Self { words, n, inverse: n.limb_inverse() }
    }
}

impl<const N: usize> Ring for OneLimb<'_, N> {
    const LANES: usize = N * VECTOR_LANES;
    type Residue = Lanes<N>;

    #[inline(always)]
    fn moduli(&self) -> &Words {
        self.words
    }

    /// Both operands of the division are exact doubles and its result is below R, so rounding down
    /// gives the true quotient. The remainder is then the low limb of `-quotient * n`.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn residue(&self, values: &Words) -> Lanes<N> {
        let quotient = self.n.with_words(values).scaled_quotient((LIMB_MAX + 1) as f64, self.n);
        (self.n.splat(0) - quotient.mul_low(self.n)) & self.n.splat(LIMB_MAX)
    }

    /// Of two candidates that differ by n, the wrong one is larger or has wrapped around.
    #[inline(always)]
    fn add(&self, a: Lanes<N>, b: Lanes<N>) -> Lanes<N> {
        (a + b).min(a + b - self.n)
    }

    #[inline(always)]
    fn sub(&self, a: Lanes<N>, b: Lanes<N>) -> Lanes<N> {
        (a - b).min(a - b + self.n)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn mul(&self, a: Lanes<N>, b: Lanes<N>) -> Lanes<N> {
        let multiplier = a.mul_low(b).mul_low(self.inverse);
        self.sub(a.mul_high(b), multiplier.mul_high(self.n))
    }

    #[inline(always)]
    fn select(mask: LaneMask, if_set: Lanes<N>, if_clear: Lanes<N>) -> Lanes<N> {
        Lanes::select(mask, if_set, if_clear)
    }

    #[inline(always)]
    fn zeros(&self, a: Lanes<N>) -> LaneMask {
        a.zeros()
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn gcds(&self, a: Lanes<N>) -> Words {
        a.gcd(self.n).to_words()
    }

    #[inline(always)]
    fn lanes_with_bit(&self, words: &Words, bit: u32) -> LaneMask {
        (self.n.with_words(words) & self.n.splat(1 << bit)).nonzero()
    }
}
