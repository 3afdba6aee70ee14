//! Trial division by multiplicative inverses, a block of 64 primes at a time.
//!
//! It screens every target, and splits composites below 2^32, where a vector of primes outruns
//! every cleverer method.

use std::hint::select_unpredictable;

use super::divider::{Divider, Division};
use super::factors::WordFactors;
use super::power::as_power;
use super::primes::{BLOCK_LEN, BLOCKS_32, BLOCKS_64, least_prime_after};
use super::tuning::{DEEP_SCREEN_BLOCKS, SCREEN_BLOCKS, SCREEN_CHUNK};
use crate::factor::{Kind, Part};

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

/// Working memory for [`Screen`]. Each array has a slot for each target of a chunk that is kept.
pub struct Scratch {
    indices: [u8; SCREEN_CHUNK],
    /// For each block, a bit for each prime that divides the target.
    divisors: [[u64; DEEP_SCREEN_BLOCKS]; SCREEN_CHUNK],
    /// What is left of the target.
    rests: [u64; SCREEN_CHUNK],
    /// No word has 16 odd primes, which leaves room for the surplus writes.
    hits: [Hit; SCREEN_CHUNK * 16 + HITS_AT_ONCE],
}

impl Default for Scratch {
    fn default() -> Self {
        Self { indices: [0; _], divisors: [[0; _]; _], rests: [0; _], hits: [Hit::default(); _] }
    }
}

/// Leaves out the targets that have `limit` or more distinct small primes.
pub struct Filter<'a> {
    pub limit: u32,
    /// Gets the index of each of the others.
    pub kept: &'a mut Vec<usize>,
}

/// Appends an entry for each target, with the small primes divided out.
///
/// How many primes divide a target is unpredictable, so a loop over them would stall on every
/// target. Instead one pass lists the hits of a whole chunk, and the next runs down the list.
pub struct Screen<'a> {
    pub targets: &'a [u64],
    /// Whether to try more primes on targets above 2^32.
    pub deep: bool,
    pub filter: Option<Filter<'a>>,
    pub scratch: &'a mut Scratch,
    pub out: &'a mut Vec<WordFactors>,
}

impl Division for Screen<'_> {
    type Output = ();

    #[inline(always)]
    fn run(self, divider: impl Divider) {
        let Self { targets, deep, mut filter, scratch, out } = self;
        let limit = filter.as_ref().map_or(u32::MAX, |filter| filter.limit);
        out.reserve(targets.len());
        for (number, chunk) in targets.chunks(SCREEN_CHUNK).enumerate() {
            let kept_count = scratch.find_divisors(divider, chunk, deep, limit);
            let indices = scratch.indices[..kept_count].iter().map(|&index| usize::from(index));
            if let Some(filter) = &mut filter {
                filter.kept.extend(indices.clone().map(|index| number * SCREEN_CHUNK + index));
            }
            let start = out.len();
            out.extend(indices.map(|index| WordFactors::empty(chunk[index])));
            let entries = &mut out[start..];
            let hit_count = scratch.list_hits(entries, deep);
            scratch.divide_out_twos(entries);
            scratch.divide_out_hits(entries, hit_count);
            scratch.push_rests(entries, deep);
        }
    }
}

impl Scratch {
    /// Returns how many targets have fewer than `limit` small primes. Each of the others is
    /// overwritten by the next, since a branch would be unpredictable.
    #[inline(always)]
    fn find_divisors(
        &mut self,
        divider: impl Divider,
        targets: &[u64],
        deep: bool,
        limit: u32,
    ) -> usize {
        let blocks_32 = &BLOCKS_32[..SCREEN_BLOCKS];
        let mut kept_count = 0;
        for (index, &target) in targets.iter().enumerate() {
            assert!(target != 0, "0 has no factorization");
            let divisors = &mut self.divisors[kept_count];
            // Loops of a constant length unroll.
            if let Ok(target) = u32::try_from(target) {
                for (divisors, block) in divisors.iter_mut().zip(blocks_32) {
                    *divisors = divider.divisors_32(target, block);
                }
            } else {
                for (block, divisors) in divisors[..SCREEN_BLOCKS].iter_mut().enumerate() {
                    *divisors = divider.divisors_64(target, block);
                }
                if deep {
                    for (block, divisors) in (SCREEN_BLOCKS..).zip(&mut divisors[SCREEN_BLOCKS..]) {
                        *divisors = divider.divisors_64(target, block);
                    }
                }
            }
            let odd_primes: u32 =
                divisors[..SCREEN_BLOCKS].iter().map(|bits| bits.count_ones()).sum();
            self.indices[kept_count] = index as u8;
            kept_count += usize::from(odd_primes + u32::from(target.is_multiple_of(2)) < limit);
        }
        kept_count
    }

    #[inline(always)]
    fn list_hits(&mut self, entries: &[WordFactors], deep: bool) -> usize {
        let mut count = 0;
        for (index, entry) in entries.iter().enumerate() {
            for block in 0..SCREEN_BLOCKS {
                count = self.note(count, index, block);
            }
            if deep && entry.target() > u32::MAX.into() {
                for block in SCREEN_BLOCKS..DEEP_SCREEN_BLOCKS {
                    count = self.note(count, index, block);
                }
            }
        }
        count
    }

    /// Lists a hit for each divisor in a block, after the first `count` hits. Returns the new count.
    #[inline(always)]
    fn note(&mut self, count: usize, target: usize, block: usize) -> usize {
        let mut divisors = self.divisors[target][block];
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
