//! The pieces of a partial factorization.

/// Screening gives every prime below this bound a part of its own.
pub const SCREENED_BELOW: u64 = 1024;

/// One `base^exponent` of a partial factorization.
///
/// The bases of a factorization ascend, exceed 1 and are pairwise coprime, and none is a perfect
/// power. So a base that is not prime has at least two distinct primes, which no other base has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part<N> {
    pub base: N,
    pub exponent: u32,
    pub kind: Kind,
}

/// What is known about a base.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// No primality test has run.
    Untested,
    /// Not prime.
    Composite,
    /// The product of two distinct primes: composite, with no prime up to its cube root.
    Semiprime,
    /// Proven below 2^64. A larger base has passed the Baillie-PSW test.
    Prime,
}
