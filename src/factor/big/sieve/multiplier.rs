//! Chooses the small k for which kn is a square modulo most small primes (Knuth and Schroeppel).
//!
//! Only k with kn = 1 (mod 8) compete. They allow polynomials whose values are half as large and
//! always even, which is worth more than any other k is likely to gain.

use std::sync::LazyLock;

use crate::factor::Number;
use crate::factor::word::primes_below;

/// The multipliers in each odd class modulo 8.
const CHOICES: usize = 64;

const SCORED_BELOW: usize = 1024;

/// What one prime adds to the score of each multiplier.
struct Scorer {
    prime: u32,
    is_square: Vec<bool>,
    /// The symbol of each odd k over the prime, by k's class.
    symbols: [[i8; CHOICES]; 4],
    /// The bits that one root takes from a value, on average.
    bits: f32,
}

static SCORERS: LazyLock<Vec<Scorer>> = LazyLock::new(|| {
    let scorer = |prime: usize| {
        let mut is_square = vec![false; prime];
        (0..=prime / 2).for_each(|root| is_square[root * root % prime] = true);
        let symbol = |k: usize| match k % prime {
            0 => 0,
            residue if is_square[residue] => 1,
            _ => -1,
        };
        let symbols = [1, 3, 5, 7].map(|class| std::array::from_fn(|i| symbol(8 * i + class)));
        let bits = (prime as f32).log2() / (prime - 1) as f32;
        Scorer { prime: prime as u32, is_square, symbols, bits }
    };
    primes_below(SCORED_BELOW).skip(1).map(scorer).collect()
});

/// The best multiplier for an odd `n`, judged by so many small `primes`.
pub fn choose(n: &Number, primes: usize) -> u32 {
    let class = u32::from(n % 8u8);
    let multiplier = |choice: usize| 8 * choice as u32 + class;
    let mut scores: [f32; CHOICES] = std::array::from_fn(|i| -(multiplier(i) as f32).log2() / 2.0);
    for Scorer { prime, is_square, symbols, bits } in SCORERS.iter().take(primes) {
        let sign = if is_square[(n % *prime) as usize] { 1 } else { -1 };
        // A prime of k has one root, and its square divides no value.
        let of_k = bits * (prime - 1) as f32 / *prime as f32;
        for (score, &symbol) in scores.iter_mut().zip(&symbols[class as usize / 2]) {
            *score += if symbol == 0 { of_k } else { f32::from(1 + symbol * sign) * bits };
        }
    }
    let is_squarefree = |k: u32| (3..=k.isqrt()).all(|root| !k.is_multiple_of(root * root));
    let choices = (0..CHOICES).filter(|&choice| is_squarefree(multiplier(choice)));
    choices.max_by(|&a, &b| scores[a].total_cmp(&scores[b])).map_or(class, multiplier)
}
