//! The first stages of Pollard's p - 1 method and of Williams's p + 1 method.
//!
//! A seed is raised to every prime power up to a bound, which makes it the identity modulo each
//! prime p whose group has such an order. The power of two is kept for last. If several primes get
//! there together, squaring once at a time parts them at least half of the time, as in the
//! Miller-Rabin test, and otherwise another seed starts.

use std::sync::LazyLock;

use dashu_int::monty::{Montgomery, MontgomeryRepr};
use dashu_int::ops::{BitTest, Gcd};

use crate::factor::Number;
use crate::factor::big::{Stop, Stopped, poll};
use crate::factor::word::{is_jacobi_negative, primes_below};

const P_MINUS_ONE_BOUND: usize = 200_000;
const P_PLUS_ONE_BOUND: usize = 20_000;

/// For p - 1, another seed starts only if every prime of n was caught at once.
const P_MINUS_ONE_SEEDS: usize = 32;

/// A seed s serves for p + 1 if s^2 - 4 is no square modulo p. For these fractions that is -3, -1,
/// 5, 2 and 21 times a square, so one of them serves for 31 primes in 32, and the first two for
/// every p + 1 that 3 or 4 divides.
const P_PLUS_ONE_SEEDS: [(u8, u8); 5] = [(2, 7), (6, 5), (3, 1), (6, 1), (5, 1)];

const POWERS_PER_POLL: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Group {
    /// The units modulo p, of order p - 1.
    Units,
    /// The x of norm 1 in the field with p^2 elements, of order p + 1. Each is held as x + 1 / x.
    Traces,
}

#[derive(Clone)]
pub struct SmoothOrder {
    group: Group,
    seeds_done: usize,
    /// How many of the odd prime powers this seed has been raised to.
    powers_done: usize,
    /// The result, modulo a multiple of n.
    element: Number,
}

impl SmoothOrder {
    pub fn p_minus_one() -> Self {
        Self { group: Group::Units, seeds_done: 0, powers_done: 0, element: Number::ZERO }
    }

    pub fn p_plus_one() -> Self {
        Self { group: Group::Traces, ..Self::p_minus_one() }
    }

    pub fn is_done(&self) -> bool {
        self.seeds_done == self.group.seeds()
    }

    /// For a screened `n` that is no square. The divisors may be trivial.
    pub fn step(&mut self, n: &Number, stop: Stop) -> Result<Vec<Number>, Stopped> {
        let (group, ring) = (self.group, MontgomeryRepr::new(n.clone()));
        let start = match self.powers_done {
            0 => group.seed(&ring, n, self.seeds_done),
            _ => ring.reduce(self.element.clone()),
        };
        let left = &group.odd_powers()[self.powers_done..];
        let powers = &left[..left.len().min(group.powers_per_step())];
        // An earlier step may have split off this n, and failed to part its primes.
        let is_caught_whole = group.caught(&ring, &start) == *n;
        if is_caught_whole || powers.is_empty() {
            let is_last = !is_caught_whole && group == Group::Units;
            self.seeds_done = if is_last { group.seeds() } else { self.seeds_done + 1 };
            self.powers_done = 0;
            return Ok(Vec::new());
        }

        let mut element = start.clone();
        for powers in powers.chunks(POWERS_PER_POLL) {
            poll(stop)?;
            let exponent = powers.iter().map(|&power| Number::from(power)).product();
            element = group.raise(&ring, &element, &exponent);
        }
        let mut divisors = Vec::new();
        if !group.caught(&ring, &element).is_one() {
            let mut retraced = start;
            for &power in powers {
                poll(stop)?;
                retraced = group.raise(&ring, &retraced, &power.into());
                divisors.push(group.caught(&ring, &retraced));
            }
            for _ in 0..group.bound().ilog2() {
                poll(stop)?;
                divisors.push(group.where_identity(&ring, &retraced));
                retraced = group.raise(&ring, &retraced, &2u8.into());
            }
        }
        (self.element, self.powers_done) = (element.residue(), self.powers_done + powers.len());
        Ok(divisors)
    }
}

impl Group {
    fn bound(self) -> usize {
        match self {
            Self::Units => P_MINUS_ONE_BOUND,
            Self::Traces => P_PLUS_ONE_BOUND,
        }
    }

    fn seeds(self) -> usize {
        match self {
            Self::Units => P_MINUS_ONE_SEEDS,
            Self::Traces => P_PLUS_ONE_SEEDS.len(),
        }
    }

    /// A trace takes two products for each bit of an exponent.
    fn powers_per_step(self) -> usize {
        match self {
            Self::Units => 64,
            Self::Traces => 32,
        }
    }

    /// A unit whose Jacobi symbol is -1 is a square modulo just one of two primes, which makes the
    /// squarings likelier to part them. It is 1 modulo 4, so the symbol may be turned over.
    fn seed<'a>(self, ring: &'a MontgomeryRepr, n: &Number, index: usize) -> Montgomery<'a> {
        match self {
            Self::Units => {
                let mut seeds = (5..).step_by(4).filter(|&seed| is_jacobi_negative(n % seed, seed));
                ring.reduce(
                    seeds.nth(index).expect("half of all numbers qualify, as n is no square"),
                )
            }
            Self::Traces => {
                let (numerator, denominator) = P_PLUS_ONE_SEEDS[index];
                ring.reduce(numerator) / ring.reduce(denominator)
            }
        }
    }

    /// The greatest power of each odd prime up to the bound.
    fn odd_powers(self) -> &'static [u32] {
        fn up_to(bound: usize) -> Vec<u32> {
            primes_below(bound).skip(1).map(|prime| prime.pow(bound.ilog(prime)) as u32).collect()
        }
        static OF_UNITS: LazyLock<Vec<u32>> = LazyLock::new(|| up_to(P_MINUS_ONE_BOUND));
        static OF_TRACES: LazyLock<Vec<u32>> = LazyLock::new(|| up_to(P_PLUS_ONE_BOUND));
        match self {
            Self::Units => &OF_UNITS,
            Self::Traces => &OF_TRACES,
        }
    }

    fn raise<'a>(
        self,
        ring: &'a MontgomeryRepr,
        x: &Montgomery<'a>,
        exponent: &Number,
    ) -> Montgomery<'a> {
        if self == Self::Units {
            return x.pow(exponent);
        }
        // The traces of two consecutive powers.
        let two = ring.reduce(2u8);
        let (mut low, mut high) = (two.clone(), x.clone());
        for bit in (0..exponent.bit_len()).rev() {
            let (doubled, added) =
                if exponent.bit(bit) { (&mut high, &mut low) } else { (&mut low, &mut high) };
            *added *= &*doubled;
            *added -= x;
            *doubled = doubled.sqr() - &two;
        }
        low
    }

    /// The share of n modulo which `x` is the identity.
    fn where_identity<'a>(self, ring: &'a MontgomeryRepr, x: &Montgomery<'a>) -> Number {
        let identity = ring.reduce(if self == Self::Units { 1u8 } else { 2 });
        (x - identity).residue().gcd(x.modulus())
    }

    /// The share of n modulo which the power of two makes `x` the identity.
    fn caught<'a>(self, ring: &'a MontgomeryRepr, x: &Montgomery<'a>) -> Number {
        self.where_identity(
            ring,
            &self.raise(ring, x, &(Number::ONE << self.bound().ilog2() as usize)),
        )
    }
}
