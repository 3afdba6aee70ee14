//! The self-initialising quadratic sieve of the `rusqsieve` crate, behind a guard.
//!
//! Its time depends only on the size of the composite, and triples with every 15 bits or so
//! (Contini, "Factoring integers with the self-initializing quadratic sieve", 1997). It gives up
//! on about one number in a thousand and panics if it cannot spawn its thread. Both are reported
//! as a failure, and whatever it returns is only a hint, which the caller learns by gcd.

use std::num::NonZero;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use dashu_int::ops::BitTest;
use rusqsieve::{
    FactorConfig, FactorError, Natural, Parallelism, ProgressAction, ProgressPhase,
    ProgressSnapshot,
};

use super::schedule::{SIEVE_MAX_BITS, SIEVE_THRESHOLD_RAISE, sieve_prime_bound};
use super::{Stop, Stopped};
use crate::factor::{Kernel, Number};

/// How far a sieve has got.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SieveProgress {
    /// From 0 to 1, roughly in proportion to time.
    pub done: f64,
    /// Roughly what one worker still needs.
    pub time_left: Duration,
}

pub struct Sieve {
    n: Number,
    is_running: AtomicBool,
}

impl Sieve {
    pub fn new(n: &Number, _: Kernel) -> Self {
        Self { n: n.clone(), is_running: AtomicBool::new(false) }
    }

    pub fn is_busy(&self) -> bool {
        self.is_running.load(Ordering::Relaxed)
    }

    pub fn step(&self, stop: Stop) -> Result<Vec<Number>, Stopped> {
        self.is_running.store(true, Ordering::Relaxed);
        let divisors = split(&self.n, stop);
        self.is_running.store(false, Ordering::Relaxed);
        divisors
    }

    pub fn progress(&self) -> SieveProgress {
        SieveProgress { done: 0.0, time_left: Duration::ZERO }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>()
    }

    pub fn peak_bytes(bits: usize, _threads: usize) -> usize {
        if bits <= SIEVE_MAX_BITS { 1 << (16 + bits / 24) } else { 0 }
    }
}

/// Holds exactly the numbers that the sieve may be given.
type Input = Natural<{ SIEVE_MAX_BITS / 64 }>;

/// Returns the primes that the sieve finds in `n`: none if it fails or `n` is too large.
fn split(n: &Number, stop: Stop) -> Result<Vec<Number>, Stopped> {
    let Ok(input) = Input::from_le_bytes(&n.to_le_bytes()) else { return Ok(Vec::new()) };
    let bound = sieve_prime_bound(n.bit_len());
    let raise = bound.and(Some(SIEVE_THRESHOLD_RAISE));
    let config = FactorConfig::default()
        .with_parallelism(Parallelism::Threads(NonZero::<usize>::MIN))
        .with_progress_interval(Duration::ZERO)
        .with_tuning_overrides(None, None, None, raise, bound, None, None, None, None, false);
    let observer = |progress: &ProgressSnapshot| {
        // The other phases are brief, and cancelling in them would throw away a finished run.
        let is_long =
            matches!(progress.phase(), ProgressPhase::Sieving | ProgressPhase::LinearAlgebra);
        if is_long && stop() { ProgressAction::Cancel } else { ProgressAction::Continue }
    };
    let run = AssertUnwindSafe(|| rusqsieve::factor_with_progress(input, config, observer));
    match panic::catch_unwind(run) {
        Ok(Ok(primes)) => Ok(primes.iter().filter_map(|(prime, _)| to_number(prime)).collect()),
        Ok(Err(FactorError::Cancelled)) => Err(Stopped),
        Ok(Err(_)) | Err(_) => Ok(Vec::new()),
    }
}

fn to_number(n: &Input) -> Option<Number> {
    let mut bytes = [0; SIEVE_MAX_BITS / 8];
    let length = n.write_le_bytes(&mut bytes).ok()?;
    Some(Number::from_le_bytes(&bytes[..length]))
}
