//! The sieve's tuning constants, by the size of the composite. None affects an answer.
//!
//! They were swept on AMD Zen 3, by whole runs up to 220 bits and by short runs' yield above.

use std::time::Duration;

/// The largest composite that the sieve takes.
pub const MAX_BITS: usize = 300;

/// The most cells that are sieved at a time: they fit the first-level cache.
pub const BLOCK: usize = 1 << 15;

/// The primes that a vector loop takes at a time. Each kind of prime comes in a multiple of it.
pub const LANES: usize = 32;

#[derive(Clone, Copy, Debug)]
pub struct Parameters {
    /// The odd primes in the factor base: a multiple of [`LANES`], up to 2^17.
    pub primes: usize,
    /// The values of each polynomial: a multiple of 1,024 up to [`BLOCK`], or a multiple of that.
    pub cells: usize,
    /// So many of the smallest primes are not sieved with.
    pub unsieved: usize,
    /// A large prime is below this multiple of the base's largest.
    pub large_multiple: u32,
    /// A product of two large primes is kept up to so many bits, or not at all if this is 0.
    pub pair_bits: u32,
    /// The bits that a cell may lack, and that the unsieved primes must then make up.
    pub allowance: u32,
    /// A smaller matrix is solved by Gauss's method.
    pub lanczos_from: usize,
    /// Roughly what the whole sieve takes on one thread.
    pub time: Duration,
}

/// Bits, primes, thousands of cells, unsieved, large multiple, pair bits, allowance, microseconds.
const ROWS: [[usize; 8]; 13] = [
    [64, 64, 1, 6, 2, 0, 5, 170],
    [80, 96, 3, 10, 3, 0, 8, 330],
    [96, 160, 6, 12, 6, 0, 11, 850],
    [112, 288, 8, 16, 15, 0, 16, 2_300],
    [128, 512, 12, 28, 25, 0, 19, 6_200],
    [144, 896, 16, 32, 40, 0, 21, 18_000],
    [160, 1_536, 20, 48, 50, 0, 25, 55_000],
    [180, 2_816, 64, 48, 80, 0, 27, 220_000],
    [196, 3_840, 96, 48, 100, 39, 18, 680_000],
    [215, 6_400, 128, 48, 100, 42, 21, 2_400_000],
    [230, 10_240, 192, 48, 100, 44, 22, 6_500_000],
    [260, 28_672, 384, 48, 100, 48, 23, 55_000_000],
    [MAX_BITS, 81_920, 640, 48, 120, 52, 24, 1_000_000_000],
];

impl Parameters {
    /// Interpolates between two rows, geometrically. `bits` is at most [`MAX_BITS`].
    pub fn for_bits(bits: usize) -> Self {
        let above = ROWS.partition_point(|row| row[0] < bits).max(1);
        let (low, high) = (ROWS[above - 1], ROWS[above]);
        let share = bits.saturating_sub(low[0]) as f64 / (high[0] - low[0]) as f64;
        let column = |index: usize| match (low[index] as f64, high[index] as f64) {
            (0.0, _) => 0.0,
            (low, high) => low * (high / low).powf(share),
        };
        let rounded = |value: f64, unit: usize| (value / unit as f64).round() as usize * unit;
        let cells = column(2) * 1024.0;
        Self {
            primes: rounded(column(1), LANES),
            cells: rounded(cells, if cells > BLOCK as f64 { BLOCK } else { 1024 }),
            unsieved: column(3).round() as usize,
            large_multiple: column(4).round() as u32,
            pair_bits: column(5).round() as u32,
            allowance: column(6).round() as u32,
            lanczos_from: 3_000,
            time: Duration::from_micros(column(7) as u64),
        }
    }

    pub fn block_len(&self) -> usize {
        self.cells.min(BLOCK)
    }

    pub fn blocks(&self) -> usize {
        self.cells.div_ceil(BLOCK)
    }
}
