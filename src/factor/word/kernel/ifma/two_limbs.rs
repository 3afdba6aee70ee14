//! Montgomery arithmetic with R = 2^52 for moduli above R, at 14 IFMA instructions a product.
//!
//! A product has three limbs. The top one is folded down with a constant congruent to R^2, after
//! which one Montgomery step is enough. Nothing is compared or corrected, so values outgrow n:
//!
//! - Suppose that every reduced value is below 2^65.
//! - `sub` adds a multiple of n in [2^65, 2^66), so it is never negative. An argument, made of at most
//!   four reduced values, is then below 2^68.
//! - So a product's top limb is below 2^32 and its middle one below 3R. The fold is at most 4n, and
//!   the result is below 3R + 2^32 * 4n / R + n + 2, which is again below 2^65.

use super::lanes::{LIMB_MAX, Lanes};
use super::{Ifma, VECTOR_LANES};
use crate::factor::word::ring::{LIMB_BITS, LaneMask, Ring, Words};

/// The value `low + high * R`, which is not negative. `low` is signed, and may hold a few carries.
#[derive(Clone, Copy)]
pub struct Limbs<const N: usize> {
    low: Lanes<N>,
    high: Lanes<N>,
}

impl<const N: usize> Limbs<N> {
    /// The true high limb. The low one needs no mask, since IFMA ignores its upper bits.
    #[inline(always)]
    fn top(self) -> Lanes<N> {
        self.high + self.low.carry()
    }
}

pub struct TwoLimbs<'a, const N: usize> {
    words: &'a Words,
    /// The whole modulus, which IFMA reads as its low limb.
    n: Lanes<N>,
    n_high: Lanes<N>,
    /// -1/n modulo R.
    negated_inverse: Lanes<N>,
    /// Congruent to R^2, and at most 4n.
    fold: Limbs<N>,
    /// The multiple of n that keeps differences positive.
    headroom: Limbs<N>,
}

impl<'a, const N: usize> TwoLimbs<'a, N> {
    #[inline(always)]
    pub fn new(cpu: Ifma, words: &'a Words) -> Self {
        let n = Lanes::load(cpu, words);
        let (zero, limb_max) = (n.splat(0), n.splat(LIMB_MAX));
        let n_high = n >> n.splat(LIMB_BITS.into());

        // R^2 / n is below R, and rounding n to a double moves it by less than 1/2. So the estimate
        // is within (-3/2, 1/2) of it, and one less leaves a remainder between 0 and 3n.
        let r_squared = (1u128 << (2 * LIMB_BITS)) as f64;
        let quotient = n.splat(1).scaled_quotient(r_squared, n) - n.splat(1);
        let low = zero - quotient.mul_low(n);
        let high = low.carry() - quotient.mul_high(n).add_low(quotient, n_high);
        let fold = Limbs { low, high: high & limb_max };

        let (full_width, two) = (n << n.leading_zeros(), n.splat(2));
        let headroom = Limbs {
            low: (full_width << two) & limb_max,
            high: full_width >> (n.splat(LIMB_BITS.into()) - two),
        };
        let negated_inverse = (zero - n.limb_inverse()) & limb_max;
        Self { words, n, n_high, negated_inverse, fold, headroom }
    }

    /// Divides `low + middle * R + top * R^2` by R. The caller has added R - 1 to `low`.
    ///
    /// Montgomery's multiple of n rounds the low limb up to a multiple of R. With that bias, the
    /// carry out of `low` is already the rounded one, so the multiple's low limb is never computed.
    #[inline(always)]
    fn reduce(&self, biased_low: Lanes<N>, middle: Lanes<N>, top: Lanes<N>) -> Limbs<N> {
        let biased_low = biased_low.add_low(top, self.fold.low);
        let middle = middle.add_high(top, self.fold.low).add_low(top, self.fold.high);
        // (biased_low + 1) * negated_inverse, which undoes the bias modulo R.
        let multiplier = self.negated_inverse.add_low(biased_low, self.negated_inverse);
        let low = (middle + biased_low.carry()).add_high(multiplier, self.n);
        Limbs { low: low.add_low(multiplier, self.n_high), high: multiplier.mul_high(self.n_high) }
    }

    /// A word below n that is congruent to ±a/R, so it shares the same factors with n.
    ///
    /// Taking away the multiple of n that has a's low limb leaves the difference of their high
    /// parts, of which one is below 2^16 and the other below n.
    #[inline(always)]
    fn to_word(&self, a: Limbs<N>) -> Lanes<N> {
        let multiplier = a.low.mul_low(self.n.splat(0) - self.negated_inverse);
        let multiple = multiplier.wrapping_mul(self.n_high).add_high(multiplier, self.n);
        multiple.max(a.top()) - multiple.min(a.top())
    }
}

impl<const N: usize> Ring for TwoLimbs<'_, N> {
    const LANES: usize = N * VECTOR_LANES;
    type Residue = Limbs<N>;

    #[inline(always)]
    fn moduli(&self) -> &Words {
        self.words
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn residue(&self, values: &Words) -> Limbs<N> {
        self.reduce(self.n.splat(LIMB_MAX), self.n.splat(0), self.n.with_words(values))
    }

    #[inline(always)]
    fn add(&self, a: Limbs<N>, b: Limbs<N>) -> Limbs<N> {
        Limbs { low: a.low + b.low, high: a.high + b.high }
    }

    #[inline(always)]
    fn sub(&self, a: Limbs<N>, b: Limbs<N>) -> Limbs<N> {
        self.add(self.headroom, Limbs { low: a.low - b.low, high: a.high - b.high })
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn mul(&self, a: Limbs<N>, b: Limbs<N>) -> Limbs<N> {
        let (a_top, b_top) = (a.top(), b.top());
        self.reduce(
            self.n.splat(LIMB_MAX).add_low(a.low, b.low),
            a.low.mul_high(b.low).add_low(a.low, b_top).add_low(a_top, b.low),
            a_top.mul_low(b_top).add_high(a.low, b_top).add_high(a_top, b.low),
        )
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn square(&self, a: Limbs<N>) -> Limbs<N> {
        let (top, twice_top) = (a.top(), a.top() + a.top());
        self.reduce(
            self.n.splat(LIMB_MAX).add_low(a.low, a.low),
            a.low.mul_high(a.low).add_low(a.low, twice_top),
            top.mul_low(top).add_high(a.low, twice_top),
        )
    }

    #[inline(always)]
    fn select(mask: LaneMask, if_set: Limbs<N>, if_clear: Limbs<N>) -> Limbs<N> {
        Limbs {
            low: Lanes::select(mask, if_set.low, if_clear.low),
            high: Lanes::select(mask, if_set.high, if_clear.high),
        }
    }

    #[inline(always)]
    fn zeros(&self, a: Limbs<N>) -> LaneMask {
        self.to_word(a).zeros()
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn gcds(&self, a: Limbs<N>) -> Words {
        self.to_word(a).gcd(self.n).to_words()
    }

    #[inline(always)]
    fn lanes_with_bit(&self, words: &Words, bit: u32) -> LaneMask {
        (self.n.with_words(words) & self.n.splat(1 << bit)).nonzero()
    }
}
