//! Gives each algorithm the divider or the ring that suits the kernel and the moduli.

use super::divider::Division;
use super::divider::portable::Portable;
use super::ring::one_double::{MAX_REDUCED_ONCE, MAX_REDUCED_TWICE};
use super::ring::scalar::Interleaved;
use super::ring::{Algorithm, Words};
use super::tuning::LONE_CURVES;
use crate::factor::cpu::{Instructions, Kernel, tuning};
#[cfg(target_arch = "x86_64")]
use {
    super::divider::Divider,
    super::ring::{
        one_double::OneDouble, one_limb::OneLimb, two_doubles::TwoDoubles, two_limbs::TwoLimbs,
    },
    crate::factor::cpu::{Ifma, LIMB_MAX, Vectors, outline},
};

const SCALAR_LANES: usize = tuning::SCALAR.interleaved[0];

/// Which of a kernel's rings a modulus needs. A wider ring is slower, but takes narrower moduli too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    Narrow,
    Middle,
    Wide,
}

impl Width {
    pub const ALL: [Self; 3] = [Self::Narrow, Self::Middle, Self::Wide];
}

/// A kernel's rings and its divider.
#[derive(Clone, Copy)]
pub struct Arithmetic {
    kernel: Kernel,
    /// The largest narrow modulus, and the largest middle one.
    max_moduli: [u64; 2],
    /// For each width, the lanes of the ring that does the most work in a given time.
    pub max_lanes: [usize; 3],
}

impl Arithmetic {
    pub fn new(kernel: Kernel) -> Self {
        let max_moduli = match kernel.instructions() {
            #[cfg(target_arch = "x86_64")]
            Instructions::Ifma(_) => [LIMB_MAX; 2],
            // Scalar code has one ring, but a primality test is as slow as its longest modulus.
            _ => [MAX_REDUCED_ONCE, MAX_REDUCED_TWICE],
        };
        let vector_lanes = kernel.instructions().lanes();
        let max_lanes = kernel.tuning().interleaved.map(|vectors| vectors * vector_lanes);
        Self { kernel, max_moduli, max_lanes }
    }

    /// Runs `division` with this kernel's trial division.
    pub fn divide<D: Division>(&self, division: D) -> D::Output {
        match self.kernel.instructions() {
            #[cfg(target_arch = "x86_64")]
            Instructions::Ifma(cpu) => divide_with(cpu.avx512(), division),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512(cpu) => divide_with(cpu, division),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2(cpu) => divide_with(cpu, division),
            Instructions::Scalar => division.run(Portable),
        }
    }

    #[inline]
    pub fn width_of(&self, n: u64) -> Width {
        Width::ALL[usize::from(n > self.max_moduli[0]) + usize::from(n > self.max_moduli[1])]
    }

    /// The lanes of the ring for `count` moduli. A few get a short one, which finishes sooner.
    pub fn lanes_for(&self, count: usize, width: Width) -> usize {
        match self.kernel.instructions() {
            #[cfg(target_arch = "x86_64")]
            Instructions::Ifma(_) if count <= Ifma::LANES => Ifma::LANES,
            _ if count > self.kernel.tuning().max_scalar_words => self.max_lanes[width as usize],
            _ if count > LONE_CURVES => SCALAR_LANES,
            _ => LONE_CURVES,
        }
    }

    /// Runs `algorithm` on the first `lanes` moduli, none of which is wider than `width`.
    /// `lanes` comes from [`Self::lanes_for`].
    #[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
    pub fn run<A: Algorithm>(
        &self,
        lanes: usize,
        width: Width,
        moduli: &Words,
        algorithm: A,
    ) -> A::Output {
        /// Each ring is entered apart, so that it has a stack frame of its own.
        #[cfg(target_arch = "x86_64")]
        macro_rules! run_in {
            ($cpu:ident, $ring:ty) => {
                outline!($cpu, algorithm.run(&<$ring>::new($cpu, moduli)))
            };
        }
        #[cfg(target_arch = "x86_64")]
        macro_rules! run_in_doubles {
            ($cpu:ident, $tuning:expr) => {
                match width {
                    Width::Narrow => run_in!($cpu, OneDouble<_, { $tuning.interleaved[0] }, false>),
                    Width::Middle => run_in!($cpu, OneDouble<_, { $tuning.interleaved[1] }, true>),
                    Width::Wide => run_in!($cpu, TwoDoubles<_, { $tuning.interleaved[2] }>),
                }
            };
        }
        match self.kernel.instructions() {
            #[cfg(target_arch = "x86_64")]
            Instructions::Ifma(cpu) => match (width, lanes) {
                (Width::Narrow, Ifma::LANES) => run_in!(cpu, OneLimb<_, 1>),
                (Width::Narrow, _) => run_in!(cpu, OneLimb<_, { tuning::IFMA.interleaved[0] }>),
                (_, Ifma::LANES) => run_in!(cpu, TwoLimbs<_, 1>),
                _ => run_in!(cpu, TwoLimbs<_, { tuning::IFMA.interleaved[2] }>),
            },
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512(cpu) if lanes > SCALAR_LANES => {
                run_in_doubles!(cpu, tuning::AVX512)
            }
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2(cpu) if lanes > SCALAR_LANES => run_in_doubles!(cpu, tuning::AVX2),
            _ if lanes == LONE_CURVES => run_in_scalars::<LONE_CURVES, A>(moduli, algorithm),
            _ => run_in_scalars::<SCALAR_LANES, A>(moduli, algorithm),
        }
    }
}

#[inline(never)]
fn run_in_scalars<const N: usize, A: Algorithm>(moduli: &Words, algorithm: A) -> A::Output {
    algorithm.run(&Interleaved::<N>::new(moduli))
}

#[cfg(target_arch = "x86_64")]
fn divide_with<D: Division>(cpu: impl Vectors + Divider, division: D) -> D::Output {
    outline!(cpu, division.run(cpu))
}
