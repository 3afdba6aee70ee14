//! One row of constants for each kernel. None affects an answer.

pub struct Tuning {
    /// As `MULGAME_KERNEL` spells it.
    pub name: &'static str,
    /// See [`Kernel::slice_len`](super::Kernel::slice_len).
    pub slice_len: usize,
    /// The blocks of 64 primes to try on a word above 2^32 that is to be factored completely.
    pub deep_screen_blocks: usize,
    /// How many vectors of words a ring interleaves to hide each instruction's latency, from the
    /// narrowest ring to the widest. A scalar counts as a vector of one lane.
    pub interleaved: [usize; 3],
    /// Up to this many words finish sooner in scalar code than in mostly empty vectors.
    pub max_scalar_words: usize,
    /// The time of one product above 64 bits in all of a vector's lanes, in scalar products.
    pub big_product_time: u64,
}

/// Measured on AMD Zen 5.
#[cfg(target_arch = "x86_64")]
pub const IFMA: Tuning = Tuning {
    name: "ifma",
    slice_len: 4096,
    deep_screen_blocks: 6,
    interleaved: [4, 4, 4],
    max_scalar_words: 0,
    big_product_time: 1,
};

/// The widest ring's interleaving was measured on Intel Skylake. The rest follows its neighbours.
#[cfg(target_arch = "x86_64")]
pub const AVX512: Tuning = Tuning {
    name: "avx512",
    slice_len: 4096,
    deep_screen_blocks: 6,
    interleaved: [4, 4, 3],
    max_scalar_words: 4,
    big_product_time: 2,
};

/// Measured on AMD Zen 3.
#[cfg(target_arch = "x86_64")]
pub const AVX2: Tuning = Tuning {
    name: "avx2",
    slice_len: 4096,
    deep_screen_blocks: 12,
    interleaved: [4, 4, 3],
    max_scalar_words: 4,
    big_product_time: 2,
};

/// Measured on AMD Zen 3 and Zen 5.
pub const SCALAR: Tuning = Tuning {
    name: "scalar",
    slice_len: 1024,
    deep_screen_blocks: 6,
    interleaved: [4, 4, 4],
    max_scalar_words: usize::MAX,
    big_product_time: 1,
};
