//! Every constant that was chosen by measurement, on AMD Zen 5. None affects an answer.

/// Screening divides by this many blocks of odd primes.
pub const SCREEN_BLOCKS: usize = 3;

/// A target above 2^32 that is to be factored completely is divided by this many.
pub const DEEP_SCREEN_BLOCKS: usize = 6;

/// Targets are screened this many at a time, which keeps their entries in the L1 cache.
pub const SCREEN_CHUNK: usize = 128;

/// The moduli that scalar code interleaves to keep the multiplier busy.
pub const SCALAR_LANES: usize = 4;

/// The curves that it interleaves on a lone number. Each spare one may turn out to be wasted.
pub const LONE_CURVES: usize = 2;

/// The vectors that the IFMA kernel interleaves.
#[cfg(target_arch = "x86_64")]
pub const IFMA_VECTORS: usize = 4;

/// The vectors that the AVX2 kernel interleaves, measured on Zen 3.
#[cfg(target_arch = "x86_64")]
pub const AVX2_VECTORS: usize = 4;

/// The bounds of one ECM curve.
pub struct Level {
    /// Stage 1 covers the prime powers up to this.
    pub b1: usize,
    /// Stage 2 covers one more prime, up to about this.
    pub b2: usize,
    /// The giant step of stage 2, a multiple of 6.
    pub stride: usize,
    /// A composite of up to this many bits has a prime too small to need a higher level.
    pub enough_for_bits: u32,
}

pub const LEVELS: [Level; 6] = [
    Level { b1: 13, b2: 520, stride: 60, enough_for_bits: 36 },
    Level { b1: 27, b2: 1080, stride: 90, enough_for_bits: 44 },
    Level { b1: 47, b2: 2100, stride: 120, enough_for_bits: 50 },
    Level { b1: 85, b2: 5100, stride: 210, enough_for_bits: 56 },
    Level { b1: 140, b2: 8400, stride: 210, enough_for_bits: 60 },
    Level { b1: 180, b2: 10800, stride: 210, enough_for_bits: 64 },
];

/// The level of each round of ECM, cheap first since most numbers have a small prime. The last repeats.
pub const LEVEL_BY_ROUND: [usize; 6] = [1, 2, 3, 3, 4, 5];

/// A composite that survives this many rounds of ECM goes to rho, which always ends.
pub const MAX_ROUNDS: u8 = 200;

/// So does one whose primes the cheapest curves still find all at once after this many.
pub const ROUNDS_FOR_SMALL_PRIMES: u8 = 8;

/// Rho takes this many steps between gcds.
pub const RHO_STEPS_PER_GCD: u64 = 64;

/// The rounds of splitting that make up [`Depth::FirstRound`](super::Depth::FirstRound).
pub const FIRST_ROUNDS: u8 = 3;
