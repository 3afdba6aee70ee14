//! Arithmetic on integers held in doubles, at six instructions a product.
//!
//! Values are signed, and a reduced one is less than n in size. So an argument is below 4n, and the
//! quotient of a product by n is below 16n, or 2^50. Its estimate has two relative errors of 2^-53,
//! which come to at most 1/4, and is then rounded. The remainder is thus at most 3n / 4 in size.
//! A fused product is exact if its result fits 53 bits, as that remainder and its parts do.

use std::array;

use super::Avx2;
use super::doubles::{Doubles, LANES};
use crate::factor::word::ring::{LaneMask, Ring, Words};

pub const MODULUS_BITS: u32 = 46;

/// Added to a number below 2^51 in size, it leaves no bits for a fraction.
const ROUNDER: f64 = (3u64 << 51) as f64;

pub struct Floating<'a> {
    cpu: Avx2,
    words: &'a Words,
    n: Doubles,
    reciprocal: Doubles,
}

impl<'a> Floating<'a> {
    #[inline(always)]
    pub fn new(cpu: Avx2, words: &'a Words) -> Self {
        debug_assert!(words[..LANES].iter().all(|n| n >> MODULUS_BITS == 0));
        let n = Doubles::from_words(cpu, words);
        Self { cpu, words, n, reciprocal: Doubles::splat(cpu, 1.0) / n }
    }

    /// Takes away the nearest multiple of n, or one next to it.
    #[inline(always)]
    fn reduce(&self, a: Doubles) -> Doubles {
        let rounder = Doubles::splat(self.cpu, ROUNDER);
        a.sub_product(a.mul_add(self.reciprocal, rounder) - rounder, self.n)
    }
}

impl Ring for Floating<'_> {
    const LANES: usize = LANES;
    type Residue = Doubles;

    #[inline(always)]
    fn moduli(&self) -> &Words {
        self.words
    }

    #[inline(always)]
    fn residue(&self, values: &Words) -> Doubles {
        Doubles::from_words(self.cpu, values)
    }

    #[inline(always)]
    fn add(&self, a: Doubles, b: Doubles) -> Doubles {
        a + b
    }

    #[inline(always)]
    fn sub(&self, a: Doubles, b: Doubles) -> Doubles {
        a - b
    }

    #[inline(always)]
    fn mul(&self, a: Doubles, b: Doubles) -> Doubles {
        let rounded = a * b;
        let excess = rounded.sub_product(a, b);
        self.reduce(rounded) - excess
    }

    #[inline(always)]
    fn select(mask: LaneMask, if_set: Doubles, if_clear: Doubles) -> Doubles {
        if_set.with_signs(mask).choose(if_set, if_clear)
    }

    #[inline(always)]
    fn zeros(&self, a: Doubles) -> LaneMask {
        self.reduce(a).is_zero().signs()
    }

    /// Euclid's algorithm with the nearest quotient, so that each step at least about halves.
    #[inline(always)]
    fn gcds(&self, a: Doubles) -> Words {
        let (mut large, mut small) = (self.n, a);
        loop {
            let is_done = small.is_zero();
            if is_done.signs().count_ones() as usize == LANES {
                let gcds = large.to_array();
                return Self::words(|lane| gcds[lane].abs() as u64);
            }
            let rest = large.sub_product((large / small).round(), small);
            (large, small) = (is_done.choose(large, small), is_done.choose(small, rest));
        }
    }

    #[inline(always)]
    fn lanes_with_bit(&self, words: &Words, bit: u32) -> LaneMask {
        Doubles::from_bits(self.cpu, array::from_fn(|lane| words[lane] << (63 - bit))).signs()
    }
}
