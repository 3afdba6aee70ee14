//! Factor refinement: rewrites a product so that its bases are pairwise coprime.
//!
//! It takes a few gcds, and at worst quadratically many in the number of primes (Bach, Driscoll
//! and Shallit, "Factor refinement", 1993).

use dashu_int::ops::Gcd;

use crate::factor::Number;

/// Returns `a * b` as powers of pairwise coprime bases above 1, of which `a` and `b` are each a
/// product too.
pub fn refine(a: Number, b: Number) -> Vec<(Number, u32)> {
    let mut coprime: Vec<(Number, u32)> = Vec::new();
    let mut pending = vec![(a, 1), (b, 1)];
    while let Some((base, exponent)) = pending.pop() {
        if base.is_one() {
            continue;
        }
        let mut gcds = coprime.iter().map(|(other, _)| (&base).gcd(other)).enumerate();
        let Some((index, common)) = gcds.find(|(_, gcd)| !gcd.is_one()) else {
            coprime.push((base, exponent));
            continue;
        };
        let mut common_exponent = 0;
        for (mut base, exponent) in [(base, exponent), coprime.swap_remove(index)] {
            common_exponent += exponent * base.remove(&common).unwrap_or(0) as u32;
            pending.push((base, exponent));
        }
        pending.push((common, common_exponent));
    }
    coprime
}

/// Finds a proper divisor of `base`, unless the share of `n` that is made of `base`'s primes is a
/// power of `base`. `n` is nonzero.
pub fn split_by(base: &Number, n: &Number) -> Option<Number> {
    let mut rest = n.clone();
    rest.remove(base);
    Some(base.gcd(rest)).filter(|common| !common.is_one())
}
