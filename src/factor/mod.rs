//! Number theory: screening, primality and splitting.
//!
//! Factoring is lazy. A factorization is a list of [`Part`]s that is refined only until the
//! caller's question is settled.

mod big;
mod cpu;
mod part;
mod word;

pub use big::*;
pub use cpu::Kernel;
pub use part::{Kind, Part, SCREENED_BELOW};
pub use word::{Depth, WordFactorer, WordFactors, is_prime_u64};

/// The one number type. Small values are inline, and large ones on the heap.
pub type Number = dashu_int::UBig;
