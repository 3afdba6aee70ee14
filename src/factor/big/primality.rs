//! The Baillie-PSW test, for odd numbers above 2^64.
//!
//! It costs one modular power for almost any composite and about four for a prime. No composite
//! is known to pass it (Baillie and Wagstaff, "Lucas pseudoprimes", 1980).

use dashu_int::monty::MontgomeryRepr;
use dashu_int::ops::SquareRootRem;

use crate::factor::Number;
use crate::factor::word::is_jacobi_negative;

pub fn is_probable_prime(n: &Number) -> bool {
    let ring = MontgomeryRepr::new(n.clone());
    is_strong_probable_prime(n, &ring) && is_strong_lucas_probable_prime(n, &ring)
}

/// The Miller-Rabin test to base 2.
fn is_strong_probable_prime(n: &Number, ring: &MontgomeryRepr) -> bool {
    let (odd, twos) = split_twos(n - 1u8);
    let one = ring.reduce(1u8);
    let minus_one = -&one;
    let mut power = ring.reduce(2u8).pow(&odd);
    if power == one {
        return true;
    }
    for _ in 0..twos {
        if power == minus_one {
            return true;
        }
        power = power.sqr();
    }
    false
}

fn is_strong_lucas_probable_prime(n: &Number, ring: &MontgomeryRepr) -> bool {
    let Some(discriminant) = selfridge_discriminant(n) else { return false };
    let (odd, twos) = split_twos(n + 1u8);
    let (u, mut v, mut q_power) = ring.lucas_uv(1, (1 - discriminant) / 4, &odd);
    if u.is_zero() {
        return true;
    }
    for _ in 0..twos {
        if v.is_zero() {
            return true;
        }
        v = v.sqr() - &q_power - &q_power;
        q_power = q_power.sqr();
    }
    false
}

/// The first of 5, -7, 9, -11, ... whose Jacobi symbol over `n` is -1. A square has none.
fn selfridge_discriminant(n: &Number) -> Option<i32> {
    if n.sqrt_rem().1.is_zero() {
        return None;
    }
    // Each candidate D is 1 modulo 4, so by reciprocity (D / n) = (n / |D|).
    let size = (5..).step_by(2).find(|&size: &u64| is_jacobi_negative(n % size, size))? as i32;
    Some(if size % 4 == 1 { size } else { -size })
}

/// Writes `n` as `odd * 2^twos`.
fn split_twos(n: Number) -> (Number, usize) {
    let twos = n.trailing_zeros().unwrap_or(0);
    (n >> twos, twos)
}
