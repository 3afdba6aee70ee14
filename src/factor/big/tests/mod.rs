//! Tests through the public face of [`Factorization`], and helpers for every test of this module.

mod advancing;
mod learning;
mod sharing;
mod structures;
mod traps;

use std::sync::atomic::{AtomicU32, Ordering};

use dashu_int::ops::Gcd;
use fastrand::Rng;

use super::{Factorization, Splitter, Step, Stop};
use crate::factor::{Kernel, Kind, Number, is_prime_u64};

/// A random odd number of exactly `bits` bits, at least 2.
pub fn odd_number(rng: &mut Rng, bits: usize) -> Number {
    let bytes: Vec<u8> = (0..bits.div_ceil(8)).map(|_| rng.u8(..)).collect();
    let mut n = Number::from_le_bytes(&bytes);
    n.clear_high_bits(bits);
    n.set_bit(bits - 1);
    n.set_bit(0);
    n
}

/// A random prime of exactly `bits` bits.
pub fn prime(rng: &mut Rng, bits: usize) -> Number {
    loop {
        let candidate = odd_number(rng, bits);
        if is_prime(&candidate) {
            return candidate;
        }
    }
}

fn primes<const N: usize>(seed: u64, sizes: [usize; N]) -> [Number; N] {
    let mut rng = Rng::with_seed(seed);
    sizes.map(|bits| prime(&mut rng, bits))
}

fn is_probable_prime(n: &Number) -> bool {
    super::primality::is_probable_prime(n, &|| false) == Ok(true)
}

fn is_prime(n: &Number) -> bool {
    u64::try_from(n).map_or_else(|_| n % 2u8 == 1 && is_probable_prime(n), is_prime_u64)
}

/// 2^exponent - 1: a cheap source of huge primes, such as 521, 607, 1279, 2203, 2281 and 3217 give.
pub fn mersenne(exponent: usize) -> Number {
    Number::ones(exponent)
}

fn powers(factorization: &Factorization) -> Vec<(Number, u32)> {
    factorization.parts().iter().map(|part| (part.base.clone(), part.exponent)).collect()
}

fn kinds(factorization: &Factorization) -> Vec<Kind> {
    factorization.parts().iter().map(|part| part.kind).collect()
}

fn has_base(factorization: &Factorization, base: &Number) -> bool {
    factorization.parts().iter().any(|part| part.base == *base)
}

/// Checks the product, the order and the coprimality of the parts, and each kind that is claimed.
#[track_caller]
fn assert_sound(factorization: &Factorization) {
    let parts = factorization.parts();
    let product: Number = parts.iter().map(|part| part.base.pow(part.exponent as usize)).product();
    assert_eq!(product, *factorization.target());
    for (index, part) in parts.iter().enumerate() {
        assert!(part.base > Number::ONE && part.exponent > 0, "{part:?}");
        for later in &parts[index + 1..] {
            assert!(part.base < later.base && (&part.base).gcd(&later.base).is_one(), "{parts:?}");
        }
        if part.kind != Kind::Untested {
            assert_eq!(part.kind == Kind::Prime, is_prime(&part.base), "{part:?}");
        }
    }
}

/// Turns true at its `limit`-th call, and panics if the work goes on asking.
fn stop_at(limit: u32) -> impl Fn() -> bool + Sync {
    let calls = AtomicU32::new(0);
    move || {
        let call = calls.fetch_add(1, Ordering::Relaxed) + 1;
        assert!(call <= limit, "the work went on after it was stopped");
        call == limit
    }
}

fn tested(target: Number) -> Factorization {
    let mut factorization = Factorization::screen(target);
    while factorization.test_next(&|| false) == Step::Learned {}
    factorization
}

fn hopeless() -> Factorization {
    tested(primes(1, [150, 160]).iter().product())
}

/// Steps a new splitter until it does more than work.
fn advance(known: &mut Factorization, kernel: Kernel, stop: Stop) -> Step {
    let splitter = Splitter::new(kernel);
    std::iter::repeat_with(|| splitter.step(known, stop))
        .find(|&step| step != Step::Worked)
        .unwrap()
}

/// Advances until `is_done`, checking every state on the way.
#[track_caller]
fn advance_until(
    factorization: &mut Factorization,
    kernel: Kernel,
    is_done: impl Fn(&Factorization) -> bool,
) {
    let splitter = Splitter::new(kernel);
    while !is_done(factorization) {
        let before = factorization.parts().to_vec();
        let step = splitter.step(factorization, &|| false);
        let expected = if factorization.parts() == before { Step::Worked } else { Step::Learned };
        assert_eq!(step, expected);
        if step == Step::Learned {
            assert_sound(factorization);
        }
    }
}

/// Checks that every kernel factors the product of `primes`, which may repeat, back into them.
#[track_caller]
fn assert_factors(primes: &[Number]) {
    let mut sorted = primes.to_vec();
    sorted.sort();
    let runs = sorted.chunk_by(|a, b| a == b);
    let expected: Vec<_> = runs.map(|run| (run[0].clone(), run.len() as u32)).collect();
    for kernel in Kernel::available() {
        let mut factorization = Factorization::screen(primes.iter().product());
        advance_until(&mut factorization, kernel, Factorization::is_complete);
        assert_eq!(powers(&factorization), expected, "{kernel}");
        assert_eq!(factorization.advance_briefly(kernel, &|| false), Step::Complete);
    }
}
