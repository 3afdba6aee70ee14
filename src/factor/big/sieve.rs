//! The self-initialising quadratic sieve of the `rusqsieve` crate, behind a guard.
//!
//! Its time depends only on the size of the composite, and triples with every 15 bits or so
//! (Contini, "Factoring integers with the self-initializing quadratic sieve", 1997). It gives up
//! on about one number in a thousand and panics if it cannot spawn its thread. Both are reported
//! as a failure, and whatever it returns is only a hint, which the caller learns by gcd.

use std::num::NonZero;
use std::panic::{self, AssertUnwindSafe};
use std::time::Duration;

use dashu_int::ops::BitTest;
use rusqsieve::{
    FactorConfig, FactorError, Natural, Parallelism, ProgressAction, ProgressPhase,
    ProgressSnapshot,
};

use super::schedule::{SIEVE_MAX_BITS, SIEVE_THRESHOLD_RAISE, sieve_prime_bound};
use super::{Stop, Stopped};
use crate::factor::Number;

/// Holds exactly the numbers that the sieve may be given.
type Input = Natural<{ SIEVE_MAX_BITS / 64 }>;

/// Returns the primes that the sieve finds in `n`: none if it fails or `n` is too large.
pub fn split(n: &Number, stop: Stop) -> Result<Vec<Number>, Stopped> {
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
