//! Every constant that was chosen by measurement, on AMD Zen 3 and Zen 5, and is the same for
//! every kernel. None affects an answer.

use std::ops::Range;

/// Screening divides by this many blocks of odd primes.
pub const SCREEN_BLOCKS: usize = 3;

/// No kernel's deep screening divides by more.
pub const MAX_SCREEN_BLOCKS: usize = 12;

/// Targets are screened this many at a time, which keeps their entries in the L1 cache.
pub const SCREEN_CHUNK: usize = 128;

/// Long work asks whether to stop after this many products, which take 100 to 400 microseconds.
pub const PRODUCTS_PER_POLL: usize = 150_000;

/// The curves that scalar code interleaves on a lone number. Each spare one may be wasted.
pub const LONE_CURVES: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// `pass` picks the starting value.
    PlusOne {
        pass: u64,
    },
    Ecm,
}

/// The method and the bounds of one round of splitting.
pub struct Level {
    pub method: Method,
    /// Stage 1 covers the prime powers up to this.
    pub b1: usize,
    /// Stage 2 covers one more prime, up to about this.
    pub b2: usize,
    /// The giant step of stage 2, a multiple of 6.
    pub stride: usize,
}

pub const LEVELS: [Level; 10] = [
    Level { method: Method::PlusOne { pass: 0 }, b1: 30, b2: 450, stride: 60 },
    Level { method: Method::PlusOne { pass: 0 }, b1: 85, b2: 1500, stride: 90 },
    Level { method: Method::PlusOne { pass: 1 }, b1: 250, b2: 7000, stride: 210 },
    Level { method: Method::PlusOne { pass: 1 }, b1: 512, b2: 14000, stride: 210 },
    Level { method: Method::Ecm, b1: 13, b2: 520, stride: 60 },
    Level { method: Method::Ecm, b1: 27, b2: 1080, stride: 90 },
    Level { method: Method::Ecm, b1: 47, b2: 2100, stride: 120 },
    Level { method: Method::Ecm, b1: 85, b2: 5100, stride: 210 },
    Level { method: Method::Ecm, b1: 140, b2: 7140, stride: 210 },
    Level { method: Method::Ecm, b1: 180, b2: 10800, stride: 210 },
];

/// The levels at which a curve that finds every prime at once shows that they are all small.
pub const CHEAPEST_CURVES: Range<usize> = 4..6;

/// For composites of up to so many bits, the level of each round. The last repeats. Cheap rounds
/// come first, since most numbers have a small prime.
const SCHEDULES: [(u32, [u8; 5]); 6] = [
    (36, [0, 4, 4, 4, 4]),
    (44, [1, 5, 5, 5, 5]),
    (50, [1, 2, 6, 6, 6]),
    (56, [1, 2, 7, 7, 7]),
    (60, [1, 2, 7, 7, 8]),
    (64, [1, 3, 8, 8, 9]),
];

/// The index in [`LEVELS`] of the next round on `n`.
pub fn level_for(n: u64, rounds: u8) -> usize {
    let (_, levels) = SCHEDULES[SCHEDULES.iter().filter(|&&(bits, _)| bits <= n.ilog2()).count()];
    levels[usize::from(rounds).min(levels.len() - 1)].into()
}

/// The level to run in place of `level`, when there are lanes for so many copies of each number.
///
/// Each copy can try another curve, but there are only two passes of p + 1. A pass in so few lanes
/// also waits for each of its products in turn.
pub fn level_for_copies(level: usize, copies: usize) -> usize {
    let replacements: &[usize] = match copies {
        ..=1 => &[],
        2 => &[0, 0, 6, 2],
        _ => &[4, 5, 6, 6],
    };
    replacements.get(level).copied().unwrap_or(level)
}

/// A composite whose primes the cheapest curves still find all at once after this many rounds goes
/// to rho, which always ends. So does one that outlasts every curve.
pub const ROUNDS_FOR_SMALL_PRIMES: u8 = 10;

/// Rho takes this many steps between gcds.
pub const RHO_STEPS_PER_GCD: u64 = 64;

/// The rounds of splitting that make up [`Depth::FirstRound`](super::Depth::FirstRound).
pub const FIRST_ROUNDS: u8 = 2;
