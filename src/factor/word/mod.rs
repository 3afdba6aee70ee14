//! Factoring below 2^64, of one number or of thousands at once.
//!
//! [`WordFactorer`] screens targets into [`WordFactors`], then sorts their unfinished parts into
//! queues, so that each algorithm runs on many moduli side by side. The algorithms are written
//! once, over [`ring::Ring`], and a [`Kernel`](super::Kernel) supplies the arithmetic for one kind of CPU.

mod arith;
mod curves;
mod dispatch;
mod divider;
mod ecm;
mod factorer;
mod factors;
mod plan;
mod plus_one;
mod power;
mod primality;
mod primes;
mod pseudoprimes;
mod queues;
mod refinement;
mod rho;
mod ring;
mod screen;
mod short_test;
mod stages;
#[cfg(test)]
mod tests;
mod trial;
mod tuning;

pub(super) use arith::{inverse, is_jacobi_negative};
pub use factorer::WordFactorer;
pub use factors::WordFactors;
pub use primality::is_prime_u64;
pub(super) use primes::primes_below;
pub use refinement::Depth;
