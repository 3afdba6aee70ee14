//! The portable kernel: plain words, with several moduli interleaved.

use std::array;
use std::hint::select_unpredictable;

use crate::factor::word::arith::{gcd, inverse};
use crate::factor::word::primes::{BLOCK_LEN, BLOCKS_64, SmallBlock};
use crate::factor::word::ring::{LaneMask, Ring, Words};
use crate::factor::word::trial::Divider;

/// Trial division, one prime at a time.
#[derive(Clone, Copy)]
pub struct Portable;

impl Divider for Portable {
    #[inline(always)]
    fn divisors_32(self, n: u32, SmallBlock { halves: block, .. }: &SmallBlock) -> u64 {
        // The compiler can vectorise 16-bit products for any CPU, but not 32-bit ones. Taking away
        // the multiple of the prime that has n's low half leaves 16 bits to test.
        let (low, high) = (n as u16, (n >> 16) as u16);
        let divides = |i: usize| {
            let multiple =
                u32::from(low.wrapping_mul(block.inverses[i])) * u32::from(block.primes[i]);
            let rest = high.abs_diff((multiple >> 16) as u16);
            u8::from(rest.wrapping_mul(block.inverses[i]) <= block.max_quotients[i])
        };
        let flags: [u8; BLOCK_LEN] = array::from_fn(divides);
        // The product gathers the low bits of eight bytes in its top byte.
        let gather =
            |&eight| (u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
        u64::from_le_bytes(array::from_fn(|i| gather(&flags.as_chunks().0[i])))
    }

    #[inline(always)]
    fn divisors_64(self, n: u64, block: usize) -> u64 {
        let block = &BLOCKS_64[block];
        let tests = block.inverses.iter().zip(&block.max_quotients).rev();
        tests.fold(0, |mask, (&inverse, &max)| 2 * mask + u64::from(n.wrapping_mul(inverse) <= max))
    }
}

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
    fn select(mask: LaneMask, if_set: [u64; N], if_clear: [u64; N]) -> [u64; N] {
        array::from_fn(|lane| {
            select_unpredictable(mask >> lane & 1 == 1, if_set[lane], if_clear[lane])
        })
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
