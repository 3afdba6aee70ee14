//! The right answers from position 1, worked out without the code under test.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use dashu_int::UBig;
use fastrand::Rng;
use mulgame::proto::Outcome;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Value {
    pub outcome: Outcome,
    pub plies: u32,
}

impl Value {
    pub const TIE: Self = Self { outcome: Outcome::Tie, plies: 0 };

    /// Whoever makes the last move wins.
    pub fn won_in(plies: u32) -> Self {
        let outcome =
            if plies % 2 == 1 { Outcome::FirstPlayerWins } else { Outcome::SecondPlayerWins };
        Self { outcome, plies }
    }
}

/// Multiplies up to the target, where the server divides down from it.
pub fn reach(target: &UBig, min: u64, max: u64) -> Value {
    let (mut bound, mut plies) = (UBig::ONE, 0);
    while bound < *target {
        bound *= if plies % 2 == 0 { max } else { min };
        plies += 1;
    }
    Value::won_in(plies)
}

/// The Grundy value of each target of reach, from the definition. Index 0 is unused.
pub fn grundy_values(len: usize) -> Vec<u32> {
    let mut values = vec![0; len];
    for target in 2..len {
        let is_reached = |value| (2..=9).any(|by| values[target.div_ceil(by)] == value);
        values[target] = (0..=8).find(|&value| !is_reached(value)).unwrap();
    }
    values
}

/// From the exponents of the target's primes.
pub fn exact(exponents: impl IntoIterator<Item = u32>) -> Value {
    let mut exponents = exponents.into_iter();
    match [exponents.next(), exponents.next(), exponents.next()] {
        [only, None, _] => Value::won_in(only.unwrap_or(0)),
        [Some(a), Some(b), None] if a.abs_diff(b) <= 1 => Value::won_in(a + b),
        _ => Value::TIE,
    }
}

/// A 64-bit number that was built from its primes.
pub struct Composed {
    pub target: u64,
    /// The exponent of each prime.
    pub powers: BTreeMap<u64, u32>,
}

impl Composed {
    /// Up to four primes of up to 24 bits, often repeated, so that every outcome is common.
    pub fn random(rng: &mut Rng) -> Self {
        static PRIMES: LazyLock<Vec<u64>> = LazyLock::new(|| primes_below(1 << 24));
        let mut number = Self { target: 1, powers: BTreeMap::new() };
        for _ in 0..rng.u32(1..=4) {
            let prime = PRIMES[rng.usize(..PRIMES.len()) >> rng.u32(..16)];
            let exponent = [1, 1, 1, 2, 3][rng.usize(..5)];
            let power = prime.checked_pow(exponent);
            if let Some(product) = power.and_then(|power| power.checked_mul(number.target)) {
                number.target = product;
                *number.powers.entry(prime).or_default() += exponent;
            }
        }
        number
    }

    pub fn value(&self) -> Value {
        exact(self.powers.values().copied())
    }
}

fn primes_below(limit: usize) -> Vec<u64> {
    let (mut is_composite, mut primes) = (vec![false; limit], Vec::new());
    for n in 2..limit {
        if !is_composite[n] {
            primes.push(n as u64);
            (n * n..limit).step_by(n).for_each(|multiple| is_composite[multiple] = true);
        }
    }
    primes
}
