//! Factoring below 2^64, of one number or of thousands at once.
//!
//! [`WordFactorer`] screens targets into [`WordFactors`], then sorts their unfinished parts into
//! queues, so that each algorithm runs on many moduli side by side. The algorithms are written
//! once, over [`ring::Ring`], and a [`Kernel`](super::Kernel) supplies the arithmetic for one kind of CPU.

mod arith;
mod ecm;
mod factorer;
mod factors;
mod kernel;
mod plan;
mod power;
mod primality;
mod primes;
mod queues;
mod rho;
mod ring;
#[cfg(test)]
mod tests;
mod three_bases;
mod trial;
mod tuning;

pub(super) use arith::{inverse, is_jacobi_negative};
pub use factorer::{Depth, WordFactorer};
pub use factors::WordFactors;
pub use primality::is_prime_u64;
pub(super) use primes::primes_below;
