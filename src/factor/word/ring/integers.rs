//! Wrapping arithmetic on `N` vectors of words. Interleaving hides each instruction's latency.

use std::ops::{Add, BitAnd, BitXor, Shl, Shr, Sub};

use super::{LaneMask, MAX_LANES, Words};
use crate::factor::cpu::{IfmaVectors, Vectors};

#[derive(Clone, Copy)]
pub struct Integers<C: Vectors, const N: usize> {
    pub cpu: C,
    pub vectors: [C::Vector; N],
}

/// Applies one method of the CPU to each vector of some [`Integers`].
macro_rules! each_vector {
    ($operation:ident($first:expr $(, $other:expr)*)) => {{
        let mut result = $first;
        for i in 0..N {
            result.vectors[i] = result.cpu.$operation(result.vectors[i] $(, $other.vectors[i])*);
        }
        result
    }};
}
pub(super) use each_vector;

macro_rules! operators {
    ($($operator:ident::$name:ident = $operation:ident;)*) => {$(
        impl<C: Vectors, const N: usize> $operator for Integers<C, N> {
            type Output = Self;

            #[inline(always)]
            fn $name(self, other: Self) -> Self {
                each_vector!($operation(self, other))
            }
        }
    )*};
}

operators! {
    Add::add = add;
    Sub::sub = sub;
    BitAnd::bitand = and;
    BitXor::bitxor = xor;
    Shl::shl = shift_left;
    Shr::shr = shift_right;
}

/// Defines methods that [`IfmaVectors`] documents.
macro_rules! ifma_methods {
    ($(fn $name:ident($($argument:ident),*);)*) => {$(
        #[inline(always)]
        pub fn $name(self, $($argument: Self),*) -> Self {
            each_vector!($name(self $(, $argument)*))
        }
    )*};
}

impl<C: Vectors, const N: usize> Integers<C, N> {
    pub const LANES: usize = N * C::LANES;

    #[inline(always)]
    pub fn load(cpu: C, words: &Words) -> Self {
        const { assert!(Self::LANES <= MAX_LANES) };
        let mut vectors = [cpu.splat(0); N];
        for (i, vector) in vectors.iter_mut().enumerate() {
            *vector = cpu.load(&words[i * C::LANES..]);
        }
        Self { cpu, vectors }
    }

    /// Negative in the lanes whose word has the given bit set.
    #[inline(always)]
    pub fn load_bit(cpu: C, words: &Words, bit: u32) -> Self {
        let words = Self::load(cpu, words);
        words << words.splat((63 - bit).into())
    }

    /// The same word in every lane.
    #[inline(always)]
    pub fn splat(self, word: u64) -> Self {
        Self { cpu: self.cpu, vectors: [self.cpu.splat(word); N] }
    }

    #[inline(always)]
    pub fn to_words(self) -> Words {
        let mut words = [0; MAX_LANES];
        for i in 0..N {
            self.cpu.store(self.vectors[i], &mut words[i * C::LANES..]);
        }
        words
    }

    /// The lanes that are negative.
    #[inline(always)]
    pub fn signs(self) -> LaneMask {
        let mut mask = 0;
        for i in 0..N {
            mask |= LaneMask::from(self.cpu.signs(self.vectors[i])) << (i * C::LANES);
        }
        mask
    }

    /// Takes `a` in the lanes that are negative, and `b` in the others.
    #[inline(always)]
    pub fn choose(self, a: Self, b: Self) -> Self {
        each_vector!(choose(self, a, b))
    }
}

impl<C: IfmaVectors, const N: usize> Integers<C, N> {
    ifma_methods! {
        fn add_low(a, b);
        fn add_high(a, b);
        fn carry();
        fn mul(other);
        fn min(other);
        fn max(other);
        fn leading_zeros();
        fn count_ones();
    }

    #[inline(always)]
    pub fn mul_low(self, other: Self) -> Self {
        self.splat(0).add_low(self, other)
    }

    #[inline(always)]
    pub fn mul_high(self, other: Self) -> Self {
        self.splat(0).add_high(self, other)
    }

    /// `self * scale / divisor` in doubles, rounded down, for a `scale` that is a power of two.
    #[inline(always)]
    pub fn scaled_quotient(self, scale: f64, divisor: Self) -> Self {
        let (scale, divisor) = (self.splat(scale.to_bits()), each_vector!(to_double(divisor)));
        let dividend = each_vector!(mul_doubles(each_vector!(to_double(self)), scale));
        each_vector!(floor_quotient(dividend, divisor))
    }

    /// The bits below the lowest one that is set. So it is negative in the lanes that are 0.
    #[inline(always)]
    pub fn trailing_mask(self) -> Self {
        (self - self.splat(1)) & (self ^ self.splat(u64::MAX))
    }

    /// The inverse of odd words modulo 2^52, by Newton's steps from 5 right bits. It is not masked.
    #[inline(always)]
    pub fn limb_inverse(self) -> Self {
        let mut inverse = (self + self + self) ^ self.splat(2);
        let mut error = self.splat(1) - self.mul_low(inverse);
        for _ in 0..4 {
            inverse = inverse.add_low(inverse, error);
            error = error.mul_low(error);
        }
        inverse
    }

    /// The binary gcd with odd words.
    #[inline(always)]
    pub fn gcd(self, mut odd: Self) -> Self {
        // A lane is done once both are equal, and then stays so.
        let mut other = self.trailing_mask().choose(odd, self >> self.trailing_mask().count_ones());
        loop {
            let is_done = (odd - other).trailing_mask();
            if is_done.signs().count_ones() as usize == Self::LANES {
                return odd;
            }
            let least = odd.min(other);
            other = is_done.choose(odd, (odd.max(other) - least) >> is_done.count_ones());
            odd = least;
        }
    }
}
