//! Arithmetic on `N` interleaved vectors of doubles, which hold integers.
//!
//! A fused product is rounded only once, so it is exact whenever a double can hold its result.

use std::ops::{Add, Div, Mul, Sub};

use super::Words;
use super::integers::{Integers, each_vector};
use crate::factor::cpu::Vectors;

/// A double from here to twice this has a word of up to 52 bits as its mantissa.
const TWO_TO_52: f64 = (1u64 << 52) as f64;

#[derive(Clone, Copy)]
pub struct Doubles<C: Vectors, const N: usize>(Integers<C, N>);

macro_rules! operators {
    ($($operator:ident::$name:ident = $operation:ident;)*) => {$(
        impl<C: Vectors, const N: usize> $operator for Doubles<C, N> {
            type Output = Self;

            #[inline(always)]
            fn $name(self, other: Self) -> Self {
                Self(each_vector!($operation(self.0, other.0)))
            }
        }
    )*};
}

operators! {
    Add::add = add_doubles;
    Sub::sub = sub_doubles;
    Mul::mul = mul_doubles;
    Div::div = div_doubles;
}

/// A sum of this and a number of at most 2^(51 + `bits`) in size is rounded to a multiple of
/// 2^`bits`. Taking it away again is exact.
pub const fn rounder(bits: u32) -> f64 {
    (3u128 << (51 + bits)) as f64
}

impl<C: Vectors, const N: usize> Doubles<C, N> {
    /// Converts words below 2^52.
    #[inline(always)]
    pub fn new(words: Integers<C, N>) -> Self {
        let offset = words.splat(TWO_TO_52.to_bits());
        Self(words ^ offset) - Self(offset)
    }

    /// The sizes of integers below 2^52.
    #[inline(always)]
    pub fn to_sizes(self) -> Words {
        let (size, offset) = (Self(self.0 & self.0.splat(u64::MAX >> 1)), self.splat(TWO_TO_52));
        ((size + offset).0 ^ offset.0).to_words()
    }

    #[inline(always)]
    pub fn to_bits(self) -> Words {
        self.0.to_words()
    }

    /// The same value in every lane.
    #[inline(always)]
    pub fn splat(self, value: f64) -> Self {
        Self(self.0.splat(value.to_bits()))
    }

    #[inline(always)]
    pub fn add_product(self, a: Self, b: Self) -> Self {
        Self(each_vector!(add_product(self.0, a.0, b.0)))
    }

    #[inline(always)]
    pub fn sub_product(self, a: Self, b: Self) -> Self {
        Self(each_vector!(sub_product(self.0, a.0, b.0)))
    }

    /// The multiple of 2^`bits` nearest to `self * factor`. See [`rounder`] for the limit.
    #[inline(always)]
    pub fn rounded_product(self, factor: Self, bits: u32) -> Self {
        let rounder = self.splat(rounder(bits));
        rounder.add_product(self, factor) - rounder
    }

    /// The integer nearest to `self / divisor`, once that is rounded to a double.
    #[inline(always)]
    pub fn nearest_quotient(self, divisor: Self) -> Self {
        Self(each_vector!(round((self / divisor).0)))
    }

    /// Negative in the lanes that are less than `bound` in size.
    #[inline(always)]
    pub fn is_within(self, bound: f64) -> Integers<C, N> {
        self.splat(-bound * bound).add_product(self, self).0
    }

    /// Negative in the lanes that are 0.
    #[inline(always)]
    pub fn is_zero(self) -> Integers<C, N> {
        self.is_within(0.5)
    }

    /// Takes `a` in the lanes where `condition` is negative, and `b` in the others.
    #[inline(always)]
    pub fn choose(condition: Integers<C, N>, a: Self, b: Self) -> Self {
        Self(condition.choose(a.0, b.0))
    }

    /// The gcds of integers below 2^52 in size, by Euclid's algorithm with the nearest quotient.
    /// A remainder is at most half of the divisor, plus less than 1/2 for the rounding.
    #[inline(always)]
    pub fn gcds(self, other: Self) -> Words {
        let (mut large, mut small) = (self, other);
        loop {
            let is_done = small.is_zero();
            if is_done.signs().count_ones() as usize == Integers::<C, N>::LANES {
                return large.to_sizes();
            }
            let rest = large.sub_product(large.nearest_quotient(small), small);
            (large, small) =
                (Self::choose(is_done, large, small), Self::choose(is_done, small, rest));
        }
    }
}
