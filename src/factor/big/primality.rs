//! The Baillie-PSW test, for odd numbers above 2^64.
//!
//! It costs one modular power for almost any composite and about four for a prime. No composite
//! is known to pass it (Baillie and Wagstaff, "Lucas pseudoprimes", 1980).

use dashu_int::monty::{Montgomery, MontgomeryRepr};
use dashu_int::ops::{BitTest, SquareRootRem};

use super::{Stop, Stopped, poll_at};
use crate::factor::word::is_jacobi_negative;
use crate::factor::{Kind, Number, SCREENED_BELOW, is_prime_u64};

/// Up to this size a whole test takes under a millisecond, so it uses the library's ladders, which
/// are faster but cannot stop.
const UNPOLLED_BITS: usize = 768;

/// The kind of a screened `base` that is no perfect power.
pub fn kind_of(base: &Number, stop: Stop) -> Result<Kind, Stopped> {
    Ok(match u64::try_from(base) {
        Ok(word) => word_kind(word),
        Err(_) if is_probable_prime(base, stop)? => Kind::Prime,
        Err(_) => Kind::Composite,
    })
}

/// The kind of a screened word that is no perfect power.
pub fn word_kind(base: u64) -> Kind {
    if is_prime_u64(base) {
        Kind::Prime
    } else if base < SCREENED_BELOW.pow(3) {
        Kind::Semiprime
    } else {
        Kind::Composite
    }
}

pub fn is_probable_prime(n: &Number, stop: Stop) -> Result<bool, Stopped> {
    let ring = MontgomeryRepr::new(n.clone());
    Ok(is_strong_probable_prime(n, &ring, stop)? && is_strong_lucas_probable_prime(n, &ring, stop)?)
}

/// The Miller-Rabin test to base 2.
fn is_strong_probable_prime(
    n: &Number,
    ring: &MontgomeryRepr,
    stop: Stop,
) -> Result<bool, Stopped> {
    let (odd, twos) = split_twos(n - 1u8);
    let one = ring.reduce(1u8);
    let minus_one = -&one;
    let mut power = one.clone();
    if n.bit_len() <= UNPOLLED_BITS {
        power = ring.reduce(2u8).pow(&odd);
    } else {
        for bit in (0..odd.bit_len()).rev() {
            poll_at(bit, stop)?;
            power = if odd.bit(bit) { power.sqr().dbl() } else { power.sqr() };
        }
    }
    if power == one {
        return Ok(true);
    }
    for step in 1..=twos {
        if power == minus_one {
            return Ok(true);
        }
        poll_at(step, stop)?;
        power = power.sqr();
    }
    Ok(false)
}

fn is_strong_lucas_probable_prime(
    n: &Number,
    ring: &MontgomeryRepr,
    stop: Stop,
) -> Result<bool, Stopped> {
    let Some(discriminant) = selfridge_discriminant(n) else { return Ok(false) };
    let (odd, twos) = split_twos(n + 1u8);
    let q = (1 - discriminant) / 4;
    let (is_u_zero, mut v, mut q_power) = if n.bit_len() <= UNPOLLED_BITS {
        let (u, v, q_power) = ring.lucas_uv(1, q, &odd);
        (u.is_zero(), v, q_power)
    } else {
        // V(k), V(k + 1) and Q^k, for ever longer prefixes k of `odd`.
        let (mut v, mut next, mut q_power) = (ring.reduce(2u8), ring.reduce(1u8), ring.reduce(1u8));
        for bit in (0..odd.bit_len()).rev() {
            poll_at(bit, stop)?;
            let between = &v * &next - &q_power;
            (v, next, q_power) = if odd.bit(bit) {
                let after = next.sqr() - times(&q_power, 2 * q);
                (between, after, times(&q_power.sqr(), q))
            } else {
                (v.sqr() - &q_power - &q_power, between, q_power.sqr())
            };
        }
        // D U(k) = 2 V(k + 1) - V(k), and D is a unit.
        (next.dbl() == v, v, q_power)
    };
    if is_u_zero {
        return Ok(true);
    }
    for step in 1..=twos {
        if v.is_zero() {
            return Ok(true);
        }
        poll_at(step, stop)?;
        v = v.sqr() - &q_power - &q_power;
        q_power = q_power.sqr();
    }
    Ok(false)
}

/// Multiplies by a small nonzero `factor` with a few additions.
fn times<'a>(value: &Montgomery<'a>, factor: i32) -> Montgomery<'a> {
    let size = factor.unsigned_abs();
    let product = (0..size.ilog2()).rev().fold(value.clone(), |sum, bit| {
        if size >> bit & 1 == 1 { sum.dbl() + value } else { sum.dbl() }
    });
    if factor < 0 { -product } else { product }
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
pub fn split_twos(n: Number) -> (Number, usize) {
    let twos = n.trailing_zeros().unwrap_or(0);
    (n >> twos, twos)
}
