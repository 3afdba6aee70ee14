//! Screening, hints and merging: everything that takes no search.

use super::*;
use crate::factor::{SCREENED_BELOW, WordFactorer};

#[test]
fn one_has_no_parts() {
    let one = Factorization::screen(Number::ONE);
    assert!(one.parts().is_empty() && one.is_complete());
}

#[test]
fn screening_finds_every_small_prime_and_leaves_the_rest_untested() {
    let small = (2..SCREENED_BELOW).filter(|&n| is_prime_u64(n));
    let mut expected: Vec<_> = small.map(|p| (Number::from(p), p as u32 % 3 + 1)).collect();
    expected.push((mersenne(521), 1));
    let target = expected.iter().map(|(base, exponent)| base.pow(*exponent as usize)).product();
    let screened = Factorization::screen(target);
    assert_eq!(powers(&screened), expected);
    assert_eq!(kinds(&screened).last(), Some(&Kind::Untested));
    assert_eq!(screened.effort(), 0);
}

#[test]
fn screening_takes_every_root_up_to_4096_bits() {
    let [p, q, r] = primes(1, [11, 40, 300]);
    for (root, max_exponent) in [(Number::from(1031u16), 409), (p * q, 80), (r, 13)] {
        for exponent in 1..=max_exponent {
            let screened = Factorization::screen(root.pow(exponent as usize));
            assert_eq!(powers(&screened), [(root.clone(), exponent)]);
        }
    }
}

#[test]
fn a_number_that_passes_the_residue_filters_is_not_taken_for_a_power() {
    // It is 1 modulo every prime below 2,000.
    let primorial: Number = (2..2000).filter(|&n| is_prime_u64(n)).map(Number::from).product();
    let target = primorial + 1u8;
    assert_eq!(powers(&Factorization::screen(target.clone())), [(target, 1)]);
}

#[test]
fn a_prime_split_off_its_own_square_is_gathered_again() {
    let [p, q] = primes(2, [70, 90]);
    for hint in [p.clone(), q.clone(), &p * &q, p.sqr()] {
        let mut factorization = Factorization::screen(p.sqr() * &q);
        assert!(factorization.learn(&hint));
        assert_eq!(powers(&factorization), [(p.clone(), 2), (q.clone(), 1)]);
        assert_eq!(kinds(&factorization), [Kind::Untested; 2]);
    }
}

#[test]
fn a_multiple_of_a_base_can_still_split_it() {
    let [p, q] = primes(3, [70, 90]);
    let mut factorization = Factorization::screen((&p * &q).cubic());
    assert!(!factorization.learn(&(&p * &q).sqr()));
    assert!(factorization.learn(&(p.sqr() * &q)));
    assert_eq!(powers(&factorization), [(p, 3), (q, 3)]);
}

#[test]
fn useless_hints_change_nothing() {
    let [p, q, stranger] = primes(4, [70, 90, 80]);
    let target = p * q * 6u8;
    let screened = Factorization::screen(target.clone());
    for hint in [Number::ZERO, Number::ONE, 6u8.into(), stranger, target.sqr(), target] {
        let mut hinted = screened.clone();
        assert!(!hinted.learn(&hint));
        assert_eq!(hinted, screened);
    }
}

#[test]
fn overlapping_hints_each_become_a_product_of_bases() {
    let mut rng = Rng::with_seed(5);
    let primes = primes(5, [2, 11, 12, 33, 64, 65, 100]);
    for _ in 0..100 {
        let mut random_product =
            || -> Number { primes.iter().map(|p| p.pow(rng.usize(0..4))).product() };
        let mut factorization = Factorization::screen(random_product());
        let hints = [(); 3].map(|()| random_product());
        for hint in &hints {
            let before = factorization.clone();
            assert_eq!(factorization.learn(hint), factorization != before);
            assert_sound(&factorization);
        }
        for hint in &hints {
            let mut rest = hint.gcd(factorization.target());
            for part in factorization.parts() {
                rest.remove(&part.base);
                assert!((2..4).all(|k| part.base.nth_root(k).pow(k) != part.base));
            }
            assert_eq!(rest, Number::ONE);
        }
    }
}

#[test]
fn bases_are_tested_smallest_first() {
    let [p, q, r] = primes(6, [80, 90, 100]);
    let mut factorization = Factorization::screen(&p * q * r);
    factorization.learn(&p);
    assert_eq!(factorization.test_next(&|| false), Step::Learned);
    assert_eq!(kinds(&factorization), [Kind::Prime, Kind::Untested]);
    assert_eq!(factorization.test_next(&|| false), Step::Learned);
    assert_eq!(kinds(&factorization), [Kind::Prime, Kind::Composite]);
    assert_eq!(factorization.test_next(&|| false), Step::Complete);
}

#[test]
fn only_a_word_too_small_for_three_primes_is_a_semiprime() {
    let kind_of = |n: u64| kinds(&Factorization::screen(n.into()));
    assert_eq!(kind_of(1031 * 1033), [Kind::Semiprime]);
    assert_eq!(kind_of(1031 * 1031 * 1033), [Kind::Composite]);
}

#[test]
fn merging_gathers_splits_and_kinds_in_either_order() {
    let [p, q, r, s] = primes(7, [70, 80, 90, 100]);
    let screened = Factorization::screen(&p * &q * &r * &s);
    let (mut left, mut right) = (screened.clone(), screened.clone());
    left.learn(&p);
    left.test_next(&|| false);
    right.learn(&(&p * &q));

    let mut both = left.clone();
    assert!(both.merge(&right) && right.merge(&left));
    assert_eq!(both, right);
    assert_eq!(powers(&both), [(p, 1), (q, 1), (r * s, 1)]);
    assert_eq!(kinds(&both), [Kind::Prime, Kind::Untested, Kind::Untested]);
    assert!(!both.merge(&left) && !both.merge(&right) && !both.merge(&screened));
}

#[test]
fn merging_keeps_the_greater_effort() {
    let [p, q, r] = primes(8, [70, 80, 90]);
    let mut split = Factorization::screen(&p * q * r);
    let mut searched = split.clone();
    split.learn(&p);
    split.resume(10);
    searched.resume(50);
    assert!(split.merge(&searched));
    assert_eq!(split.effort(), 50);
    split.resume(20);
    assert_eq!(split.effort(), 50);
}

#[test]
fn another_target_is_not_merged() {
    let [p, q, r] = primes(9, [70, 80, 90]);
    let mut other = Factorization::screen(&p * r);
    other.learn(&p);
    assert!(!Factorization::screen(p * q).merge(&other));
}

#[test]
fn word_factors_convert() {
    let mut screened = Vec::new();
    let target = 12 * 1_000_003 * 1_000_033;
    for kernel in Kernel::available() {
        WordFactorer::new(kernel).screen(&[target], &mut screened);
        let mut factorization = Factorization::from(&screened.remove(0));
        assert_sound(&factorization);
        advance_until(&mut factorization, kernel, Factorization::is_complete);
        let expected = [(2u32, 2), (3, 1), (1_000_003, 1), (1_000_033, 1)];
        assert_eq!(powers(&factorization), expected.map(|(base, power)| (base.into(), power)));
    }
}

#[test]
fn the_weight_counts_the_target_and_the_bases() {
    let small = Factorization::screen(mersenne(61));
    let large = Factorization::screen(mersenne(3217));
    assert!(large.bytes() - small.bytes() >= 2 * 3217 / 8);
}
