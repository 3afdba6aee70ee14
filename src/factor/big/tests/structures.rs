//! Numbers with a structure, too large for the sieve and with no prime that a curve would find.

use dashu_int::ops::{BitTest, SquareRoot};

use super::super::structured::Methods;
use super::*;
use crate::factor::word::primes_below;

/// What the structured methods alone make of `target`.
fn split_by_structure(target: Number) -> Factorization {
    let mut known = tested(target);
    let start = |index: usize| {
        let base = known.parts()[index].base.clone();
        (Methods::new(&base, known.target()), base)
    };
    let mut searches: Vec<_> = known.open().map(start).collect();
    while let Some((mut methods, base)) = searches.pop() {
        let Some(mut step) = methods.take(u64::MAX) else { continue };
        for divisor in step.run(&base, &|| false).unwrap() {
            known.learn(&divisor);
        }
        methods.hand_back(step);
        while known.test_next(&|| false) == Step::Learned {}
        let bases = known.open().map(|index| known.parts()[index].base.clone());
        for piece in bases.filter(|piece| base.is_multiple_of(piece)) {
            searches.push((
                if piece == base { methods.clone() } else { methods.for_piece(&piece) },
                piece,
            ));
        }
    }
    assert_sound(&known);
    known
}

#[track_caller]
fn assert_structure_splits(primes: &[Number]) {
    let known = split_by_structure(primes.iter().product());
    assert!(primes.iter().all(|prime| has_base(&known, prime)), "{primes:?}");
}

fn next_prime(from: Number) -> Number {
    (0u32..).map(|gap| &from + gap).find(is_prime).unwrap()
}

/// A prime of about `bits` bits that is `shared` times distinct primes below 3,000, plus `offset`.
fn smooth_prime(rng: &mut Rng, bits: usize, shared: &Number, offset: i8) -> Number {
    let mut small: Vec<_> = primes_below(3_000).skip(1).collect();
    loop {
        rng.shuffle(&mut small);
        let mut order = shared.clone();
        for &prime in &small {
            if order.bit_len() < bits {
                order *= prime;
            }
        }
        let candidate = if offset > 0 { order + 1u8 } else { order - 1u8 };
        if is_prime(&candidate) {
            return candidate;
        }
    }
}

#[test]
fn close_primes_up_to_100_000_steps_apart() {
    let [p] = primes(1, [160]);
    // Fermat's method takes (q - p)^2 / 8p steps.
    for steps in [0u32, 1, 8_192, 100_000] {
        let q = next_prime(&p + 1u8 + (&p * 8u8 * steps).sqrt());
        assert_structure_splits(&[p.clone(), q]);
    }
}

#[test]
fn p_minus_one_with_prime_powers_up_to_200_000() {
    let mut rng = Rng::with_seed(2);
    for shared in [2 * 199_999u64, 1 << 17] {
        assert_structure_splits(&[
            smooth_prime(&mut rng, 150, &shared.into(), 1),
            prime(&mut rng, 160),
        ]);
    }
}

#[test]
fn p_minus_one_smooth_for_every_prime_even_with_the_same_large_factors() {
    let mut rng = Rng::with_seed(3);
    for shared in [2, 2 * 3_001, 4 * 3_001 * 3_011 * 5_003, 2 * 199_999u64] {
        for count in [2, 4] {
            let smooth = |_| smooth_prime(&mut rng, 110, &shared.into(), 1);
            assert_structure_splits(&(0..count).map(smooth).collect::<Vec<_>>());
        }
    }
}

#[test]
fn p_plus_one_with_prime_powers_up_to_20_000() {
    let mut rng = Rng::with_seed(4);
    for shared in [6 * 19_997u32, 1 << 14] {
        assert_structure_splits(&[
            smooth_prime(&mut rng, 150, &shared.into(), -1),
            prime(&mut rng, 160),
        ]);
    }
}

#[test]
fn divisors_and_products_of_powers_less_or_plus_one() {
    let power = |base: u32, exponent: usize| Number::from(base).pow(exponent);
    let repunit = |base: u32, exponent: usize| (power(base, exponent) - 1u8) / (base - 1);
    let cases = [
        [repunit(3, 103), repunit(10, 317)],
        [repunit(2, 127), (power(2, 127) + 1u8) / 3u8],
        [repunit(97, 37), prime(&mut Rng::with_seed(5), 150)],
    ];
    for pieces in cases {
        let known = split_by_structure(pieces.iter().product());
        assert!(pieces.iter().all(|piece| has_base(&known, piece)), "{pieces:?}");
    }
}

#[test]
fn aurifeuillian_halves() {
    // 2^(2k) + 1 has the halves 2^k ± 2^((k + 1) / 2) + 1. For these k one of them is prime.
    for k in [151usize, 239, 367] {
        let middle = Number::ONE << k.div_ceil(2);
        let halves = [(Number::ONE << k) + 1u8 - &middle, (Number::ONE << k) + 1u8 + middle];
        let known = split_by_structure(halves.iter().product());
        assert!(halves.iter().any(|half| is_prime(half) && has_base(&known, half)), "{k}");
    }
}

#[test]
fn a_carmichael_number_and_its_multiple() {
    let start = prime(&mut Rng::with_seed(7), 100);
    let chernick = |k: Number| [6u8, 12, 18].map(|multiplier| &k * multiplier + 1u8);
    let is_rough =
        |n: &Number| [5u8, 7, 11, 13, 17, 19, 23, 29].iter().all(|&prime| n % prime != 0);
    let mut candidates = (0u32..).map(|step| chernick(&start + step));
    let primes = candidates.find(|it| it.iter().all(is_rough) && it.iter().all(is_prime)).unwrap();
    assert_structure_splits(&primes);
    assert_structure_splits(&[&primes[..], &[7u8.into()]].concat());
}

#[test]
fn every_method_ends_on_a_number_with_no_structure() {
    assert_eq!(split_by_structure(hopeless().target().clone()), hopeless());
}

#[test]
fn they_run_whatever_effort_was_resumed_and_leave_it_as_it_was() {
    let mut rng = Rng::with_seed(8);
    let p = smooth_prime(&mut rng, 170, &2u8.into(), 1);
    for effort in [0, 5_000] {
        let mut known = tested(&p * hopeless().target());
        known.resume(effort);
        advance_until(&mut known, Kernel::fastest(), |known| has_base(known, &p));
        assert!(effort == 0 || known.effort() == effort);
    }
}
