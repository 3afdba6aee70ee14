//! Trial division by the primes below [`SCREENED_BELOW`].
//!
//! One pass over the number gives its remainder by as many primes as fit a word together, so a
//! 4,096-bit number takes some twenty passes.

use std::sync::LazyLock;

use crate::factor::word::primes_below;
use crate::factor::{Kind, Number, Part, SCREENED_BELOW};

/// Consecutive primes whose product fits a word.
struct Group {
    primes: Vec<u64>,
    product: u64,
}

static GROUPS: LazyLock<Vec<Group>> = LazyLock::new(|| {
    let mut groups: Vec<Group> = Vec::new();
    for prime in primes_below(SCREENED_BELOW as usize).map(|prime| prime as u64) {
        if let Some(group) = groups.last_mut()
            && let Some(product) = group.product.checked_mul(prime)
        {
            group.primes.push(prime);
            group.product = product;
        } else {
            groups.push(Group { primes: vec![prime], product: prime });
        }
    }
    groups
});

/// Divides the small primes out of a nonzero `n`, and returns them in ascending order.
pub fn remove_small_primes(n: &mut Number) -> Vec<Part<Number>> {
    let mut parts = Vec::new();
    for group in GROUPS.iter() {
        let remainder = &*n % group.product;
        for &prime in group.primes.iter().filter(|&&prime| remainder.is_multiple_of(prime)) {
            let base = Number::from(prime);
            if let Some(exponent) = n.remove(&base) {
                parts.push(Part { base, exponent: exponent as u32, kind: Kind::Prime });
            }
        }
    }
    parts
}
