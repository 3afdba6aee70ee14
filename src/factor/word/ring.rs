//! Arithmetic modulo several odd words at once, one in each lane.
//!
//! Vector code is compiled with its instructions only where it is inlined into a kernel's entry
//! point. So all that is generic over [`Ring`] is `#[inline(always)]`, and keeps ring operations out
//! of closures.

/// The most lanes that any ring has.
pub const MAX_LANES: usize = 32;

/// A word for each lane. Those past a ring's own lanes mean nothing.
pub type Words = [u64; MAX_LANES];

/// A bit for each lane.
pub type LaneMask = u32;

/// The bits that IFMA's multiplier takes from each factor.
pub const LIMB_BITS: u32 = 52;

/// The size of a modulus. Those that share a ring have the same width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    OneLimb,
    TwoLimbs,
}

impl Width {
    pub const ALL: [Self; 2] = [Self::OneLimb, Self::TwoLimbs];

    #[inline]
    pub fn of(n: u64, limb_bits: u32) -> Self {
        if n >> limb_bits == 0 { Self::OneLimb } else { Self::TwoLimbs }
    }
}

/// The integers modulo an odd number above 2^20 in each lane.
///
/// A ring may reduce lazily, which limits how results combine. The results of `residue`, `mul` and
/// `square` are *reduced*. Every argument must be a sum or difference of at most four reduced
/// values, and the one that `sub` takes away must be reduced.
pub trait Ring {
    const LANES: usize;
    type Residue: Copy;

    fn moduli(&self) -> &Words;
    /// Converts values that are below both their moduli and 2^32.
    fn residue(&self, values: &Words) -> Self::Residue;
    fn add(&self, a: Self::Residue, b: Self::Residue) -> Self::Residue;
    fn sub(&self, a: Self::Residue, b: Self::Residue) -> Self::Residue;
    fn mul(&self, a: Self::Residue, b: Self::Residue) -> Self::Residue;
    /// Takes `if_set` in the lanes of `mask`, and `if_clear` in the others.
    fn select(mask: LaneMask, if_set: Self::Residue, if_clear: Self::Residue) -> Self::Residue;
    /// The lanes in which `a` is 0.
    fn zeros(&self, a: Self::Residue) -> LaneMask;
    /// The gcd of a reduced value with the modulus.
    fn gcds(&self, a: Self::Residue) -> Words;
    /// The lanes whose word has the given bit set.
    fn lanes_with_bit(&self, words: &Words, bit: u32) -> LaneMask;

    #[inline(always)]
    fn square(&self, a: Self::Residue) -> Self::Residue {
        self.mul(a, a)
    }

    /// Computes a word for each of this ring's lanes.
    #[inline(always)]
    fn words(mut word: impl FnMut(usize) -> u64) -> Words {
        let mut words = [0; MAX_LANES];
        for (lane, slot) in words[..Self::LANES].iter_mut().enumerate() {
            *slot = word(lane);
        }
        words
    }
}

/// An algorithm that is written once for every [`Ring`]. See [`Kernel::run`](super::Kernel::run).
pub trait Algorithm {
    type Output;
    fn run<R: Ring>(self, ring: &R) -> Self::Output;
}
