//! Pollard's rho with Brent's cycle finding, on two limbs.
//!
//! It finds a prime p in about sqrt(p) steps and needs no setup, so it beats the curves only up to
//! about 16 bits (Brent, "An improved Monte Carlo factorization algorithm", 1980).

use dashu_int::ops::Gcd;

use super::ring::{Limbs, Ring};
use super::schedule::RHO_STEPS;
use crate::factor::Number;

/// Makes one short attempt on an odd `n`, if it fits 128 bits. The result may be 1 or `n`.
pub fn split(n: &Number) -> Option<Number> {
    u128::try_from(n).ok()?;
    // This ring reduces every result, so sums may be chained.
    let ring = Limbs::<2>::new(n);
    let one = ring.one();
    let (mut anchor, mut walker, mut product) = (one, one, one);
    for step in 1..=RHO_STEPS {
        walker = ring.add(&ring.square(&walker), &one);
        product = ring.mul(&product, &ring.sub(&walker, &anchor));
        if step.is_power_of_two() {
            anchor = walker;
        }
    }
    ring.lanes(&product).pop().map(|product| product.gcd(n))
}
