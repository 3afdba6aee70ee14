//! The portable ring: plain words, with several moduli interleaved.

use std::array;
use std::hint::select_unpredictable;

use super::{LaneMask, Ring, Words};
use crate::factor::word::arith::{gcd, inverse};

/// Arithmetic on x * 2^64 modulo an odd word, as in Montgomery, "Modular multiplication without
/// trial division" (1985). Arguments and results are below the modulus.
#[derive(Clone, Copy)]
pub struct Modulus {
    n: u64,
    inverse: u64,
}

impl Modulus {
    #[inline(always)]
    pub fn new(n: u64) -> Self {
        Self { n, inverse: inverse(n) }
    }

    #[inline(always)]
    fn residue(self, value: u64) -> u64 {
        ((u128::from(value) << 64) % u128::from(self.n)) as u64
    }

    #[inline(always)]
    pub fn add(self, a: u64, b: u64) -> u64 {
        self.sub(a, self.n - b)
    }

    #[inline(always)]
    fn sub(self, a: u64, b: u64) -> u64 {
        let (difference, borrowed) = a.overflowing_sub(b);
        select_unpredictable(borrowed, difference.wrapping_add(self.n), difference)
    }

    /// Takes away the multiple of n that has the product's low word, which leaves the high words.
    #[inline(always)]
    pub fn mul(self, a: u64, b: u64) -> u64 {
        let (low, high) = a.carrying_mul(b, 0);
        let (_, multiple_high) = low.wrapping_mul(self.inverse).carrying_mul(self.n, 0);
        self.sub(high, multiple_high)
    }

    /// `c` is taken away while the multiple is still being computed, so it adds no latency.
    #[inline(always)]
    fn mul_sub(self, a: u64, b: u64, c: u64) -> u64 {
        let (low, high) = a.carrying_mul(b, 0);
        let (_, multiple_high) = low.wrapping_mul(self.inverse).carrying_mul(self.n, 0);
        self.sub(self.sub(high, c), multiple_high)
    }
}

/// `N` moduli, whose independent products overlap in the CPU's pipeline.
pub struct Interleaved<'a, const N: usize> {
    words: &'a Words,
    moduli: [Modulus; N],
}

impl<'a, const N: usize> Interleaved<'a, N> {
    #[inline(always)]
    pub fn new(words: &'a Words) -> Self {
        Self { words, moduli: array::from_fn(|lane| Modulus::new(words[lane])) }
    }
}

impl<const N: usize> Ring for Interleaved<'_, N> {
    const LANES: usize = N;
    type Residue = [u64; N];

    #[inline(always)]
    fn moduli(&self) -> &Words {
        self.words
    }

    #[inline(always)]
    fn residue(&self, values: &Words) -> [u64; N] {
        array::from_fn(|lane| self.moduli[lane].residue(values[lane]))
    }

    #[inline(always)]
    fn add(&self, a: [u64; N], b: [u64; N]) -> [u64; N] {
        array::from_fn(|lane| self.moduli[lane].add(a[lane], b[lane]))
    }

    #[inline(always)]
    fn sub(&self, a: [u64; N], b: [u64; N]) -> [u64; N] {
        array::from_fn(|lane| self.moduli[lane].sub(a[lane], b[lane]))
    }

    #[inline(always)]
    fn mul(&self, a: [u64; N], b: [u64; N]) -> [u64; N] {
        array::from_fn(|lane| self.moduli[lane].mul(a[lane], b[lane]))
    }

    #[inline(always)]
    fn mul_sub(&self, a: [u64; N], b: [u64; N], c: [u64; N]) -> [u64; N] {
        array::from_fn(|lane| self.moduli[lane].mul_sub(a[lane], b[lane], c[lane]))
    }

    #[inline(always)]
    fn select(&self, words: &Words, bit: u32, a: [u64; N], b: [u64; N]) -> [u64; N] {
        array::from_fn(|lane| select_unpredictable(words[lane] >> bit & 1 == 1, a[lane], b[lane]))
    }

    #[inline(always)]
    fn zeros(&self, a: [u64; N]) -> LaneMask {
        (0..N).fold(0, |mask, lane| mask | LaneMask::from(a[lane] == 0) << lane)
    }

    #[inline(always)]
    fn gcds(&self, a: [u64; N]) -> Words {
        Self::words(|lane| gcd(self.moduli[lane].n, a[lane]))
    }

    #[inline(always)]
    fn lanes_with_bit(&self, words: &Words, bit: u32) -> LaneMask {
        (0..N).fold(0, |mask, lane| mask | ((words[lane] >> bit & 1) as LaneMask) << lane)
    }
}
