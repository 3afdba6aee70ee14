//! Parts the primes that lie in different algebraic factors of numbers b^k ± 1.
//!
//! It takes the gcd of n with every such number, so it needs no form of n itself: divisors and
//! products split as well. A run of them is multiplied together first, and nearly always that one
//! gcd rules out all.

use dashu_int::ops::Gcd;

use crate::factor::Number;
use crate::factor::big::{Stop, Stopped, poll, poll_at};

const MAX_BASE: u32 = 100;

/// The size of the greatest b^k.
const MAX_BITS: f64 = 4096.0;

const EXPONENTS_PER_STEP: usize = 512;

#[derive(Clone)]
pub struct Algebraic {
    base: u32,
    /// The exponents up to this are done.
    exponent: usize,
    /// That power of the base, modulo a multiple of n.
    power: Number,
}

impl Default for Algebraic {
    fn default() -> Self {
        Self::from_base(2)
    }
}

impl Algebraic {
    fn from_base(base: u32) -> Self {
        Self { base, exponent: 0, power: Number::ONE }
    }

    pub fn is_done(&self) -> bool {
        self.base > MAX_BASE
    }

    pub fn step(&mut self, n: &Number, stop: Stop) -> Result<Vec<Number>, Stopped> {
        let greatest = (MAX_BITS / f64::from(self.base).log2()) as usize;
        let exponents = self.exponent + 1..=greatest.min(self.exponent + EXPONENTS_PER_STEP);

        // (b^k - 1)(b^k + 1) is b^2k - 1.
        let (mut square, mut product) = (self.power.sqr() % n, Number::ONE);
        for exponent in exponents.clone() {
            poll_at(exponent, stop)?;
            square = square * self.base.pow(2) % n;
            product = product * (&square + n - 1u8) % n;
        }
        let shared = product.gcd(n);
        let mut divisors = Vec::new();
        if !shared.is_one() {
            let mut power = &self.power % &shared;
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
        self.power = &self.power * Number::from(self.base).pow(exponents.count()) % n;
        if self.exponent == greatest {
            *self = Self::from_base(next_base(self.base));
        }
        Ok(divisors)
    }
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
        let (mut method, mut divisors) = (Algebraic::from_base(99), Vec::new());
        while !method.is_done() {
            divisors.extend(method.step(&n, &|| false).unwrap());
        }
        assert!(divisors.contains(&(n / stranger)));
    }
}
