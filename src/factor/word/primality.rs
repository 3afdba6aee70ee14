//! The Baillie-PSW test, which is exact for words. It costs three products a bit.
//!
//! A strong test to base 2 is followed by an "almost extra strong" Lucas test: that of Grantham,
//! "Frobenius pseudoprimes" (2001), less the condition on the U sequence. No base-2 pseudoprime in
//! Feitsma and Galway's complete list below 2^64 passes the latter with Baillie's parameters, Q = 1
//! and the least P from 3 up for which P^2 - 4 has the Jacobi symbol -1.
//!
//! Both tests take rough moduli that are not squares, and return the lanes that pass.

use super::arith::is_jacobi_negative;
use super::divider::Divider;
use super::divider::portable::Portable;
use super::power::as_power;
use super::primes::{BLOCKS_64, LEAST_ROUGH};
use super::pseudoprimes::is_proven_by_base_two;
use super::ring::scalar::Interleaved;
use super::ring::{Algorithm, LaneMask, MAX_LANES, Ring, Words};
use super::short_test;
use super::tuning::SCREEN_BLOCKS;

/// Whether `n` is prime. The answer is proven.
pub fn is_prime_u64(n: u64) -> bool {
    if n < 2 || n.is_multiple_of(2) {
        return n == 2;
    }
    for (index, block) in BLOCKS_64[..SCREEN_BLOCKS].iter().enumerate() {
        let divisors = Portable.divisors_64(n, index);
        if divisors != 0 {
            return n == u64::from(block.primes[divisors.trailing_zeros() as usize]);
        }
    }
    n < LEAST_ROUGH.pow(2) || as_power(n) == (n, 1) && is_lone_prime(n)
}

/// Tests one rough number that is not a square, with the least latency.
pub fn is_lone_prime(n: u64) -> bool {
    let passes = match u32::try_from(n) {
        Ok(short) => short_test::passes_base_two(short),
        Err(_) => passes_alone(n, BaseTwoTest),
    };
    passes && (is_proven_by_base_two(n) || passes_alone(n, LucasTest))
}

fn passes_alone(n: u64, test: impl Algorithm<Output = LaneMask>) -> bool {
    test.run(&Interleaved::<1>::new(&[n; MAX_LANES])) != 0
}

/// With n - 1 = d * 2^s and d odd, passes if 2^d = 1, or 2^(d * 2^r) = -1 for some r < s.
#[derive(Clone, Copy)]
pub struct BaseTwoTest;

impl Algorithm for BaseTwoTest {
    type Output = LaneMask;

    #[inline(always)]
    fn run<R: Ring>(self, ring: &R) -> LaneMask {
        let exponents = Exponents::new::<R>(R::words(|lane| ring.moduli()[lane] / 2));
        let one = ring.residue(&[1; MAX_LANES]);
        // A shift raises 2 to the first four bits, and the result is below every modulus.
        let bits_left = (exponents.bits - 4).max(exponents.tail_bits);
        let mut power = ring.residue(&R::words(|lane| 1 << (exponents.words[lane] >> bits_left)));
        let mut passed = 0;
        for bit in (0..bits_left).rev() {
            let square = ring.square(power);
            power = ring.select(&exponents.words, bit, ring.add(square, square), square);
            if bit < exponents.tail_bits {
                let (at_odd_part, in_tail) = exponents.progress(ring, bit);
                passed |= at_odd_part & ring.zeros(ring.sub(power, one));
                passed |= in_tail & ring.zeros(ring.add(power, one));
            }
        }
        passed
    }
}

/// With n + 1 = d * 2^s and d odd, passes if V(d) = ±2, or V(d * 2^r) = 0 for some r < s - 1.
#[derive(Clone, Copy)]
pub struct LucasTest;

impl Algorithm for LucasTest {
    type Output = LaneMask;

    #[inline(always)]
    fn run<R: Ring>(self, ring: &R) -> LaneMask {
        let exponents = Exponents::new::<R>(R::words(|lane| ring.moduli()[lane] / 2 + 1));
        let two = ring.residue(&[2; MAX_LANES]);
        let p = ring.residue(&R::words(|lane| lucas_parameter(ring.moduli()[lane])));
        // V(k) and V(k + 1), where k is the bits of the exponent that have been read, named by the
        // parity of their index. The next even one is the square of the odd one if the bit changes.
        let changes = R::words(|lane| exponents.words[lane] ^ exponents.words[lane] >> 1);
        let (mut even, mut odd) = (two, p);
        let mut passed = 0;
        for bit in (0..exponents.bits).rev() {
            let half = ring.select(&changes, bit, odd, even);
            (even, odd) = (ring.square_sub(half, two), ring.mul_sub(even, odd, p));
            if bit < exponents.tail_bits {
                let v = ring.select(&exponents.words, bit, odd, even);
                let (at_odd_part, in_tail) = exponents.progress(ring, bit);
                let is_two = ring.zeros(ring.sub(v, two)) | ring.zeros(ring.add(v, two));
                passed |= at_odd_part & is_two;
                if bit > 0 {
                    passed |= in_tail & ring.zeros(v);
                }
            }
        }
        passed
    }
}

/// An exponent for each lane, read from the top bit down. Its *tail* is its lowest set bit and the
/// zeros below: there the bits read so far are its odd part times a power of two.
struct Exponents {
    words: Words,
    tails: Words,
    /// The length of the longest exponent.
    bits: u32,
    /// The length of the longest tail.
    tail_bits: u32,
}

impl Exponents {
    #[inline(always)]
    fn new<R: Ring>(words: Words) -> Self {
        let tails = R::words(|lane| words[lane] ^ (words[lane] - 1));
        let longest = |all: &Words| all[..R::LANES].iter().fold(0, |a, b| a | b).ilog2() + 1;
        Self { bits: longest(&words), tail_bits: longest(&tails), words, tails }
    }

    /// The lanes whose tail starts at `bit`, and those whose tail includes it.
    #[inline(always)]
    fn progress(&self, ring: &impl Ring, bit: u32) -> (LaneMask, LaneMask) {
        let in_tail = ring.lanes_with_bit(&self.tails, bit);
        (in_tail & ring.lanes_with_bit(&self.words, bit), in_tail)
    }
}

/// Up to this P, the Jacobi symbol of P^2 - 4 depends only on n modulo [`PARAMETER_PERIOD`].
const LAST_TABULATED: u64 = 10;
const PARAMETER_PERIOD: u64 = 8 * 3 * 5 * 7 * 11;

/// Baillie's P for each odd residue, or 0 for the one in 32 that needs a larger P.
static PARAMETERS: [u8; PARAMETER_PERIOD as usize / 2] = {
    let mut table = [0; _];
    let mut index = 0;
    while index < table.len() {
        let mut p = 3;
        while p <= LAST_TABULATED && !is_jacobi_negative(p * p - 4, 2 * index as u64 + 1) {
            p += 1;
        }
        table[index] = if p <= LAST_TABULATED { p as u8 } else { 0 };
        index += 1;
    }
    table
};

#[inline(always)]
fn lucas_parameter(n: u64) -> u64 {
    match PARAMETERS[(n % PARAMETER_PERIOD / 2) as usize] {
        0 => search_lucas_parameter(n),
        p => p.into(),
    }
}

#[cold]
fn search_lucas_parameter(n: u64) -> u64 {
    let mut p = LAST_TABULATED + 1;
    while !is_jacobi_negative(p * p - 4, n) {
        p += 1;
    }
    p
}
