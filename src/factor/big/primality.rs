//! The Baillie-PSW test, for odd numbers above 2^64.
//!
//! It costs one modular power for almost any composite and about four for a prime. No composite
//! is known to pass it (Baillie and Wagstaff, "Lucas pseudoprimes", 1980).

use dashu_int::monty::MontgomeryRepr;
use dashu_int::ops::SquareRootRem;

use crate::factor::Number;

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

/// The first of 5, -7, 9, -11, ... whose Jacobi symbol over `n` is -1, or `None` if the search
/// shows `n` to be composite.
fn selfridge_discriminant(n: &Number) -> Option<i32> {
    // A square has no such discriminant.
    if n.sqrt_rem().1.is_zero() {
        return None;
    }
    // Each candidate D is 1 modulo 4, so by reciprocity (D / n) = (n / |D|).
    let (size, symbol) = (5u32..)
        .step_by(2)
        .map(|size| (size, jacobi(n % size, size)))
        .find(|&(_, symbol)| symbol != 1)?;
    let sign = if size % 4 == 1 { 1 } else { -1 };
    (symbol == -1).then_some(sign * size as i32)
}

/// The Jacobi symbol (a / n), for odd `n`.
fn jacobi(mut a: u32, mut n: u32) -> i32 {
    let mut symbol = 1;
    while a != 0 {
        let twos = a.trailing_zeros();
        a >>= twos;
        if twos % 2 == 1 && matches!(n % 8, 3 | 5) {
            symbol = -symbol;
        }
        if a % 4 == 3 && n % 4 == 3 {
            symbol = -symbol;
        }
        (a, n) = (n % a, a);
    }
    if n == 1 { symbol } else { 0 }
}

/// Writes `n` as `odd * 2^twos`.
fn split_twos(n: Number) -> (Number, usize) {
    let twos = n.trailing_zeros().unwrap_or(0);
    (n >> twos, twos)
}
