//! Fermat's method: n = a^2 - b^2 for an a just above sqrt(n), if two divisors are close.
//!
//! Small moduli rule out nearly every a, so that hardly any square root is taken.

use dashu_int::ops::{SquareRoot, SquareRootRem};

use crate::factor::Number;

/// The values of a that are tried in all, and in one step.
const TRIES: u32 = 13 * TRIES_PER_STEP;
const TRIES_PER_STEP: u32 = 8_192;

/// Coprime, and small enough for a bit of one word to stand for each residue.
const MODULI: [u32; 13] = [64, 63, 55, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47];

#[derive(Clone, Default)]
pub struct Fermat {
    tried: u32,
}

impl Fermat {
    pub fn is_done(&self) -> bool {
        self.tried >= TRIES
    }

    /// For an `n` that is no square.
    pub fn step(&mut self, n: &Number) -> Option<Number> {
        let first = n.sqrt() + 1u8 + self.tried;
        self.tried += TRIES_PER_STEP;
        let masks = MODULI.map(|modulus| possible_offsets(n % modulus, &first % modulus, modulus));
        let is_possible = |offset: &u32| {
            MODULI.iter().zip(masks).all(|(modulus, mask)| mask >> (offset % modulus) & 1 == 1)
        };
        (0..TRIES_PER_STEP).filter(is_possible).find_map(|offset| {
            let a = &first + offset;
            let (b, remainder) = (a.sqr() - n).sqrt_rem();
            remainder.is_zero().then(|| a - b)
        })
    }
}

/// A bit for each offset from `first` at which a^2 - n is a square modulo `modulus`.
fn possible_offsets(n: u32, first: u32, modulus: u32) -> u64 {
    let squares = (0..modulus).fold(0u64, |squares, root| squares | 1 << (root * root % modulus));
    (0..modulus).fold(0, |offsets, offset| {
        let difference = ((first + offset).pow(2) + modulus - n) % modulus;
        offsets | (squares >> difference & 1) << offset
    })
}
