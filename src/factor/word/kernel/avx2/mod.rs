//! The AVX2 kernel: vector trial division, and a vector ring for moduli that suit a double.
//!
//! Wider moduli take so many of AVX2's products that the scalar ring is as fast.

mod doubles;
mod ring;
mod trial;

pub use self::doubles::LANES;
pub use self::ring::MODULUS_BITS;
use crate::factor::word::ring::{Algorithm, Words};
use crate::factor::word::trial::Division;

/// Proof that this CPU has AVX2, and the other instructions that came with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Avx2(());

impl Avx2 {
    pub fn detect() -> Option<Self> {
        let is_supported = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("popcnt");
        is_supported.then_some(Self(()))
    }

    pub fn divide<D: Division>(self, division: D) -> D::Output {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn enter<D: Division>(cpu: Avx2, division: D) -> D::Output {
            division.run(cpu)
        }
        // SAFETY: `detect` saw these features.
        unsafe { enter(self, division) }
    }

    /// Runs `algorithm` on [`LANES`] moduli of at most [`MODULUS_BITS`].
    pub fn run<A: Algorithm>(self, moduli: &Words, algorithm: A) -> A::Output {
        #[target_feature(enable = "avx2,fma,bmi1,bmi2")]
        fn enter<A: Algorithm>(cpu: Avx2, moduli: &Words, algorithm: A) -> A::Output {
            algorithm.run(&ring::Floating::new(cpu, moduli))
        }
        // SAFETY: `detect` saw these features.
        unsafe { enter(self, moduli, algorithm) }
    }
}
