//! Montgomery arithmetic with R = 2^52 for any modulus, at 14 IFMA instructions a product.
//!
//! Values are reduced modulo m, which is n if that is above R, and otherwise an odd multiple of n
//! that is. A product has three limbs. The top one is folded down with a constant congruent to R^2,
//! after which one Montgomery step is enough. Nothing is compared or corrected, so values outgrow m:
//!
//! - Suppose that every reduced value is below 2^65.
//! - `sub` adds a multiple of m in [2^65, 2^66), so it is never negative. An argument, made of at
//!   most three terms, is then below 2^68.
//! - So a product's top limb is below 2^32 and its middle one below 4R. The fold is at most 4m, and
//!   the result is below 5R + 2^32 * 4m / R + m + 2, which is again below 2^65.

use super::integers::Integers;
use super::{LaneMask, Ring, Words};
use crate::factor::cpu::{IfmaVectors, LIMB_BITS, LIMB_MAX, inline_in_release, outline};

/// The value `low + high * R`, which is not negative. `low` is signed, and may hold a few carries.
#[derive(Clone, Copy)]
pub struct Limbs<C: IfmaVectors, const N: usize> {
    low: Integers<C, N>,
    high: Integers<C, N>,
}

impl<C: IfmaVectors, const N: usize> Limbs<C, N> {
    /// The true high limb. The low one needs no mask, since IFMA ignores its upper bits.
    #[inline(always)]
    fn top(self) -> Integers<C, N> {
        self.high + self.low.carry()
    }
}

/// An odd modulus, as Montgomery's step needs it.
struct Modulus<C: IfmaVectors, const N: usize> {
    /// The whole word, which IFMA reads as its low limb.
    word: Integers<C, N>,
    high: Integers<C, N>,
    /// The negated inverse modulo R.
    negated_inverse: Integers<C, N>,
}

impl<C: IfmaVectors, const N: usize> Modulus<C, N> {
    #[inline(always)]
    fn new(word: Integers<C, N>) -> Self {
        let negated_inverse = (word.splat(0) - word.limb_inverse()) & word.splat(LIMB_MAX);
        Self { word, high: word >> word.splat(LIMB_BITS.into()), negated_inverse }
    }
}

pub struct TwoLimbs<'a, C: IfmaVectors, const N: usize> {
    cpu: C,
    words: &'a Words,
    n: Modulus<C, N>,
    m: Modulus<C, N>,
    /// Congruent to R^2, and at most 4m.
    fold: Limbs<C, N>,
    /// The multiple of m that keeps differences positive.
    headroom: Limbs<C, N>,
}

impl<'a, C: IfmaVectors, const N: usize> TwoLimbs<'a, C, N> {
    #[inline(always)]
    pub fn new(cpu: C, words: &'a Words) -> Self {
        let n = Modulus::new(Integers::load(cpu, words));
        let (zero, one, two, limb_max) =
            (n.word.splat(0), n.word.splat(1), n.word.splat(2), n.word.splat(LIMB_MAX));
        let multiple = n.word + (n.word << (n.word.leading_zeros() - two));
        let m = Modulus::new((n.high - one).choose(multiple, n.word));

        // R^2 / m is below R, and rounding m to a double moves it by less than 1/2. So the estimate
        // is within (-3/2, 1/2) of it, and one less leaves a remainder between 0 and 3m.
        let r_squared = (1u128 << (2 * LIMB_BITS)) as f64;
        let quotient = one.scaled_quotient(r_squared, m.word) - one;
        let low = zero - quotient.mul_low(m.word);
        let high = low.carry() - quotient.mul_high(m.word).add_low(quotient, m.high);
        let fold = Limbs { low: low & limb_max, high: high & limb_max };

        let full_width = m.word << m.word.leading_zeros();
        let headroom = Limbs {
            low: (full_width << two) & limb_max,
            high: full_width >> (one.splat(LIMB_BITS.into()) - two),
        };
        Self { cpu, words, n, m, fold, headroom }
    }

    /// `a * b / R + addend`. The addend enters the middle and top limbs, so it is reduced as well.
    #[inline(always)]
    fn product(&self, a: Limbs<C, N>, b: Limbs<C, N>, addend: Limbs<C, N>) -> Limbs<C, N> {
        let (a_top, b_top) = (a.top(), b.top());
        self.reduce(
            a_top.splat(LIMB_MAX).add_low(a.low, b.low),
            addend.low.add_high(a.low, b.low).add_low(a.low, b_top).add_low(a_top, b.low),
            addend.high.add_low(a_top, b_top).add_high(a.low, b_top).add_high(a_top, b.low),
        )
    }

    /// `a * a / R + addend`, in two instructions fewer.
    #[inline(always)]
    fn own_product(&self, a: Limbs<C, N>, addend: Limbs<C, N>) -> Limbs<C, N> {
        let (top, twice_top) = (a.top(), a.top() + a.top());
        self.reduce(
            top.splat(LIMB_MAX).add_low(a.low, a.low),
            addend.low.add_high(a.low, a.low).add_low(a.low, twice_top),
            addend.high.add_low(top, top).add_high(a.low, twice_top),
        )
    }

    #[inline(always)]
    fn zero(&self) -> Limbs<C, N> {
        Limbs { low: self.m.word.splat(0), high: self.m.word.splat(0) }
    }

    /// `-a` as an addend, whose low limb holds no carries.
    #[inline(always)]
    fn negated(&self, a: Limbs<C, N>) -> Limbs<C, N> {
        let negated = Limbs { low: self.headroom.low - a.low, high: self.headroom.high - a.high };
        Limbs { low: negated.low & a.low.splat(LIMB_MAX), high: negated.top() }
    }

    /// Divides `low + middle * R + top * R^2` by R. The caller has added R - 1 to `low`.
    ///
    /// Montgomery's multiple of m rounds the low limb up to a multiple of R. With that bias, the
    /// carry out of `low` is already the rounded one, so the multiple's low limb is never computed.
    #[inline(always)]
    fn reduce(
        &self,
        biased_low: Integers<C, N>,
        middle: Integers<C, N>,
        top: Integers<C, N>,
    ) -> Limbs<C, N> {
        let m = &self.m;
        let biased_low = biased_low.add_low(top, self.fold.low);
        let middle = middle.add_high(top, self.fold.low).add_low(top, self.fold.high);
        // (biased_low + 1) * negated_inverse, which undoes the bias modulo R.
        let multiplier = m.negated_inverse.add_low(biased_low, m.negated_inverse);
        let low = (middle + biased_low.carry()).add_high(multiplier, m.word);
        Limbs { low: low.add_low(multiplier, m.high), high: multiplier.mul_high(m.high) }
    }

    /// A word below n that is congruent to ±a/R, so it shares the same factors with n.
    ///
    /// Taking away the multiple of n that has a's low limb leaves the difference of their high
    /// parts, of which one is below 2^16 and the other below n.
    #[inline(always)]
    fn to_word(&self, a: Limbs<C, N>) -> Integers<C, N> {
        let multiplier = a.low.mul_low(a.low.splat(0) - self.n.negated_inverse);
        let multiple = multiplier.mul(self.n.high).add_high(multiplier, self.n.word);
        multiple.max(a.top()) - multiple.min(a.top())
    }
}

impl<C: IfmaVectors, const N: usize> Ring for TwoLimbs<'_, C, N> {
    const LANES: usize = N * C::LANES;
    type Residue = Limbs<C, N>;

    #[inline(always)]
    fn moduli(&self) -> &Words {
        self.words
    }

    #[inline(always)]
    fn residue(&self, values: &Words) -> Self::Residue {
        let values = Integers::load(self.cpu, values);
        let (low, high) =
            (values & values.splat(LIMB_MAX), values >> values.splat(LIMB_BITS.into()));
        self.mul(Limbs { low, high }, self.fold)
    }

    #[inline(always)]
    fn add(&self, a: Self::Residue, b: Self::Residue) -> Self::Residue {
        Limbs { low: a.low + b.low, high: a.high + b.high }
    }

    #[inline(always)]
    fn sub(&self, a: Self::Residue, b: Self::Residue) -> Self::Residue {
        self.add(self.headroom, Limbs { low: a.low - b.low, high: a.high - b.high })
    }

    #[inline(always)]
    fn mul(&self, a: Self::Residue, b: Self::Residue) -> Self::Residue {
        inline_in_release!(self.cpu, self.product(a, b, self.zero()))
    }

    #[inline(always)]
    fn square(&self, a: Self::Residue) -> Self::Residue {
        inline_in_release!(self.cpu, self.own_product(a, self.zero()))
    }

    #[inline(always)]
    fn mul_sub(&self, a: Self::Residue, b: Self::Residue, c: Self::Residue) -> Self::Residue {
        inline_in_release!(self.cpu, self.product(a, b, self.negated(c)))
    }

    #[inline(always)]
    fn square_sub(&self, a: Self::Residue, c: Self::Residue) -> Self::Residue {
        inline_in_release!(self.cpu, self.own_product(a, self.negated(c)))
    }

    #[inline(always)]
    fn select(&self, words: &Words, bit: u32, a: Self::Residue, b: Self::Residue) -> Self::Residue {
        let is_set = Integers::load_bit(self.cpu, words, bit);
        Limbs { low: is_set.choose(a.low, b.low), high: is_set.choose(a.high, b.high) }
    }

    #[inline(always)]
    fn zeros(&self, a: Self::Residue) -> LaneMask {
        inline_in_release!(self.cpu, self.to_word(a).trailing_mask().signs())
    }

    #[inline(always)]
    fn gcds(&self, a: Self::Residue) -> Words {
        outline!(self.cpu, self.to_word(a).gcd(self.n.word).to_words())
    }

    #[inline(always)]
    fn lanes_with_bit(&self, words: &Words, bit: u32) -> LaneMask {
        Integers::<C, N>::load_bit(self.cpu, words, bit).signs()
    }
}
