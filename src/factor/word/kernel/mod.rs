//! The arithmetic for each kind of CPU, and the choice among them at run time.

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx2;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod ifma;
pub mod scalar;

use std::ffi::OsStr;
use std::{env, error, fmt};

use self::scalar::{Interleaved, Portable};
use super::ring::{Algorithm, LIMB_BITS, MAX_LANES, Width, Words};
use super::trial::Division;
use super::tuning::{LONE_CURVES, SCALAR_LANES};
#[cfg(target_arch = "x86_64")]
use {
    self::avx2::Avx2,
    self::ifma::{Ifma, VECTOR_LANES},
    super::tuning::IFMA_VECTORS,
};

const VARIABLE: &str = "MULGAME_KERNEL";

/// A set of instructions to factor with. Only those that this CPU has can be constructed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel(Instructions);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Instructions {
    #[cfg(target_arch = "x86_64")]
    Ifma(Ifma),
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    Scalar,
}

impl Kernel {
    /// The kernel that `MULGAME_KERNEL` names, or the fastest one if it is unset or empty.
    pub fn from_env() -> Result<Self, KernelError> {
        Self::named(&env::var_os(VARIABLE).unwrap_or_default())
    }

    /// The fastest kernel that this CPU can run.
    pub fn fastest() -> Self {
        Self::available()[0]
    }

    fn named(name: &OsStr) -> Result<Self, KernelError> {
        let is_wanted = |kernel: &Self| name.is_empty() || name == kernel.name();
        let kernel = Self::available().into_iter().find(is_wanted);
        kernel.ok_or_else(|| KernelError { name: name.to_string_lossy().into_owned() })
    }

    /// The kernels that this CPU can run, fastest first.
    pub fn available() -> Vec<Self> {
        let candidates = [
            #[cfg(target_arch = "x86_64")]
            Ifma::detect().map(Instructions::Ifma),
            #[cfg(target_arch = "x86_64")]
            Avx2::detect().map(Instructions::Avx2),
            Some(Instructions::Scalar),
        ];
        candidates.into_iter().flatten().map(Self).collect()
    }

    /// Whether this kernel multiplies with AVX-512 IFMA.
    pub fn has_ifma(self) -> bool {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Instructions::Ifma(_) => true,
            _ => false,
        }
    }

    /// Whether this kernel may use AVX2.
    pub fn has_avx2(self) -> bool {
        self.0 != Instructions::Scalar
    }

    fn name(self) -> &'static str {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Instructions::Ifma(_) => "ifma",
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2(_) => "avx2",
            Instructions::Scalar => "scalar",
        }
    }

    /// Runs `division` with this kernel's trial division.
    pub(super) fn divide<D: Division>(self, division: D) -> D::Output {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Instructions::Ifma(cpu) => cpu.divide(division),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2(cpu) => cpu.divide(division),
            Instructions::Scalar => division.run(Portable),
        }
    }

    /// Moduli of different widths take different rings.
    #[inline]
    pub(super) fn width_of(self, n: u64) -> Width {
        let limb_bits = match self.0 {
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2(_) => avx2::MODULUS_BITS,
            _ => LIMB_BITS,
        };
        Width::of(n, limb_bits)
    }

    /// The lanes of the widest ring, which does the most work in a given time.
    pub(super) fn max_lanes(self, width: Width) -> usize {
        self.lanes_for(MAX_LANES, width)
    }

    /// The lanes of the ring for `count` moduli. A few get a narrow one, which finishes sooner.
    #[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
    pub(super) fn lanes_for(self, count: usize, width: Width) -> usize {
        match self.0 {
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
    pub(super) fn run<A: Algorithm>(self, lanes: usize, moduli: &Words, algorithm: A) -> A::Output {
        match self.0 {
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

impl fmt::Display for Kernel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

/// `MULGAME_KERNEL` names no kernel that this CPU can run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelError {
    name: String,
}

impl fmt::Display for KernelError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let accepted: Vec<_> = Kernel::available().into_iter().map(Kernel::name).collect();
        let (name, accepted) = (&self.name, accepted.join(", "));
        write!(formatter, "{VARIABLE} is {name:?}, but this CPU accepts only: {accepted}")
    }
}

impl error::Error for KernelError {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kernel_is_chosen_by_its_name_and_the_fastest_by_none() {
        for kernel in Kernel::available() {
            assert_eq!(Kernel::named(kernel.to_string().as_ref()), Ok(kernel));
        }
        assert_eq!(Kernel::named("".as_ref()), Ok(Kernel::fastest()));
    }

    #[test]
    fn an_unknown_name_is_escaped_in_its_error() {
        let message = Kernel::named("gpu\n".as_ref()).unwrap_err().to_string();
        assert!(message.starts_with(r#"MULGAME_KERNEL is "gpu\n""#), "{message}");
        assert!(message.ends_with("scalar"), "{message}");
    }
}
