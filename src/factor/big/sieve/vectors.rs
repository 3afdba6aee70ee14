//! The few loops that the compiler cannot vectorize, and their portable form.

use super::parameters::{BLOCK, LANES};

/// A hit is a prime's index in the base, above so many bits of its cell's offset in the block.
pub const OFFSET_BITS: u32 = BLOCK.ilog2();

/// The spare room at the end of a list, into which a whole vector may be written.
pub const SPARE_HITS: usize = 16;

/// A list of hits for each block. A list that overflows loses some, which only loses relations.
pub struct Hits {
    pub hits: Vec<u32>,
    /// The distance between the starts of two lists.
    pub stride: usize,
    /// The index in `hits` at which each list ends.
    pub ends: Vec<usize>,
}

impl Hits {
    #[inline(always)]
    pub fn push(&mut self, cell: u32, index: u32) {
        let end = &mut self.ends[cell as usize / BLOCK];
        self.hits[*end] = index << OFFSET_BITS | (cell % BLOCK as u32);
        *end = (*end + 1).min((cell as usize / BLOCK + 1) * self.stride - SPARE_HITS);
    }
}

/// Consecutive primes above [`BLOCK`], a multiple of [`LANES`] of them, with their roots.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub first_index: u32,
    pub primes: &'a [u32],
    pub roots: [&'a [u32]; 2],
}

pub trait Vectors: Copy {
    /// Runs `work` as a function of its own, compiled with these instructions.
    fn enable<T>(self, work: impl FnOnce() -> T) -> T;

    /// The top bit of each byte.
    fn top_bits(self, bytes: &[u8; LANES]) -> u32;

    /// A bit for each value that is zero.
    fn zeros(self, values: &[u16; LANES]) -> u32;

    /// Appends every hit of these primes to its block's list, in any order.
    fn list_hits(self, run: Run, lists: &mut Hits);
}

#[derive(Clone, Copy)]
pub struct Portable;

impl Vectors for Portable {
    #[inline(never)]
    fn enable<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }

    #[inline(always)]
    fn top_bits(self, bytes: &[u8; LANES]) -> u32 {
        bytes.as_chunks().0.iter().rev().fold(0, |bits, &word| {
            // The product moves each byte's top bit into the top byte.
            let tops = u64::from_le_bytes(word) & 0x8080_8080_8080_8080;
            bits << 8 | (tops.wrapping_mul(0x0002_0408_1020_4081) >> 56) as u32
        })
    }

    #[inline(always)]
    fn zeros(self, values: &[u16; LANES]) -> u32 {
        let mut bytes = [0; LANES];
        for (byte, &value) in bytes.iter_mut().zip(values) {
            *byte = if value == 0 { u8::MAX } else { 0 };
        }
        self.top_bits(&bytes)
    }

    fn list_hits(self, run: Run, lists: &mut Hits) {
        let cells = (lists.ends.len() * BLOCK) as u32;
        for roots in run.roots {
            for (index, (&prime, &root)) in (run.first_index..).zip(run.primes.iter().zip(roots)) {
                let mut cell = root;
                while cell < cells {
                    lists.push(cell, index);
                    cell += prime;
                }
            }
        }
    }
}

/// Calls `visit` with the position of each set bit, ascending.
#[inline(always)]
pub fn for_each_bit(mut bits: u64, mut visit: impl FnMut(usize)) {
    while bits != 0 {
        visit(bits.trailing_zeros() as usize);
        bits &= bits - 1;
    }
}
