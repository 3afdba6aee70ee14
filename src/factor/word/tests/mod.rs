//! Every kernel is held to plain division, which shares no code with it.

mod algorithms;
mod factoring;
mod laziness;
mod rings;

use fastrand::Rng;

use super::arith::gcd;
use super::{WordFactorer, WordFactors};
use crate::factor::{Kernel, Kind};

/// The primes of `n`, ascending and with repeats, by trial division.
fn naive_primes(mut n: u64) -> Vec<u64> {
    let (mut primes, mut divisor) = (Vec::new(), 2);
    while divisor * divisor <= n {
        if n.is_multiple_of(divisor) {
            primes.push(divisor);
            n /= divisor;
        } else {
            divisor += 1;
        }
    }
    primes.extend((n > 1).then_some(n));
    primes
}

fn mul_mod(a: u64, b: u64, n: u64) -> u64 {
    (u128::from(a) * u128::from(b) % u128::from(n)) as u64
}

/// The strong test of an odd `n` to one base.
fn is_strong_probable_prime(n: u64, base: u64) -> bool {
    let twos = (n - 1).trailing_zeros();
    let mut power = 1;
    for bit in (0..=n.ilog2()).rev() {
        power =
            mul_mod(mul_mod(power, power, n), if (n - 1) >> bit & 1 == 1 { base } else { 1 }, n);
        if (bit == twos && power == 1) || ((1..=twos).contains(&bit) && power == n - 1) {
            return true;
        }
    }
    false
}

/// No composite word passes the strong test to the first twelve primes (Sorenson and Webster, 2017).
fn is_prime(n: u64) -> bool {
    const BASES: [u64; 12] = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37];
    let passes = |&base: &u64| !n.is_multiple_of(base) && is_strong_probable_prime(n, base);
    BASES.contains(&n) || (n > 1 && BASES.iter().all(passes))
}

fn random_prime(rng: &mut Rng, bits: u32) -> u64 {
    let mut draws = std::iter::repeat_with(|| rng.u64(..) >> (64 - bits) | 1 << (bits - 1));
    draws.find(|&n| is_prime(n)).unwrap()
}

/// Products of prime powers in every shape, from primes of every size.
fn shaped_targets(seed: u64, per_shape: usize) -> Vec<u64> {
    let mut shapes = vec![vec![1; 4], vec![1; 5], vec![1; 6], vec![2, 1, 1, 1], vec![2, 2, 1, 1]];
    for first in 1..=6 {
        for second in 0..=first.min(3) {
            shapes.extend((0..=second.min(2)).map(|third| vec![first, second, third]));
        }
    }
    let mut rng = Rng::with_seed(seed);
    let mut targets = Vec::new();
    for shape in shapes.iter().cycle().take(per_shape * shapes.len()) {
        // Half of the targets that have room for it get only primes that screening misses.
        let mut degree: u32 = shape.iter().sum();
        let least_bits = if rng.bool() { (64 / degree).min(12) } else { 2 };
        let (mut target, mut room) = (1, 64);
        for &exponent in shape.iter().filter(|&&exponent| exponent > 0) {
            degree -= exponent;
            let bits = rng.u32(least_bits..=(room - degree * least_bits) / exponent);
            target *= random_prime(&mut rng, bits).pow(exponent);
            room -= bits * exponent;
        }
        targets.push(target);
    }
    targets
}

fn factorers() -> impl Iterator<Item = WordFactorer> {
    Kernel::available().into_iter().map(WordFactorer::new)
}

fn screened(factorer: &mut WordFactorer, targets: &[u64]) -> Vec<WordFactors> {
    let mut entries = Vec::new();
    factorer.screen(targets, &mut entries);
    entries
}

fn factored(factorer: &mut WordFactorer, targets: &[u64]) -> Vec<WordFactors> {
    let mut entries = Vec::new();
    factorer.factor(targets, &mut entries);
    entries
}

/// Checks that `entry` is the one factorization of `target` into ascending primes.
fn assert_complete(entry: &WordFactors, target: u64) {
    assert!(entry.is_complete() && entry.target() == target, "{entry:?}");
    assert!(entry.parts().all(|part| part.kind == Kind::Prime && is_prime(part.base)), "{entry:?}");
    assert!(entry.parts().is_sorted_by(|a, b| a.base < b.base), "{entry:?}");
    assert_eq!(entry.parts().map(|part| part.base.pow(part.exponent)).product::<u64>(), target);
}

/// Checks the invariant of [`Part`](crate::factor::Part), and each kind, against the `truth`.
fn assert_sound(entry: &WordFactors, truth: &WordFactors) {
    let product: u64 = entry.parts().map(|part| part.base.pow(part.exponent)).product();
    assert_eq!(product, truth.target());
    assert!(entry.parts().is_sorted_by(|a, b| a.base < b.base), "{entry:?}");
    let mut primes_seen = 0;
    for part in entry.parts() {
        let primes = truth.parts().filter(|prime| part.base.is_multiple_of(prime.base));
        let exponents: Vec<_> = primes.map(|prime| prime.exponent / part.exponent).collect();
        primes_seen += exponents.len();
        assert_eq!(exponents.iter().fold(0, |g, &e| gcd(g, e.into())), 1, "a power in {entry:?}");
        let is_kind_true = match part.kind {
            Kind::Untested => true,
            Kind::Composite => exponents.len() > 1,
            Kind::Semiprime => exponents == [1, 1],
            Kind::Prime => exponents == [1],
        };
        assert!(is_kind_true, "{entry:?}");
    }
    assert_eq!(primes_seen, truth.parts().len(), "bases share a prime in {entry:?}");
    assert_eq!(entry.is_complete(), entry.parts().all(|part| part.kind == Kind::Prime));
}
