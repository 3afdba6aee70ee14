//! Parts the primes that lie in different algebraic factors of numbers b^k ± 1.
//!
//! It takes the gcd of n with every such number, so it needs no form of n itself: divisors and
//! products split as well. A run of them is multiplied together first, and nearly always that one
//! gcd rules out all.

use dashu_int::ops::Gcd;

use crate::factor::Number;
use crate::factor::big::{Stop, Stopped, poll, poll_at};

const MAX_BASE: u32 = 100;

/// Every base goes up to one size of b^k before any goes on to the next, as the small ones are
/// likelier.
const BITS: [f64; 3] = [0.0, 512.0, 4096.0];

const EXPONENTS_PER_STEP: usize = 512;

#[derive(Clone)]
pub struct Algebraic {
    /// The index in [`BITS`] of the size that is being approached.
    pass: usize,
    base: u32,
    /// The exponents up to this are done.
    exponent: usize,
}

impl Default for Algebraic {
    fn default() -> Self {
        Self::starting_at(1, 2)
    }
}

impl Algebraic {
    fn starting_at(pass: usize, base: u32) -> Self {
        Self { pass, base, exponent: greatest_exponent(base, BITS[pass - 1]) }
    }

    pub fn is_done(&self) -> bool {
        self.pass == BITS.len()
    }

    pub fn step(&mut self, n: &Number, stop: Stop) -> Result<Vec<Number>, Stopped> {
        let greatest = greatest_exponent(self.base, BITS[self.pass]);
        let exponents = self.exponent + 1..=greatest.min(self.exponent + EXPONENTS_PER_STEP);
        let last_power = Number::from(self.base).pow(self.exponent) % n;

        // (b^k - 1)(b^k + 1) is b^2k - 1.
        let (mut square, mut product) = (last_power.sqr() % n, Number::ONE);
        for exponent in exponents.clone() {
            poll_at(exponent, stop)?;
            square = square * self.base.pow(2) % n;
            product = product * (&square + n - 1u8) % n;
        }
        let shared = product.gcd(n);
        let mut divisors = Vec::new();
        if !shared.is_one() {
            let mut power = last_power % &shared;
            for exponent in exponents.clone() {
                poll(stop)?;
                power = power * self.base % &shared;
                divisors.push((&power + &shared - 1u8).gcd(&shared));
                divisors.push((&power + 1u8).gcd(&shared));
                if self.base == 2 && exponent % 4 == 2 {
                    divisors.push(aurifeuillian_half(exponent).gcd(&shared));
                }
            }
        }

        self.exponent = *exponents.end();
        if self.exponent == greatest {
            *self = match next_base(self.base) {
                base @ ..=MAX_BASE => Self::starting_at(self.pass, base),
                _ => Self::starting_at(self.pass + 1, 2),
            };
        }
        Ok(divisors)
    }
}

fn greatest_exponent(base: u32, bits: f64) -> usize {
    (bits / f64::from(base).log2()) as usize
}

/// A perfect power's numbers are among its root's.
fn next_base(base: u32) -> u32 {
    let is_power = |base: u32| (2..=base.isqrt()).any(|root| root.pow(base.ilog(root)) == base);
    let mut next = base + 1;
    while is_power(next) {
        next += 1;
    }
    next
}

/// The first factor of 2^(4j - 2) + 1 = (2^(2j - 1) - 2^j + 1)(2^(2j - 1) + 2^j + 1).
fn aurifeuillian_half(exponent: usize) -> Number {
    (Number::ONE << (exponent / 2)) + 1u8 - (Number::ONE << exponent.div_ceil(4))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_bases_reach_4096_bits() {
        let stranger = Number::ones(127);
        let n = (Number::from(99u8).pow(617) + 1u8) * &stranger;
        let (mut method, mut divisors) = (Algebraic::starting_at(2, 99), Vec::new());
        while !method.is_done() {
            divisors.extend(method.step(&n, &|| false).unwrap());
        }
        assert!(divisors.contains(&(n / stranger)));
    }
}
