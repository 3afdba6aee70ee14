//! Arithmetic modulo several odd words at once, one in each lane.
//!
//! All that is generic over [`Ring`] is `#[inline(always)]`, closures included, or it would be
//! compiled without the kernel's instructions.

// Elsewhere only the tests run the vector rings, on the model.
#![cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]

mod doubles;
mod integers;
pub mod one_double;
pub mod one_limb;
pub mod scalar;
pub mod two_doubles;
pub mod two_limbs;

/// The most lanes that any ring has.
pub const MAX_LANES: usize = 32;

/// A word for each lane. Those past a ring's own lanes mean nothing.
pub type Words = [u64; MAX_LANES];

/// A bit for each lane.
pub type LaneMask = u32;

/// The integers modulo an odd number above 2^20 in each lane.
///
/// A ring may reduce lazily, which limits how results combine. The results of `residue` and of
/// the products are *reduced*, and a *term* is a reduced value that is added or taken away.
pub trait Ring {
    const LANES: usize;
    type Residue: Copy;

    fn moduli(&self) -> &Words;
    /// Converts values that are below their moduli.
    fn residue(&self, values: &Words) -> Self::Residue;
    fn add(&self, a: Self::Residue, b: Self::Residue) -> Self::Residue;
    /// `b` is reduced.
    fn sub(&self, a: Self::Residue, b: Self::Residue) -> Self::Residue;
    /// Each argument has at most two terms.
    fn mul(&self, a: Self::Residue, b: Self::Residue) -> Self::Residue;
    /// `a * b - c`, for reduced arguments.
    fn mul_sub(&self, a: Self::Residue, b: Self::Residue, c: Self::Residue) -> Self::Residue;
    /// Takes `a` in the lanes whose word has the given bit set, and `b` in the others.
    fn select(&self, words: &Words, bit: u32, a: Self::Residue, b: Self::Residue) -> Self::Residue;
    /// The lanes in which `a`, of at most three terms, is 0.
    fn zeros(&self, a: Self::Residue) -> LaneMask;
    /// The gcd of a reduced value with the modulus.
    fn gcds(&self, a: Self::Residue) -> Words;
    /// The lanes whose word has the given bit set.
    fn lanes_with_bit(&self, words: &Words, bit: u32) -> LaneMask;

    #[inline(always)]
    fn square(&self, a: Self::Residue) -> Self::Residue {
        self.mul(a, a)
    }

    /// `a * a - c`, for reduced arguments.
    #[inline(always)]
    fn square_sub(&self, a: Self::Residue, c: Self::Residue) -> Self::Residue {
        self.mul_sub(a, a, c)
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

/// An algorithm that is written once for every [`Ring`].
pub trait Algorithm {
    type Output;
    fn run<R: Ring>(self, ring: &R) -> Self::Output;
}
