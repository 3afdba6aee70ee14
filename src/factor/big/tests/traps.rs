//! Shapes of number on which factoring programs are known to go wrong.

use super::*;

/// The first `k` from `start` for which every `multiplier * k + 1` is prime gives these primes.
fn linear_primes<const N: usize>(start: u128, multipliers: [u128; N]) -> [Number; N] {
    let candidates = (start..).map(|k| multipliers.map(|m| Number::from(m * k + 1)));
    candidates.into_iter().find(|numbers| numbers.iter().all(is_prime)).unwrap()
}

/// The primes nearest to 2^bits on either side.
fn primes_around(bits: usize) -> [Number; 2] {
    let power = Number::ONE << bits;
    let odd = || (1u32..).step_by(2);
    [odd().map(|gap| &power - gap).find(is_prime), odd().map(|gap| &power + gap).find(is_prime)]
        .map(Option::unwrap)
}

#[test]
fn strong_pseudoprimes_to_base_two() {
    // Every composite Mersenne number with a prime exponent is one, as is every Fermat number.
    let mersennes = [67, 101, 257, 1277, 4093].map(mersenne);
    let fermats = [64, 128, 2048].map(|bits| (Number::ONE << bits) + 1u8);
    for pseudoprime in mersennes.iter().chain(&fermats) {
        assert!(!is_probable_prime(pseudoprime), "{pseudoprime}");
    }
    assert_factors(&[193_707_721u64, 761_838_257_287].map(Number::from));
}

#[test]
fn a_strong_pseudoprime_to_the_first_thirteen_prime_bases() {
    assert_factors(&[1_287_836_182_261u64, 2_575_672_364_521].map(Number::from));
}

#[test]
fn a_prime_times_twice_itself_less_one() {
    assert_factors(&linear_primes(1 << 40, [1, 2]));
    let [p, q] = linear_primes(1 << 120, [1, 2]);
    assert!(!is_probable_prime(&(p * q)));
}

#[test]
fn a_carmichael_number_just_above_two_limbs() {
    // Chernick's form. 1296 k^3 passes 2^128 just below this k.
    let primes = linear_primes(640_400_000_000, [6, 12, 18]);
    assert_eq!(primes.iter().product::<Number>() >> 128, Number::ONE);
    assert_factors(&primes);
}

#[test]
fn powers_of_a_prime_beyond_trial_division() {
    for p in primes(1, [24, 64, 65, 400]) {
        assert_factors(&[p.clone(), p.clone(), p]);
    }
}

#[test]
fn the_square_of_a_semiprime() {
    let [p, q] = primes(2, [42, 46]);
    assert_factors(&[p.clone(), p, q.clone(), q]);
}

#[test]
fn a_square_times_a_prime() {
    for [p, q] in [primes(3, [30, 90]), primes(4, [90, 30]), primes(5, [36, 36])] {
        assert_factors(&[p.clone(), p, q]);
    }
}

#[test]
fn just_above_a_word_and_below_it_after_trial_division() {
    let [p, q] = primes(6, [20, 42]);
    assert_factors(&[3u8.into(), 7u8.into(), p, q]);
}

#[test]
fn composites_at_the_edges_of_each_limb_count() {
    // A vector's limbs are full four bits short of a multiple of 52.
    for bits in [64, 100, 128, 152, 192, 204, 256] {
        for (small, large) in primes_around(24).into_iter().zip(primes_around(bits - 24)) {
            assert_factors(&[small, large]);
        }
    }
}

#[test]
fn two_limbs_with_no_factor_that_rho_reaches() {
    assert_factors(&primes(7, [47, 53]));
}

#[test]
fn a_small_prime_times_one_that_no_sieve_could_part_it_from() {
    assert_factors(&primes(8, [35, 220]));
    let [small] = primes(9, [24]);
    assert_factors(&[small, mersenne(1279)]);
}

#[test]
fn many_primes_that_every_curve_finds_at_once() {
    let primes: Vec<_> = (1024..1300).filter(|&n| is_prime_u64(n)).map(Number::from).collect();
    assert_factors(&primes);
    assert_factors(&primes[..7]);
}

#[test]
fn random_products() {
    let mut rng = Rng::with_seed(10);
    for _ in 0..40 {
        let mut sizes = vec![rng.usize(2..200)];
        sizes.extend((0..rng.usize(1..5)).map(|_| rng.usize(2..38)));
        assert_factors(&sizes.iter().map(|&bits| prime(&mut rng, bits)).collect::<Vec<_>>());
    }
}
