//! The arithmetic for each kind of CPU, and the choice among them at run time.

pub mod scalar;

use std::ffi::OsStr;
use std::{env, error, fmt};

use self::scalar::{Interleaved, Portable};
use super::ring::{Algorithm, Words};
use super::trial::Division;
use super::tuning::SCALAR_LANES;

const VARIABLE: &str = "MULGAME_KERNEL";

/// A set of instructions to factor with. Only those that this CPU has can be constructed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel(Instructions);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Instructions {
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
        vec![Self(Instructions::Scalar)]
    }

    /// Whether this kernel multiplies with AVX-512 IFMA.
    pub fn has_ifma(self) -> bool {
        false
    }

    fn name(self) -> &'static str {
        match self.0 {
            Instructions::Scalar => "scalar",
        }
    }

    pub(super) fn divide<D: Division>(self, division: D) -> D::Output {
        division.run(Portable)
    }

    pub(super) fn lanes(self) -> usize {
        SCALAR_LANES
    }

    pub(super) fn run<A: Algorithm>(self, moduli: &Words, algorithm: A) -> A::Output {
        algorithm.run(&Interleaved::<SCALAR_LANES>::new(moduli))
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
