//! Screening: trial division by multiplicative inverses, a block of 64 primes at a time.
//!
//! How many primes divide a target is unpredictable, so a loop over them would stall on every
//! target. Instead one pass lists the hits of a whole chunk, and the next runs down the list.
//! Likewise a target that is left out is overwritten by the next one, with no branch.

use std::hint::select_unpredictable;

use super::divider::{Divider, Division};
use super::factors::WordFactors;
use super::power::as_power;
use super::primes::{BLOCK_LEN, BLOCKS_32, BLOCKS_64, LEAST_ROUGH};
use super::tuning::{SCREEN_BLOCKS, SCREEN_CHUNK};
use crate::factor::{Kind, Part};

/// Appends an entry for each target, with the small primes divided out.
pub struct Screen<'a> {
    pub targets: &'a [u64],
    /// The blocks to try on a target above 2^32: at least [`SCREEN_BLOCKS`], as on the others.
    pub long_blocks: usize,
    pub filter: Option<Filter<'a>>,
    pub scratch: &'a mut Scratch,
    pub out: &'a mut Vec<WordFactors>,
}

/// Leaves out the targets that would get `limit` or more parts.
pub struct Filter<'a> {
    pub limit: u32,
    /// Gets the index of each of the others.
    pub kept: &'a mut Vec<usize>,
}

impl Division for Screen<'_> {
    type Output = ();

    #[inline(always)]
    fn run(self, divider: impl Divider) {
        let Self { targets, long_blocks, mut filter, scratch, out } = self;
        let limit = filter.as_ref().map_or(u32::MAX, |filter| filter.limit);
        out.reserve(targets.len());
        for (number, chunk) in targets.chunks(SCREEN_CHUNK).enumerate() {
            // The first block has most of the hits, so it spares many targets the others.
            let (start, kept_count) = (out.len(), scratch.try_first_block(divider, chunk, limit));
            let indices = &scratch.indices[..kept_count];
            out.extend(indices.iter().map(|&index| WordFactors::empty(chunk[usize::from(index)])));
            let mut entries = &mut out[start..];
            scratch.divide_by_first_block(entries, limit);
            entries = scratch.keep_fewer_parts(entries, limit);
            scratch.divide_by_later_blocks(divider, entries, long_blocks);
            entries = scratch.keep_fewer_parts(entries, limit);
            scratch.push_rests(entries, long_blocks);

            let kept_count = entries.len();
            out.truncate(start + kept_count);
            if let Some(Filter { kept, .. }) = &mut filter {
                let indices = scratch.indices[..kept_count].iter();
                kept.extend(indices.map(|&index| number * SCREEN_CHUNK + usize::from(index)));
            }
        }
    }
}

/// One prime that divides one entry of a chunk.
#[derive(Clone, Copy, Default)]
struct Hit {
    entry: u16,
    /// The prime's position in [`BLOCKS_64`].
    prime: u16,
}

/// A word has at most this many distinct primes.
const MAX_PRIMES: u32 = 15;

/// Working memory for [`Screen`]. The first three arrays have a slot for each entry of a chunk.
pub struct Scratch {
    /// The target's index in the chunk.
    indices: [u8; SCREEN_CHUNK],
    /// A bit for each prime of the first block that divides it.
    divisors: [u64; SCREEN_CHUNK],
    /// What is left of it.
    rests: [u64; SCREEN_CHUNK],
    /// With room for surplus writes.
    hits: [Hit; SCREEN_CHUNK * (MAX_PRIMES as usize + 1)],
}

const _: () = assert!(SCREEN_CHUNK <= 1 << u8::BITS);

impl Default for Scratch {
    fn default() -> Self {
        Self { indices: [0; _], divisors: [0; _], rests: [0; _], hits: [Hit::default(); _] }
    }
}

impl Scratch {
    /// Keeps the targets that have fewer than `limit` primes so far, and returns their count.
    #[inline(always)]
    fn try_first_block(&mut self, divider: impl Divider, targets: &[u64], limit: u32) -> usize {
        let (block, mut count) = (&BLOCKS_32[0], 0);
        for (index, &target) in targets.iter().enumerate() {
            assert!(target != 0, "0 has no factorization");
            let divisors = match u32::try_from(target) {
                Ok(target) => divider.divisors_32(target, block),
                Err(_) => divider.divisors_64(target, 0),
            };
            (self.indices[count], self.divisors[count]) = (index as u8, divisors);
            count += usize::from(divisors.count_ones() + u32::from(target % 2 == 0) < limit);
        }
        count
    }

    /// Also divides by 2.
    #[inline(always)]
    fn divide_by_first_block(&mut self, entries: &mut [WordFactors], limit: u32) {
        let mut count = 0;
        for (index, entry) in entries.iter_mut().enumerate() {
            let exponent = entry.target().trailing_zeros();
            self.rests[index] = entry.target() >> exponent;
            entry.push(Part { base: 2, exponent, kind: Kind::Prime });
            count = match limit {
                ..=3 => self.note::<2>(count, index, 0, self.divisors[index]),
                _ => self.note::<4>(count, index, 0, self.divisors[index]),
            };
        }
        self.divide_out_hits(entries, count);
    }

    #[inline(always)]
    fn divide_by_later_blocks(
        &mut self,
        divider: impl Divider,
        entries: &mut [WordFactors],
        long_blocks: usize,
    ) {
        let (blocks_32, mut count) = (&BLOCKS_32[..SCREEN_BLOCKS], 0);
        for (index, entry) in entries.iter().enumerate() {
            // Loops of a constant length unroll.
            let target = entry.target();
            if let Ok(target) = u32::try_from(target) {
                for (block, primes) in (1..).zip(&blocks_32[1..]) {
                    count =
                        self.note::<1>(count, index, block, divider.divisors_32(target, primes));
                }
                continue;
            }
            for block in 1..SCREEN_BLOCKS {
                count = self.note::<1>(count, index, block, divider.divisors_64(target, block));
            }
            for block in SCREEN_BLOCKS..long_blocks {
                count = self.note::<1>(count, index, block, divider.divisors_64(target, block));
            }
        }
        self.divide_out_hits(entries, count);
    }

    /// Lists a hit for each bit of `divisors` after the first `count` hits. Returns the new count.
    ///
    /// It writes `AT_ONCE` hits at a time, whether or not there are so many, so it rarely loops.
    #[inline(always)]
    fn note<const AT_ONCE: usize>(
        &mut self,
        count: usize,
        entry: usize,
        block: usize,
        mut divisors: u64,
    ) -> usize {
        let (mut next, new_count) = (count, count + divisors.count_ones() as usize);
        loop {
            for hit in &mut self.hits[next..next + AT_ONCE] {
                let prime = block * BLOCK_LEN + divisors.trailing_zeros() as usize;
                *hit = Hit { entry: entry as u16, prime: prime as u16 };
                divisors &= divisors.wrapping_sub(1);
            }
            if divisors == 0 {
                return new_count;
            }
            next += AT_ONCE;
        }
    }

    /// Moves the entries that may still end with fewer than `limit` parts to the front.
    #[inline(always)]
    fn keep_fewer_parts<'a>(
        &mut self,
        entries: &'a mut [WordFactors],
        limit: u32,
    ) -> &'a mut [WordFactors] {
        if limit > MAX_PRIMES {
            return entries;
        }
        let mut count = 0;
        for index in 0..entries.len() {
            let (entry, rest) = (entries[index], self.rests[index]);
            let parts = entries[index].parts().len() + usize::from(rest > 1);
            (entries[count], self.rests[count], self.indices[count]) =
                (entry, rest, self.indices[index]);
            count += usize::from(parts < limit as usize);
        }
        &mut entries[..count]
    }

    #[inline(always)]
    fn divide_out_hits(&mut self, entries: &mut [WordFactors], hit_count: usize) {
        for hit in &self.hits[..hit_count] {
            let (entry, prime) = (usize::from(hit.entry), usize::from(hit.prime));
            let (block, slot) = (&BLOCKS_64[prime / BLOCK_LEN], prime % BLOCK_LEN);
            let inverse = block.inverses[slot];
            let (mut rest, mut exponent) = (self.rests[entry].wrapping_mul(inverse), 1);
            let divides = |rest: u64| rest.wrapping_mul(inverse) <= block.max_quotients[slot];
            // A square is common enough that a branch on it would often be mispredicted.
            loop {
                exponent += u32::from(divides(rest));
                rest = select_unpredictable(divides(rest), rest.wrapping_mul(inverse), rest);
                if !divides(rest) {
                    break;
                }
            }
            self.rests[entry] = rest;
            let base = block.primes[slot].into();
            entries[entry].push(Part { base, exponent, kind: Kind::Prime });
        }
    }

    #[inline(always)]
    fn push_rests(&self, entries: &mut [WordFactors], long_blocks: usize) {
        let least_untried = u64::from(BLOCKS_32[long_blocks].whole.primes[0]);
        for (entry, &rest) in entries.iter_mut().zip(&self.rests) {
            let is_long = entry.target() > u32::MAX.into();
            let least_composite = if is_long { least_untried } else { LEAST_ROUGH }.pow(2);
            let (base, exponent) = as_power(rest);
            let kind = if base < least_composite { Kind::Prime } else { Kind::Untested };
            entry.push(Part { base, exponent, kind });
        }
    }
}
