//! The AVX2 kernel: vector trial division, and a vector ring for moduli that suit a double.
//!
//! Wider moduli take so many of AVX2's products that the scalar ring is as fast.

mod doubles;
mod ring;
mod trial;

pub use self::doubles::LANES;
pub use self::ring::MODULUS_BITS;
use crate::factor::cpu::Avx2;
use crate::factor::word::ring::{Algorithm, Words};
use crate::factor::word::trial::Division;

impl Avx2 {
    pub fn divide<D: Division>(self, division: D) -> D::Output {
        self.enable(
            #[inline(always)]
            || division.run(self),
        )
    }

    /// Runs `algorithm` on [`LANES`] moduli of at most [`MODULUS_BITS`].
    pub fn run<A: Algorithm>(self, moduli: &Words, algorithm: A) -> A::Output {
        self.enable(
            #[inline(always)]
            || algorithm.run(&ring::Floating::new(self, moduli)),
        )
    }
}
