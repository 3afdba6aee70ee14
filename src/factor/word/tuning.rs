//! Every constant that was chosen by measurement, on AMD Zen 5. None affects an answer.

/// Screening divides by this many blocks of odd primes.
pub const SCREEN_BLOCKS: usize = 3;

/// A target above 2^32 that is to be factored completely is divided by this many.
pub const DEEP_SCREEN_BLOCKS: usize = 6;

/// Targets are screened this many at a time, which keeps their entries in the L1 cache.
pub const SCREEN_CHUNK: usize = 128;

/// The moduli that scalar code interleaves to keep the multiplier busy.
pub const SCALAR_LANES: usize = 4;

/// Rho takes this many steps between gcds.
pub const RHO_STEPS_PER_GCD: u64 = 64;

/// The rounds of splitting that make up [`Effort::FirstRound`](super::Effort::FirstRound).
pub const FIRST_ROUNDS: u8 = 3;
