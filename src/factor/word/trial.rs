//! Trial division by multiplicative inverses, a block of 64 primes at a time.
//!
//! It screens every target, and splits composites below 2^32, where a vector of primes outruns
//! every cleverer method.

use std::hint::select_unpredictable;

use super::factors::WordFactors;
use super::power::as_power;
use super::primes::{BLOCK_LEN, BLOCKS_32, BLOCKS_64, SmallBlock, least_prime_after};
use super::tuning::{DEEP_SCREEN_BLOCKS, SCREEN_BLOCKS, SCREEN_CHUNK};
use crate::factor::{Kind, Part};

/// Tests a number for a block of primes. Bit `i` of a result is set if prime `i` divides it.
pub trait Divider: Copy {
    fn divisors_32(self, n: u32, block: &SmallBlock) -> u64;
    /// `block` is an index into [`BLOCKS_64`].
    fn divisors_64(self, n: u64, block: usize) -> u64;
}

/// Work that is written once for every [`Divider`]. See [`Kernel::divide`](super::Kernel::divide).
pub trait Division {
    type Output;
    fn run(self, divider: impl Divider) -> Self::Output;
}

/// Finds the least prime of a rough composite.
pub struct LeastPrime(pub u32);

impl Division for LeastPrime {
    type Output = u64;

    #[inline(always)]
    fn run(self, divider: impl Divider) -> u64 {
        for block in &BLOCKS_32[SCREEN_BLOCKS..] {
            let divisors = divider.divisors_32(self.0, block);
            if divisors != 0 {
                return block.whole.primes[divisors.trailing_zeros() as usize].into();
            }
        }
        unreachable!("a composite below 2^32 has a prime below 2^16")
    }
}

/// Counts the distinct small primes of each target, at a fraction of the cost of dividing them out.
pub struct CountPrimes<'a>(pub &'a [u64]);

impl Division for CountPrimes<'_> {
    type Output = Vec<u32>;

    #[inline(always)]
    fn run(self, divider: impl Divider) -> Vec<u32> {
        let (blocks_32, mut counts) = (&BLOCKS_32[..SCREEN_BLOCKS], vec![0; self.0.len()]);
        for (count, &target) in counts.iter_mut().zip(self.0) {
            *count = target.is_multiple_of(2).into();
            for (block, primes) in blocks_32.iter().enumerate() {
                let divisors = match u32::try_from(target) {
                    Ok(target) => divider.divisors_32(target, primes),
                    Err(_) => divider.divisors_64(target, block),
                };
                *count += divisors.count_ones();
            }
        }
        counts
    }
}

/// One prime that divides one target of a chunk.
#[derive(Clone, Copy, Default)]
struct Hit {
    target: u16,
    /// The prime's position in [`BLOCKS_64`].
    prime: u16,
}

/// The first block's hits are written this many at a time, whether or not there are so many. A later
/// block rarely has more than one.
const HITS_AT_ONCE: usize = 4;

/// Working memory for [`Screen`].
pub struct Scratch {
    /// What is left of each target.
    rests: [u64; SCREEN_CHUNK],
    /// No word has 16 odd primes, which leaves room for the surplus writes.
    hits: [Hit; SCREEN_CHUNK * 16 + HITS_AT_ONCE],
}

impl Default for Scratch {
    fn default() -> Self {
        Self { rests: [0; _], hits: [Hit::default(); _] }
    }
}

/// Appends an entry for each target, with the small primes divided out.
///
/// How many primes divide a target is unpredictable, so a loop over them would stall on every
/// target. Instead one pass lists the hits of a whole chunk, and the next runs down the list.
pub struct Screen<'a> {
    pub targets: &'a [u64],
    /// Whether to try more primes on targets above 2^32.
    pub deep: bool,
    pub scratch: &'a mut Scratch,
    pub out: &'a mut Vec<WordFactors>,
}

impl Division for Screen<'_> {
    type Output = ();

    #[inline(always)]
    fn run(self, divider: impl Divider) {
        let Self { targets, deep, scratch, out } = self;
        out.reserve(targets.len());
        for chunk in targets.chunks(SCREEN_CHUNK) {
            let start = out.len();
            out.extend(chunk.iter().map(|&target| WordFactors::empty(target)));
            let entries = &mut out[start..];
            let hit_count = scratch.list_hits(divider, chunk, deep);
            scratch.divide_out_twos(entries);
            scratch.divide_out_hits(entries, hit_count);
            scratch.push_rests(entries, deep);
        }
    }
}

impl Scratch {
    #[inline(always)]
    fn list_hits(&mut self, divider: impl Divider, targets: &[u64], deep: bool) -> usize {
        let blocks_32 = &BLOCKS_32[..SCREEN_BLOCKS];
        let mut count = 0;
        for (index, &target) in targets.iter().enumerate() {
            assert!(target != 0, "0 has no factorization");
            if let Ok(target) = u32::try_from(target) {
                for (block, primes) in blocks_32.iter().enumerate() {
                    count = self.note(count, index, block, divider.divisors_32(target, primes));
                }
            } else {
                // Loops of a constant length unroll.
                for block in 0..SCREEN_BLOCKS {
                    count = self.note(count, index, block, divider.divisors_64(target, block));
                }
                if deep {
                    for block in SCREEN_BLOCKS..DEEP_SCREEN_BLOCKS {
                        count = self.note(count, index, block, divider.divisors_64(target, block));
                    }
                }
            }
        }
        count
    }

    /// Lists a hit for each bit of `divisors` after the first `count` hits. Returns the new count.
    #[inline(always)]
    fn note(&mut self, count: usize, target: usize, block: usize, mut divisors: u64) -> usize {
        let new_count = count + divisors.count_ones() as usize;
        let (mut next, at_once) = (count, if block == 0 { HITS_AT_ONCE } else { 1 });
        loop {
            for hit in &mut self.hits[next..next + at_once] {
                let prime = block * BLOCK_LEN + divisors.trailing_zeros() as usize;
                *hit = Hit { target: target as u16, prime: prime as u16 };
                divisors &= divisors.wrapping_sub(1);
            }
            if divisors == 0 {
                return new_count;
            }
            next += at_once;
        }
    }

    #[inline(always)]
    fn divide_out_twos(&mut self, entries: &mut [WordFactors]) {
        for (entry, rest) in entries.iter_mut().zip(&mut self.rests) {
            let exponent = entry.target().trailing_zeros();
            *rest = entry.target() >> exponent;
            entry.push(Part { base: 2, exponent, kind: Kind::Prime });
        }
    }

    #[inline(always)]
    fn divide_out_hits(&mut self, entries: &mut [WordFactors], hit_count: usize) {
        for hit in &self.hits[..hit_count] {
            let (target, prime) = (usize::from(hit.target), usize::from(hit.prime));
            let (block, slot) = (&BLOCKS_64[prime / BLOCK_LEN], prime % BLOCK_LEN);
            let inverse = block.inverses[slot];
            let (mut rest, mut exponent) = (self.rests[target].wrapping_mul(inverse), 1);
            let divides = |rest: u64| rest.wrapping_mul(inverse) <= block.max_quotients[slot];
            // A square is common enough that a branch on it would often be mispredicted.
            loop {
                exponent += u32::from(divides(rest));
                rest = select_unpredictable(divides(rest), rest.wrapping_mul(inverse), rest);
                if !divides(rest) {
                    break;
                }
            }
            self.rests[target] = rest;
            let base = block.primes[slot].into();
            entries[target].push(Part { base, exponent, kind: Kind::Prime });
        }
    }

    #[inline(always)]
    fn push_rests(&self, entries: &mut [WordFactors], deep: bool) {
        for (entry, &rest) in entries.iter_mut().zip(&self.rests) {
            let least_composite = if deep && entry.target() > u32::MAX.into() {
                const { least_prime_after(DEEP_SCREEN_BLOCKS).pow(2) }
            } else {
                const { least_prime_after(SCREEN_BLOCKS).pow(2) }
            };
            let (base, exponent) = as_power(rest);
            let kind = if base < least_composite { Kind::Prime } else { Kind::Untested };
            entry.push(Part { base, exponent, kind });
        }
    }
}
