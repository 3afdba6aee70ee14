//! Factoring above 64 bits. `docs/factoring-big.md` describes the method.
//!
//! [`Factorization`] holds what is known about a target, and a [`Splitter`] shares the work on it
//! among threads. For each base, `search` picks the next unit by the costs in `schedule`. Each of the
//! other files and folders is one algorithm.

mod coprime;
mod curve;
mod ecm;
mod factorization;
mod pairs;
mod power;
mod primality;
mod rho;
mod ring;
mod schedule;
mod search;
mod sieve;
mod splitter;
mod steps;
mod structured;
#[cfg(test)]
mod tests;
mod trial;

pub use factorization::Factorization;
pub use sieve::SieveProgress;
pub use splitter::Splitter;

/// Why a piece of work returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// A base was split, or its kind was found.
    Learned,
    /// A unit of work is done, and found nothing yet.
    Worked,
    /// All that is left is serial, and other threads have it.
    Busy,
    /// There was nothing to do.
    Complete,
    /// `stop` turned true.
    Stopped,
    /// The next unit is too long for [`Factorization::advance_briefly`].
    NeedsLong,
}

/// Tells long work whether to give up. It is cheap, but not free.
type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

/// Work was abandoned because its [`Stop`] turned true.
#[derive(Debug, PartialEq, Eq)]
struct Stopped;

/// Lets long work leave by `?` once `stop` is true.
fn poll(stop: Stop) -> Result<(), Stopped> {
    if stop() { Err(Stopped) } else { Ok(()) }
}

/// Polls at one in 32 steps of a loop whose steps are a few products each.
fn poll_at(step: usize, stop: Stop) -> Result<(), Stopped> {
    if step.is_multiple_of(32) { poll(stop) } else { Ok(()) }
}
