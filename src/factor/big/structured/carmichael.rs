//! Splits a Carmichael number by the Miller-Rabin test that exposes it.
//!
//! If a^e = 1 (mod n) for every a, then at least half of all a pass a square root of 1 other than
//! ±1 on the way there, and that root less 1 shares a factor with n. For a Carmichael number, e is
//! the number less 1, and the same e splits its divisors.

use dashu_int::monty::MontgomeryRepr;
use dashu_int::ops::{BitTest, Gcd};

use crate::factor::Number;
use crate::factor::big::primality::split_twos;
use crate::factor::big::{Stop, Stopped, poll_at};

/// The exponents that are kept: from the composite's two first multiples and its two last.
pub const MAX_EXPONENTS: usize = 4;

/// The values of a that one exponent gets.
const TRIES: u64 = 40;

#[derive(Clone)]
pub struct Carmichael {
    /// Those that have not failed yet. The last is being tried.
    exponents: Vec<Number>,
    tried: u64,
}

impl Carmichael {
    pub fn new(target: &Number) -> Self {
        Self { exponents: vec![target - 1u8], tried: 0 }
    }

    pub fn for_piece(&self, piece: &Number) -> Self {
        let mut exponents = self.exponents.clone();
        if exponents.len() == MAX_EXPONENTS {
            exponents.remove(MAX_EXPONENTS / 2);
        }
        exponents.push(piece - 1u8);
        exponents.dedup();
        Self { exponents, tried: 0 }
    }

    pub fn is_done(&self) -> bool {
        self.exponents.is_empty()
    }

    /// Tries one a. The divisor may be trivial.
    pub fn step(&mut self, n: &Number, stop: Stop) -> Result<Number, Stopped> {
        let Some(exponent) = self.exponents.last() else { return Ok(Number::ONE) };
        let (odd, twos) = split_twos(exponent.clone());
        let ring = MontgomeryRepr::new(n.clone());
        // Numbers have been built to pass the test for all small a.
        let a = ring.reduce(fastrand::Rng::with_seed(self.tried).u64(2..));
        let (one, mut power) = (ring.reduce(1u8), a.clone());
        for bit in (0..odd.bit_len() - 1).rev() {
            poll_at(bit, stop)?;
            power = if odd.bit(bit) { power.sqr() * &a } else { power.sqr() };
        }
        for step in 1..=twos {
            poll_at(step, stop)?;
            let square = power.sqr();
            if square == one {
                break;
            }
            power = square;
        }
        let divisor = (&power - &one).residue().gcd(n);
        self.tried += 1;
        if self.tried == TRIES || divisor.is_one() && power != -one {
            self.exponents.pop();
            self.tried = 0;
        }
        Ok(divisor)
    }
}
