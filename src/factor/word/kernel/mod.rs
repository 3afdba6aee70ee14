//! The arithmetic for each kind of CPU, and the choice among them at run time.

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx2;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod ifma;
pub mod scalar;

use self::scalar::{Interleaved, Portable};
use super::ring::{Algorithm, LIMB_BITS, MAX_LANES, Width, Words};
use super::trial::Division;
use super::tuning::{LONE_CURVES, SCALAR_LANES};
use crate::factor::cpu::{Instructions, Kernel};
#[cfg(target_arch = "x86_64")]
use {self::ifma::VECTOR_LANES, super::tuning::IFMA_VECTORS};

impl Kernel {
    /// Runs `division` with this kernel's trial division.
    pub(in crate::factor::word) fn divide<D: Division>(self, division: D) -> D::Output {
        match self.instructions() {
            #[cfg(target_arch = "x86_64")]
            Instructions::Ifma(cpu) => cpu.divide(division),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2(cpu) => cpu.divide(division),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512(cpu) => cpu.avx2().divide(division),
            Instructions::Scalar => division.run(Portable),
        }
    }

    /// Moduli of different widths take different rings.
    #[inline]
    pub(in crate::factor::word) fn width_of(self, n: u64) -> Width {
        let limb_bits = match self.instructions() {
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2(_) => avx2::MODULUS_BITS,
            _ => LIMB_BITS,
        };
        Width::of(n, limb_bits)
    }

    /// The lanes of the widest ring, which does the most work in a given time.
    pub(in crate::factor::word) fn max_lanes(self, width: Width) -> usize {
        self.lanes_for(MAX_LANES, width)
    }

    /// The lanes of the ring for `count` moduli. A few get a narrow one, which finishes sooner.
    #[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
    pub(in crate::factor::word) fn lanes_for(self, count: usize, width: Width) -> usize {
        match self.instructions() {
            #[cfg(target_arch = "x86_64")]
            Instructions::Ifma(_) if count > VECTOR_LANES => IFMA_VECTORS * VECTOR_LANES,
            #[cfg(target_arch = "x86_64")]
            Instructions::Ifma(_) => VECTOR_LANES,
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2(_) if count > SCALAR_LANES && width == Width::OneLimb => avx2::LANES,
            _ if count > LONE_CURVES => SCALAR_LANES,
            _ => LONE_CURVES,
        }
    }

    /// Runs `algorithm` on the first `lanes` moduli, which have one [`Width`].
    /// `lanes` comes from [`Self::lanes_for`].
    pub(in crate::factor::word) fn run<A: Algorithm>(
        self,
        lanes: usize,
        moduli: &Words,
        algorithm: A,
    ) -> A::Output {
        match self.instructions() {
            #[cfg(target_arch = "x86_64")]
            Instructions::Ifma(cpu) if lanes == VECTOR_LANES => cpu.run::<1, A>(moduli, algorithm),
            #[cfg(target_arch = "x86_64")]
            Instructions::Ifma(cpu) => cpu.run::<IFMA_VECTORS, A>(moduli, algorithm),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2(cpu) if lanes == avx2::LANES => cpu.run(moduli, algorithm),
            _ if lanes == LONE_CURVES => algorithm.run(&Interleaved::<LONE_CURVES>::new(moduli)),
            _ => algorithm.run(&Interleaved::<SCALAR_LANES>::new(moduli)),
        }
    }
}
