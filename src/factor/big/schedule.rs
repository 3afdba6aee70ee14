//! Which curve comes next, what it costs, and when the sieve takes over.
//!
//! The sieve has its own table of constants, and the others are here. They were tuned on AMD Zen 5 and Zen 3,
//! and affect only speed.

use std::time::Duration;

use dashu_int::ops::BitTest;

use super::ring;
use super::sieve::Sieve;
use crate::factor::{Kernel, Number};

/// A run of curves that share their bounds.
pub struct Level {
    /// The size of prime that these bounds find soonest.
    factor_bits: usize,
    /// Stage 1 multiplies by every prime power below this.
    pub b1: u32,
    /// Stage 2 tries every prime below this.
    pub b2: u32,
    /// The length of stage 2's giant steps: twice an odd number with many small primes.
    pub wheel: u32,
    /// How many curves run before the next level starts.
    curves: u32,
}

const fn level(factor_bits: usize, b1: u32, b2: u32, wheel: u32, curves: u32) -> Level {
    Level { factor_bits, b1, b2, wheel, curves }
}

pub const LEVELS: [Level; 15] = [
    level(20, 35, 900, 30, 8),
    level(26, 100, 3_600, 90, 8),
    level(32, 220, 10_000, 210, 8),
    level(38, 500, 25_000, 210, 16),
    level(44, 1_000, 55_000, 630, 16),
    level(50, 2_100, 120_000, 630, 24),
    level(56, 4_300, 260_000, 1_050, 32),
    level(62, 8_000, 500_000, 2_310, 48),
    level(68, 15_000, 1_000_000, 2_310, 64),
    level(74, 27_000, 1_900_000, 2_310, 96),
    level(82, 55_000, 4_000_000, 2_310, 160),
    level(90, 110_000, 8_000_000, 2_310, 280),
    level(100, 250_000, 20_000_000, 2_310, 560),
    level(108, 500_000, 40_000_000, 2_310, 800),
    level(116, 1_000_000, 80_000_000, 2_310, u32::MAX),
];

/// The first level finds a prime below this with nearly every curve.
pub const TOO_SMALL_FOR_CURVES: usize = 1 << 16;

/// Stage 2 skips the candidates below this that are not prime. Listing the primes any further would
/// take too long and too much memory.
pub const LISTED_BELOW: usize = 1 << 21;

/// Rho's whole run, which finds most primes of up to 16 bits.
pub const RHO_STEPS: u32 = 256;

/// The limit on B1 times the square of a composite's bits. It keeps a round to a second or two, so
/// that even short budgets finish some.
const MAX_ROUND_SIZE: u64 = 1 << 38;

/// The longest round of curves, or whole sieve, in a short stint.
const SHORT_UNIT: Duration = Duration::from_millis(2);

/// The largest base that a short stint tests for primality, in about a millisecond.
pub const SHORT_TEST_BITS: usize = 1024;

/// What a curve takes besides its products: mainly an inverse and a gcd.
const CURVE_SETUP: Duration = Duration::from_micros(4);

/// The curves' estimated time before the sieve, as a share of the sieve's. On Zen 3 they take about
/// twice their estimate.
const CURVES_SHARE: f64 = 0.06;

/// The time that the structured methods get, as a share of the other methods'.
const STRUCTURED_SHARE: f64 = 0.025;

/// Once the curves have had this long in vain, the structured methods run to their end.
const STRUCTURED_PATIENCE: Duration = Duration::from_millis(250);

/// The schedule as it applies to one composite. Curves are numbered from 0.
pub struct Schedule {
    bits: usize,
    lanes: u32,
    product_picoseconds: u64,
    sieve_time: Option<Duration>,
}

impl Schedule {
    pub fn new(composite: &Number, kernel: Kernel) -> Self {
        let bits = composite.bit_len();
        Self {
            bits,
            lanes: ring::lanes(kernel, bits) as u32,
            product_picoseconds: ring::product_picoseconds(kernel, bits),
            sieve_time: Sieve::time(bits),
        }
    }

    /// The index in [`LEVELS`] of a curve. It stops growing at the first level that suits the
    /// square root, or at the last whose rounds are bearable.
    pub fn level(&self, curve: u32) -> usize {
        let is_bearable =
            |level: &Level| u64::from(level.b1) * self.bits.pow(2) as u64 <= MAX_ROUND_SIZE;
        let mut end = 0;
        let is_passed = |pair: &&[Level]| {
            end += pair[0].curves;
            end <= curve && 2 * pair[0].factor_bits + 4 < self.bits && is_bearable(&pair[1])
        };
        LEVELS.windows(2).take_while(is_passed).count()
    }

    /// Roughly the time taken by the curves up to and including `curve`.
    pub fn time_for(&self, curve: u32) -> Duration {
        let last = self.level(curve);
        let mut left = curve.saturating_add(1);
        let mut time = Duration::ZERO;
        for level in &LEVELS[..last] {
            time += self.curve_time(level) * level.curves;
            left -= level.curves;
        }
        time + self.curve_time(&LEVELS[last]) * left
    }

    pub fn is_round_short(&self, first_curve: u32) -> bool {
        self.round_time(&LEVELS[self.level(first_curve)]) <= SHORT_UNIT
    }

    pub fn lanes(&self) -> u32 {
        self.lanes
    }

    pub fn is_sieve_short(&self) -> bool {
        self.sieve_time.is_some_and(|time| time <= SHORT_UNIT)
    }

    pub fn is_sieve_due(&self, next_curve: u32) -> bool {
        self.sieve_time.is_some_and(|time| self.time_for(next_curve) >= time.mul_f64(CURVES_SHARE))
    }

    /// The products that the structured methods may have taken before a curve, or before the sieve
    /// if that is due.
    pub fn structured_products(&self, next_curve: u32) -> u64 {
        let curves = self.time_for(next_curve);
        if curves >= STRUCTURED_PATIENCE {
            return u64::MAX;
        }
        let sieve = self.sieve_time.filter(|_| self.is_sieve_due(next_curve)).unwrap_or_default();
        let product_nanoseconds = 50 + self.bits.pow(2) as u64 / 3_000;
        (curves + sieve).mul_f64(STRUCTURED_SHARE).as_nanos() as u64 / product_nanoseconds
    }

    fn curve_time(&self, level: &Level) -> Duration {
        self.round_time(level) / self.lanes
    }

    fn round_time(&self, level: &Level) -> Duration {
        // The ladder takes 10 products for each of 1.44 * B1 bits, and stage 2 about B2 / 8.
        let products = u64::from(level.b1) * 29 / 2 + u64::from(level.b2) / 8;
        Duration::from_nanos(products * self.product_picoseconds / 1_000) + CURVE_SETUP * self.lanes
    }
}
