//! One block of cells: adds the medium primes' logarithms, and finds the cells that stand out.
//!
//! No branch here depends on a root, and no index needs a check: there are 2^16 cells, and indices
//! have 16 bits.

use super::base::{Base, SEGMENT};
use super::family::Family;
use super::parameters::{BLOCK, LANES};
use super::roots::{Lane, Table};
use super::vectors::{Vectors, for_each_bit};

#[repr(align(64))]
pub struct Cells(pub [u8; 1 << 16]);

pub struct Block {
    /// Which of the polynomial's blocks this is.
    pub index: usize,
    pub cells: Box<Cells>,
    /// The offsets in this block at which each medium prime first divides a value.
    first: Vec<u16>,
    second: Vec<u16>,
    /// The medium primes' logarithms, but 0 for those of A.
    pub logs: Vec<u8>,
}

impl Block {
    pub fn new(base: &Base) -> Self {
        let medium = base.medium.primes.len();
        let cells = Box::new(Cells([0; 1 << 16]));
        Self {
            index: 0,
            cells,
            first: vec![0; medium],
            second: vec![0; medium],
            logs: vec![0; medium],
        }
    }

    pub fn start_family(&mut self, base: &Base, family: &Family) {
        self.logs.copy_from_slice(&base.logs[..self.first.len()]);
        family.indices.iter().for_each(|&index| self.logs[index] = 0);
    }

    /// Moves to the polynomial's first block, or on to its next, and resets the cells.
    #[inline(always)]
    pub fn move_to(&mut self, index: usize, base: &Base, roots: &Table<u16>) {
        self.index = index;
        for (offsets, roots) in [(&mut self.first, &roots.first), (&mut self.second, &roots.second)]
        {
            if index == 0 {
                offsets.copy_from_slice(roots);
                continue;
            }
            let constants = base.medium.primes.iter().zip(&base.medium.shifts);
            for (offset, (&prime, &shift)) in offsets.iter_mut().zip(constants) {
                *offset = offset.back_by(shift, prime);
            }
        }
        let segments = self.cells.0[..base.parameters.block_len()].as_chunks_mut::<SEGMENT>().0;
        for (segment, &start) in segments.iter_mut().zip(&base.starts[index * BLOCK / SEGMENT..]) {
            segment.fill(start);
        }
    }

    #[inline(never)]
    pub fn sieve(&mut self, base: &Base) {
        let end = base.parameters.block_len() as u16;
        for (run, sure_hits) in &base.medium.runs {
            let (primes, logs) = (&base.medium.primes[run.clone()], &self.logs[run.clone()]);
            let roots = [&self.first[run.clone()], &self.second[run.clone()]];
            let cells = &mut self.cells.0;
            // A constant count unrolls the loop, for the many primes that have few hits.
            match *sure_hits {
                0 => sieve_run(cells, end, primes, roots, logs, 0),
                1 => sieve_run(cells, end, primes, roots, logs, 1),
                2 => sieve_run(cells, end, primes, roots, logs, 2),
                3 => sieve_run(cells, end, primes, roots, logs, 3),
                4 => sieve_run(cells, end, primes, roots, logs, 4),
                5 => sieve_run(cells, end, primes, roots, logs, 5),
                6 => sieve_run(cells, end, primes, roots, logs, 6),
                7 => sieve_run(cells, end, primes, roots, logs, 7),
                many => sieve_run(cells, end, primes, roots, logs, many),
            }
        }
    }

    /// Appends the offsets of the cells that have reached the mark, which is their top bit.
    #[inline(always)]
    pub fn find_marked(&self, vectors: impl Vectors, base: &Base, offsets: &mut Vec<u16>) {
        let groups = self.cells.0[..base.parameters.block_len()].as_chunks::<{ 2 * LANES }>().0;
        for (group, cells) in groups.iter().enumerate() {
            let halves = cells.as_chunks().0;
            let bits = u64::from(vectors.top_bits(&halves[0]))
                | u64::from(vectors.top_bits(&halves[1])) << LANES;
            for_each_bit(bits, |bit| offsets.push((group * 2 * LANES + bit) as u16));
        }
    }

    /// For one vector of primes, zero in the lane of each that divides the value at `offset`.
    #[inline(always)]
    pub fn misses(&self, base: &Base, vector: usize, offset: u16) -> [u16; LANES] {
        let medium = &base.medium;
        let [primes, inverses, limits, first, second] =
            [&medium.primes, &medium.inverses, &medium.limits, &self.first, &self.second];
        misses(
            offset,
            [
                &vectors_of(primes)[vector],
                &vectors_of(inverses)[vector],
                &vectors_of(limits)[vector],
                &vectors_of(first)[vector],
                &vectors_of(second)[vector],
            ],
        )
    }

    /// Appends the indices of the medium primes that divide the value at `offset`, but for A's.
    #[inline(always)]
    pub fn find_divisors(
        &self,
        vectors: impl Vectors,
        base: &Base,
        offset: u16,
        indices: &mut Vec<u32>,
    ) {
        let medium = &base.medium;
        let count = medium.primes.len() / LANES;
        let (primes, inverses) =
            (&vectors_of(&medium.primes)[..count], &vectors_of(&medium.inverses)[..count]);
        let limits = &vectors_of(&medium.limits)[..count];
        let (first, second) =
            (&vectors_of(&self.first)[..count], &vectors_of(&self.second)[..count]);
        // Masks are listed first, since a branch on each would often be mispredicted.
        let (mut masks, mut listed) = ([(0, 0); MAX_MEDIUM_VECTORS], 0);
        for i in 0..count {
            let mask = vectors.zeros(&misses(
                offset,
                [&primes[i], &inverses[i], &limits[i], &first[i], &second[i]],
            ));
            masks[listed % MAX_MEDIUM_VECTORS] = (i as u32, mask);
            listed += usize::from(mask != 0);
        }
        for &(vector, mask) in &masks[..listed] {
            for_each_bit(mask.into(), |lane| {
                let index = vector as usize * LANES + lane;
                if self.logs[index] != 0 {
                    indices.push(index as u32);
                }
            });
        }
    }
}

/// Enough for every prime below [`BLOCK`].
const MAX_MEDIUM_VECTORS: usize = 128;

#[inline(always)]
fn vectors_of(values: &[u16]) -> &[[u16; LANES]] {
    values.as_chunks().0
}

#[inline(always)]
fn misses(
    offset: u16,
    [primes, inverses, limits, first, second]: [&[u16; LANES]; 5],
) -> [u16; LANES] {
    let mut misses = [0; LANES];
    for (i, miss) in misses.iter_mut().enumerate() {
        let beyond = offset.wrapping_add(primes[i]);
        let quotient = |root: u16| beyond.wrapping_sub(root).wrapping_mul(inverses[i]);
        *miss = quotient(first[i]).min(quotient(second[i])).saturating_sub(limits[i]);
    }
    misses
}

/// Each root hits `sure_hits` times, and perhaps once more. If not, that hit goes to a spare cell
/// just beyond the `end`, and not always the same, so that such hits do not wait for each other.
#[inline(always)]
fn sieve_run(
    cells: &mut [u8; 1 << 16],
    end: u16,
    primes: &[u16],
    [first, second]: [&[u16]; 2],
    logs: &[u8],
    sure_hits: usize,
) {
    for ((&prime, &log), (&first, &second)) in primes.iter().zip(logs).zip(first.iter().zip(second))
    {
        let mut add = |offset: u16| {
            let cell = &mut cells[usize::from(offset)];
            *cell = cell.wrapping_add(log);
        };
        let (mut first, mut second) = (first, second);
        for _ in 0..sure_hits {
            add(first);
            add(second);
            (first, second) = (first.wrapping_add(prime), second.wrapping_add(prime));
        }
        let spare = end | prime & 0xff;
        add(first.min(spare));
        add(second.min(spare ^ 1));
    }
}
