//! Complete factorizations and primality.

use super::super::primes::LEAST_ROUGH;
use super::super::pseudoprimes::PSEUDOPRIMES;
use super::super::{is_prime_u64, rho};
use super::*;

/// Factors `targets` on every kernel, in slices of the given length.
fn check(targets: &[u64], slice_len: usize) {
    for mut factorer in factorers() {
        let mut entries = Vec::new();
        targets.chunks(slice_len).for_each(|slice| factorer.factor(slice, &mut entries));
        assert_eq!(entries.len(), targets.len());
        entries.iter().zip(targets).for_each(|(entry, &target)| assert_complete(entry, target));
    }
    for &target in targets {
        assert_eq!(is_prime_u64(target), is_prime(target), "{target}");
    }
}

#[test]
fn small_numbers_match_trial_division() {
    let least_tested = LEAST_ROUGH.pow(2);
    let targets: Vec<_> = (1..50_000).chain(least_tested - 5_000..least_tested + 25_000).collect();
    let expected: Vec<_> = targets.iter().map(|&target| naive_primes(target)).collect();
    for mut factorer in factorers() {
        for (entry, expected) in factored(&mut factorer, &targets).iter().zip(&expected) {
            let primes = entry.parts().flat_map(|part| vec![part.base; part.exponent as usize]);
            assert_eq!(&primes.collect::<Vec<_>>(), expected);
        }
    }
    for (&target, primes) in targets.iter().zip(&expected) {
        assert_eq!(is_prime_u64(target), primes.len() == 1, "{target}");
    }
    assert!(!is_prime_u64(0));
}

#[test]
fn every_shape_is_factored_in_slices_of_any_length() {
    for (slice_len, per_shape) in [(1, 8), (3, 8), (9, 8), (33, 8), (4096, 60)] {
        check(&shaped_targets(slice_len as u64, per_shape), slice_len);
    }
}

#[test]
fn numbers_at_the_edges_of_each_width_are_factored() {
    let edges = [LEAST_ROUGH.pow(3), 1 << 32, 1 << 46, 1 << 49, 1 << 52, 1 << 63, u64::MAX - 500];
    check(&edges.into_iter().flat_map(|edge| edge - 500..=edge + 500).collect::<Vec<_>>(), 4096);
}

#[test]
fn numbers_with_the_most_primes_or_the_largest_powers_are_factored() {
    let primes = || (2..).filter(|&n| is_prime(n));
    let mut targets: Vec<u64> =
        vec![primes().take(15).product(), primes().skip(1).take(15).product()];
    targets = targets.repeat(200);
    for exponent in 2..64 {
        let largest_root = 2f64.powf(64.0 / f64::from(exponent)) as u64;
        let roots = largest_root.saturating_sub(40).max(2)..=largest_root;
        targets.extend(roots.filter_map(|root| root.checked_pow(exponent)));
    }
    check(&targets, 4096);
}

#[test]
fn balanced_semiprimes_are_split() {
    let mut rng = Rng::with_seed(1);
    let mut semiprime = |bits| random_prime(&mut rng, bits) * random_prime(&mut rng, bits);
    check(&(11..=32).cycle().take(440).map(&mut semiprime).collect::<Vec<_>>(), 4096);
}

#[test]
fn strong_pseudoprimes_and_carmichael_numbers_are_composite() {
    let mut targets = vec![1093 * 1093, 3511 * 3511];
    targets.extend(PSEUDOPRIMES.map(u64::from));
    for start in [1_200, 1 << 16, 1 << 24, 1 << 27, 3_000_000_000] {
        let pairs = (start..).filter(|&p| is_prime(p) && is_prime(2 * p - 1));
        let products = pairs.map(|p| p * (2 * p - 1));
        targets.extend(products.filter(|&n| is_strong_probable_prime(n, 2)).take(12));
    }
    for start in [200, 10_000, 200_000] {
        let chernick = (start..).map(|k| [6 * k + 1, 12 * k + 1, 18 * k + 1]);
        let carmichael = chernick.filter(|primes| primes.iter().all(|&p| is_prime(p)));
        targets.extend(carmichael.take(12).map(|primes| primes.iter().product::<u64>()));
    }
    check(&targets, 1);
    check(&targets, 4096);
}

#[test]
fn primes_beside_multiples_of_large_powers_of_two_are_prime() {
    let multiples = (20..58).flat_map(|shift| (1..64).step_by(2).map(move |odd: u64| odd << shift));
    let targets: Vec<_> = multiples.flat_map(|n| [n - 1, n + 1]).collect();
    check(&targets, 4096);
    check(&targets.into_iter().filter(|&n| is_prime(n)).collect::<Vec<_>>(), 1);
}

#[test]
fn rho_separates_primes_of_the_same_size() {
    let mut rng = Rng::with_seed(2);
    for bits in (11..=28).cycle().take(180) {
        let (p, q) = (random_prime(&mut rng, bits), random_prime(&mut rng, bits + 1));
        assert!([p, q].contains(&rho::find_divisor(p * q)));
    }
}
