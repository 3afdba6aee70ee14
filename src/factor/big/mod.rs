//! Factoring above 64 bits. `docs/factoring-big.md` describes the method.
//!
//! [`Factorization`] holds what is known about a target, and `advance` picks the next piece of
//! work by the costs in `schedule`. Each of the other files is one algorithm.

mod advance;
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
mod sieve;
#[cfg(test)]
mod tests;
mod trial;

pub use advance::{Step, Stint};
pub use factorization::Factorization;

/// Tells long work whether to give up. It is cheap, but not free.
type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

/// Work was abandoned because its [`Stop`] turned true.
#[derive(Debug, PartialEq, Eq)]
struct Stopped;

/// Lets long work leave by `?` once `stop` is true.
fn poll(stop: Stop) -> Result<(), Stopped> {
    if stop() { Err(Stopped) } else { Ok(()) }
}
