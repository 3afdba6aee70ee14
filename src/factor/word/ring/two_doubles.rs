//! Signed integers in two doubles each, for any modulus, at 24 instructions a product.
//!
//! A value is `high + low`, where 2^19 divides `high`. It is reduced modulo m, which is n shifted
//! left, if need be, until it is at least 2^46. A reduced value is at most m in size, and its `low`
//! at most 2^19. So an argument is at most 2m, and its `low` at most 2^20.
//!
//! A double holds a multiple of 2^k that is below 2^(53 + k) in size. The comments in `product`
//! show by this rule that each step is exact.

use std::ops::{Add, Sub};

use super::doubles::{Doubles, rounder};
use super::integers::Integers;
use super::{LaneMask, Ring, Words};
use crate::factor::cpu::{Vectors, inline_in_release, outline};
use crate::factor::word::arith::{gcd, set_bits};

const LOW_BITS: u32 = 19;
const LEAST_BITS: u32 = 47;

/// The first quotient of a product is a multiple of 2 to this power.
const COARSE_BITS: u32 = 26;

#[derive(Clone, Copy)]
pub struct Pair<C: Vectors, const N: usize> {
    high: Doubles<C, N>,
    low: Doubles<C, N>,
}

impl<C: Vectors, const N: usize> Pair<C, N> {
    /// Puts the lowest `bits` of each word, at least 12, in `low`.
    #[inline(always)]
    fn split(cpu: C, words: &Words, bits: u32) -> Self {
        let words = Integers::load(cpu, words);
        let high = Doubles::new(words >> words.splat(bits.into()));
        let low = Doubles::new(words & words.splat((1 << bits) - 1));
        Self { high: high * high.splat((1u64 << bits) as f64), low }
    }

    #[inline(always)]
    fn rounded(self) -> Doubles<C, N> {
        self.high + self.low
    }

    #[inline(always)]
    fn sub_multiple(self, times: Doubles<C, N>, other: Self) -> Self {
        Self {
            high: self.high.sub_product(times, other.high),
            low: self.low.sub_product(times, other.low),
        }
    }

    #[inline(always)]
    fn choose(condition: Integers<C, N>, a: Self, b: Self) -> Self {
        Self {
            high: Doubles::choose(condition, a.high, b.high),
            low: Doubles::choose(condition, a.low, b.low),
        }
    }
}

impl<C: Vectors, const N: usize> Add for Pair<C, N> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { high: self.high + other.high, low: self.low + other.low }
    }
}

impl<C: Vectors, const N: usize> Sub for Pair<C, N> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { high: self.high - other.high, low: self.low - other.low }
    }
}

pub struct TwoDoubles<'a, C: Vectors, const N: usize> {
    cpu: C,
    words: &'a Words,
    n: Pair<C, N>,
    n_reciprocal: Doubles<C, N>,
    /// m split at 2^12, for the first quotient.
    coarse: Pair<C, N>,
    /// m split at 2^26, for the second.
    fine: Pair<C, N>,
    reciprocal: Doubles<C, N>,
}

impl<'a, C: Vectors, const N: usize> TwoDoubles<'a, C, N> {
    #[inline(always)]
    pub fn new(cpu: C, words: &'a Words) -> Self {
        let m = Self::words(|lane| {
            words[lane] << words[lane].leading_zeros().saturating_sub(64 - LEAST_BITS)
        });
        let n = Pair::split(cpu, words, LOW_BITS);
        let coarse = Pair::split(cpu, &m, 2 * LOW_BITS - COARSE_BITS);
        let fine = Pair::split(cpu, &m, COARSE_BITS);
        let one = n.low.splat(1.0);
        Self {
            cpu,
            words,
            n,
            n_reciprocal: one / n.rounded(),
            coarse,
            fine,
            reciprocal: one / fine.rounded(),
        }
    }

    /// `a * b - c`, or `a * a - c` if there is no `b`. The columns `top`, `middle` and `bottom`
    /// always add up to the terms so far, less a multiple of m.
    #[inline(always)]
    fn product(&self, a: Pair<C, N>, b: Option<Pair<C, N>>, c: Option<Pair<C, N>>) -> Pair<C, N> {
        let (is_square, b) = (b.is_none(), b.unwrap_or(a));
        // Both are multiples of 2^38. `middle` is kept negated, and is at most 2^77.
        let top = a.high * b.high;
        let middle = top.sub_product(a.high, b.high);

        // The first quotient, a multiple of 2^26 and at most 1.01 * 2^66, is made 2^26 too small.
        // So `top` becomes 0.49 to 1.51 times 2^26 m, below 2^91, and still a multiple of 2^38.
        // `middle` becomes a multiple of 2^26 below 1.52 * 2^78, and below 2^15 m.
        let coarse_rounder = top.splat(rounder(COARSE_BITS));
        let quotient = coarse_rounder.add_product(top, self.reciprocal)
            - top.splat(rounder(COARSE_BITS) + (1 << COARSE_BITS) as f64);
        let top = top.sub_product(quotient, self.coarse.high);
        let middle = middle.add_product(quotient, self.coarse.low);

        // The cross terms come to less than 2^23 m, so `top` dwarfs them. `bottom` is below 2^41.
        let (top, bottom) = if is_square {
            add_with_error(top, a.high, a.low + a.low)
        } else {
            let (top, first_error) = add_with_error(top, a.high, b.low);
            let (top, second_error) = add_with_error(top, a.low, b.high);
            (top, first_error + second_error)
        };
        let bottom = bottom.add_product(a.low, b.low);

        // The second quotient is below 1.7 * 2^26, which keeps `bottom` below 2^53. What it leaves
        // of `top` is within 2m + 2^53 of `middle`. From m = 2^55 up, that is a multiple of 2^26
        // below 2^79. For a smaller m, it is a multiple of 2^19 below 2^71.
        let estimate = match c {
            Some(c) => top - (middle + c.high),
            None => top - middle,
        };
        let quotient = estimate.rounded_product(self.reciprocal, 0);
        let mut rest = Pair { high: top, low: bottom }.sub_multiple(quotient, self.fine);
        rest.high = rest.high - middle;
        if let Some(c) = c {
            rest = rest - c;
        }

        // The value is now at most 0.51m + 2^42 in size, since the estimate left out `bottom`.
        let low_rounder = top.splat(rounder(LOW_BITS));
        let carry = (rest.low + low_rounder) - low_rounder;
        Pair { high: rest.high + carry, low: rest.low - carry }
    }

    /// Takes Euclid's steps on pairs until one double can hold the remainders.
    ///
    /// After a division by at least 2^36, a remainder is made of n and `a` with coefficients
    /// below 2^30. So its `low`, which is never carried, stays exact.
    #[inline(always)]
    fn euclid(&self, a: Pair<C, N>) -> Words {
        let (one_double, least_divisor) = ((1u64 << 52) as f64, (1u64 << 36) as f64);
        let (mut large, mut small) = (self.n, a);
        let fits = loop {
            let (dividend, divisor) = (large.rounded(), small.rounded());
            let fits = dividend.is_within(one_double);
            let waits = fits.choose(fits, divisor.is_within(least_divisor));
            if waits.signs().count_ones() as usize == Self::LANES {
                break fits;
            }
            let rest = large.sub_multiple(dividend.nearest_quotient(divisor), small);
            (large, small) = (Pair::choose(waits, large, small), Pair::choose(waits, small, rest));
        };

        let zero = a.low.splat(0.0);
        let mut gcds = Doubles::choose(fits, large.rounded(), zero).gcds(Doubles::choose(
            fits,
            small.rounded(),
            zero,
        ));
        // The rare lane with a small remainder of a large number.
        for lane in set_bits((!fits.signs()).into()).take_while(|&lane| lane < Self::LANES) {
            let [high, low] = [a.high.to_bits()[lane], a.low.to_bits()[lane]]
                .map(|bits| f64::from_bits(bits) as i128);
            gcds[lane] = gcd(self.words[lane], (high + low).unsigned_abs() as u64);
        }
        gcds
    }
}

/// `sum + a * b` rounded, and the exact error of that. `sum` is over twice the product in size.
#[inline(always)]
fn add_with_error<C: Vectors, const N: usize>(
    sum: Doubles<C, N>,
    a: Doubles<C, N>,
    b: Doubles<C, N>,
) -> (Doubles<C, N>, Doubles<C, N>) {
    let rounded = sum.add_product(a, b);
    (rounded, (sum - rounded).add_product(a, b))
}

impl<C: Vectors, const N: usize> Ring for TwoDoubles<'_, C, N> {
    const LANES: usize = N * C::LANES;
    type Residue = Pair<C, N>;

    #[inline(always)]
    fn moduli(&self) -> &Words {
        self.words
    }

    #[inline(always)]
    fn residue(&self, values: &Words) -> Self::Residue {
        inline_in_release!(self.cpu, Pair::split(self.cpu, values, LOW_BITS))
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
        inline_in_release!(self.cpu, self.product(a, Some(b), None))
    }

    #[inline(always)]
    fn square(&self, a: Self::Residue) -> Self::Residue {
        inline_in_release!(self.cpu, self.product(a, None, None))
    }

    #[inline(always)]
    fn mul_sub(&self, a: Self::Residue, b: Self::Residue, c: Self::Residue) -> Self::Residue {
        inline_in_release!(self.cpu, self.product(a, Some(b), Some(c)))
    }

    #[inline(always)]
    fn square_sub(&self, a: Self::Residue, c: Self::Residue) -> Self::Residue {
        inline_in_release!(self.cpu, self.product(a, None, Some(c)))
    }

    #[inline(always)]
    fn select(&self, words: &Words, bit: u32, a: Self::Residue, b: Self::Residue) -> Self::Residue {
        Pair::choose(Integers::load_bit(self.cpu, words, bit), a, b)
    }

    /// The quotient by n is below 2^29, so the remainder is exact.
    #[inline(always)]
    fn zeros(&self, a: Self::Residue) -> LaneMask {
        inline_in_release!(self.cpu, {
            let quotient = a.rounded().rounded_product(self.n_reciprocal, 0);
            a.sub_multiple(quotient, self.n).rounded().is_zero().signs()
        })
    }

    #[inline(always)]
    fn gcds(&self, a: Self::Residue) -> Words {
        outline!(self.cpu, self.euclid(a))
    }

    #[inline(always)]
    fn lanes_with_bit(&self, words: &Words, bit: u32) -> LaneMask {
        Integers::<C, N>::load_bit(self.cpu, words, bit).signs()
    }
}
