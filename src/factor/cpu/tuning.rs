//! One row of measured constants for each kernel. None affects an answer.

pub struct Tuning {
    /// As `MULGAME_KERNEL` spells it.
    pub name: &'static str,
    /// See [`Kernel::slice_len`](super::Kernel::slice_len).
    pub slice_len: usize,
}

pub const IFMA: Tuning = Tuning { name: "ifma", slice_len: 4096 };
#[cfg(target_arch = "x86_64")]
pub const AVX512: Tuning = Tuning { name: "avx512", slice_len: 4096 };
#[cfg(target_arch = "x86_64")]
pub const AVX2: Tuning = Tuning { name: "avx2", slice_len: 4096 };
pub const SCALAR: Tuning = Tuning { name: "scalar", slice_len: 1024 };
