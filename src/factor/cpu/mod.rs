//! What this CPU can do. Nothing outside this folder detects an instruction set.

pub mod tuning;
// Elsewhere only the tests use them.
#[cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]
mod vectors;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod x86;

use std::ffi::OsStr;
use std::{env, error, fmt};

use self::tuning::Tuning;
#[cfg(test)]
pub use self::vectors::Model;
pub use self::vectors::{IS_DEBUG, IfmaVectors, LIMB_BITS, LIMB_MAX, Vectors};
pub(super) use self::vectors::{inline_in_release, outline};
#[cfg(target_arch = "x86_64")]
pub use self::x86::{Avx2, Avx512, Ifma};

const VARIABLE: &str = "MULGAME_KERNEL";

/// A set of instructions to factor with. Only those that this CPU has can be constructed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel(Instructions);

/// A kernel's proof that the CPU has its instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instructions {
    #[cfg(target_arch = "x86_64")]
    Ifma(Ifma),
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    Scalar,
}

impl Instructions {
    pub fn tuning(self) -> &'static Tuning {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Ifma(_) => &tuning::IFMA,
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => &tuning::AVX512,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => &tuning::AVX2,
            Self::Scalar => &tuning::SCALAR,
        }
    }

    /// The words in one vector.
    pub fn lanes(self) -> usize {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Ifma(_) => Ifma::LANES,
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => Avx512::LANES,
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => Avx2::LANES,
            Self::Scalar => 1,
        }
    }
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
        let is_wanted = |kernel: &Self| name.is_empty() || name == kernel.tuning().name;
        let kernel = Self::available().into_iter().find(is_wanted);
        kernel.ok_or_else(|| KernelError { name: name.to_string_lossy().into_owned() })
    }

    /// The kernels that this CPU can run, fastest first.
    pub fn available() -> Vec<Self> {
        let candidates = [
            #[cfg(target_arch = "x86_64")]
            Ifma::detect().map(Instructions::Ifma),
            #[cfg(target_arch = "x86_64")]
            Avx512::detect().map(Instructions::Avx512),
            #[cfg(target_arch = "x86_64")]
            Avx2::detect().map(Instructions::Avx2),
            Some(Instructions::Scalar),
        ];
        candidates.into_iter().flatten().map(Self).collect()
    }

    /// How many 64-bit targets to factor in one call, so that the vector lanes stay full.
    pub fn slice_len(self) -> usize {
        self.tuning().slice_len
    }

    pub(super) fn instructions(self) -> Instructions {
        self.0
    }

    pub(super) fn tuning(self) -> &'static Tuning {
        self.0.tuning()
    }
}

impl fmt::Display for Kernel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.tuning().name)
    }
}

/// `MULGAME_KERNEL` names no kernel that this CPU can run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelError {
    name: String,
}

impl fmt::Display for KernelError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let accepted: Vec<_> = Kernel::available().iter().map(Kernel::to_string).collect();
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
