//! The primality tests and the methods of splitting, in every ring. Rho would hide a broken method
//! from the tests of whole factorizations.

use std::array;
use std::collections::HashSet;

use super::super::curves::SEEDS;
use super::super::ecm::Curves;
use super::super::plan::{MAX_SLOTS, Plan, Step};
use super::super::plus_one::PlusOne;
use super::super::primality::{BaseTwoTest, LucasTest};
use super::super::primes::{LEAST_ROUGH, primes_below};
use super::super::pseudoprimes::{PSEUDOPRIMES, is_proven_by_base_two};
use super::super::ring::scalar::Interleaved;
use super::super::ring::{Algorithm, MAX_LANES, Words};
use super::super::tuning::{LEVELS, Method};
use super::rings::in_every_ring;
use super::*;

#[test]
fn plans_use_true_differences_and_cover_every_prime_of_stage_two() {
    for (level, bounds) in LEVELS.iter().enumerate() {
        // Stage 1's multiple overflows, so follow all multiples modulo a large prime.
        const PRIME: u64 = (1 << 61) - 1;
        let plan = Plan::of_level(level);
        let mut multiples = [1u64; MAX_SLOTS];
        for &step in &plan.steps {
            let at = |slot: u8| multiples[usize::from(slot)];
            let (to, sum) = match step {
                Step::Double { to, point } => (to, 2 * at(point)),
                Step::Add { to, left, right, difference } => {
                    let gap = at(left).abs_diff(at(right));
                    assert!([gap, PRIME - gap].contains(&at(difference)));
                    (to, at(left) + at(right))
                }
            };
            multiples[usize::from(to)] = sum % PRIME;
        }
        let at = |slot: u8| multiples[usize::from(slot)];
        let pairs = plan.pairs.iter().map(|pair| pair.map(at));
        let sums = pairs.flat_map(|[a, b]| [a + b, a + PRIME - b]).chain(multiples);
        let covered: HashSet<_> = sums.map(|multiple| multiple % PRIME).collect();
        for prime in primes_below(bounds.b2 - bounds.stride).filter(|&prime| prime > bounds.b1) {
            let times_q = |k: usize| mul_mod(at(plan.compared[0]), k as u64, PRIME);
            let mut wanted = (prime..bounds.b2 + bounds.stride).step_by(prime).map(times_q);
            assert!(wanted.any(|multiple| covered.contains(&multiple)), "{prime}");
        }
    }
}

#[test]
fn every_ring_finds_the_same_primes_at_every_level() {
    let mut rng = Rng::with_seed(8);
    for (level, bounds) in LEVELS.iter().enumerate() {
        let (plan, bits) = (Plan::of_level(level), 9 + 2 * bounds.b1.ilog2().min(8));
        // Each number of bits is the most for one of the rings.
        for total_bits in [49, 52, 64] {
            let mut semiprime =
                |_| random_prime(&mut rng, bits) * random_prime(&mut rng, total_bits - bits);
            let moduli: Words = array::from_fn(&mut semiprime);
            let seeds: Words = array::from_fn(|lane| (lane * lane) as u64);
            let outputs = match bounds.method {
                Method::PlusOne { .. } => in_every_ring(&moduli, PlusOne { plan, passes: &seeds }),
                Method::Ecm => in_every_ring(&moduli, Curves { plan, curves: &seeds }),
            };
            let (_, most_lanes, expected) =
                outputs.iter().max_by_key(|(_, lanes, _)| lanes).unwrap();
            for (ring, lanes, divisors) in &outputs {
                assert_eq!(divisors[..*lanes], expected[..*lanes], "{ring} at level {level}");
            }
            let found = &expected[..*most_lanes];
            assert!(found.iter().zip(moduli).all(|(&divisor, n)| n.is_multiple_of(divisor)));
            assert!(found.iter().any(|&divisor| divisor > 1), "level {level} found nothing");
        }
    }
}

#[test]
fn each_pass_finds_the_primes_whose_neighbour_is_smooth() {
    let (level, bounds) = (3, &LEVELS[3]);
    let is_smooth = |order: u64| {
        let mut primes = naive_primes(order);
        primes.pop_if(|last| (bounds.b1 as u64..(bounds.b2 - bounds.stride) as u64).contains(last));
        primes.chunk_by(u64::eq).all(|run| run.iter().product::<u64>() <= bounds.b1 as u64)
    };
    let mut rng = Rng::with_seed(9);
    for (pass, multiple) in [(0, 4), (1, 6)] {
        let primes = std::iter::repeat_with(|| random_prime(&mut rng, 30));
        let order = |p: u64| if p % multiple == 1 { p - 1 } else { p + 1 };
        for p in primes.filter(|&p| is_smooth(order(p))).take(40) {
            let moduli = [p; MAX_LANES];
            let method = PlusOne { plan: Plan::of_level(level), passes: &[pass; MAX_LANES] };
            assert_eq!(method.run(&Interleaved::<1>::new(&moduli))[0], p);
        }
    }
}

/// A slip in a curve's constants would leave it a curve, but a worse one.
#[test]
fn the_groups_of_the_curves_have_their_torsion() {
    for (index, seed) in SEEDS.iter().enumerate().filter(|(index, _)| index % 20 < 10) {
        let torsion = if (5..9).contains(&index) { 16 } else { 12 };
        for p in [1_009u64, 1_013, 1_019, 1_031] {
            let power = |a: u64, exponent: u64| (0..exponent).fold(1, |power, _| power * a % p);
            let value = |[a, b]: [i64; 2]| {
                a.rem_euclid(p as i64) as u64 * power(b.rem_euclid(p as i64) as u64, p - 2) % p
            };
            let a = (4 * value(seed.a24) + p - 2) % p;
            let cubic = |x: u64| x * (x * x + a * x + 1) % p;
            // The starting point lies on By^2 = cubic(x), for this B.
            let b = cubic(value(seed.x));
            if b == 0 || a * a % p == 4 {
                continue;
            }
            let mut roots = vec![0; p as usize];
            (0..p).for_each(|y| roots[(b * y * y % p) as usize] += 1);
            let order = 1 + (0..p).map(|x| roots[cubic(x) as usize]).sum::<u64>();
            assert_eq!(order % torsion, 0, "curve {index} modulo {p}");
        }
    }
}

#[test]
fn every_ring_tells_primes_from_pseudoprimes() {
    let mut rng = Rng::with_seed(10);
    for bits in (23..=64).step_by(3).chain([49, 52, 64]) {
        let moduli: Words = array::from_fn(|_| match rng.u8(..4) {
            0 => PSEUDOPRIMES[rng.usize(10..PSEUDOPRIMES.len())].into(),
            1 => random_prime(&mut rng, bits / 2) * random_prime(&mut rng, bits - bits / 2),
            _ => random_prime(&mut rng, bits),
        });
        for (ring, lanes, passed) in in_every_ring(&moduli, BaseTwoTest) {
            for (lane, &n) in moduli[..lanes].iter().enumerate() {
                assert_eq!(
                    passed >> lane & 1 == 1,
                    is_strong_probable_prime(n, 2),
                    "{n} in {ring}"
                );
            }
        }
        let moduli = moduli
            .map(|n| if is_strong_probable_prime(n, 2) { n } else { random_prime(&mut rng, bits) });
        for (ring, lanes, passed) in in_every_ring(&moduli, LucasTest) {
            for (lane, &n) in moduli[..lanes].iter().enumerate() {
                assert_eq!(passed >> lane & 1 == 1, is_prime(n), "{n} in {ring}");
            }
        }
    }
}

/// If 2^(pq - 1) = 1 modulo a prime p, then the order of 2 divides q - 1, as it does p - 1.
#[test]
fn the_list_of_small_pseudoprimes_is_complete() {
    let is_rough = |n: u64| (3..LEAST_ROUGH).step_by(2).all(|divisor| !n.is_multiple_of(divisor));
    let mut found = Vec::new();
    for p in primes_below(1 << 16).map(|p| p as u64).filter(|&p| p >= LEAST_ROUGH) {
        let is_period = |exponent: u64| {
            (0..16).rev().fold(1, |x, bit| ((x * x) << (exponent >> bit & 1)) % p) == 1
        };
        let shorten =
            |order: u64, prime: u64| if is_period(order / prime) { order / prime } else { order };
        let order = naive_primes(p - 1).into_iter().fold(p - 1, shorten);
        let candidates =
            (p..=u64::from(u32::MAX) / p).step_by(order as usize).filter(|q| q % 2 == 1);
        found.extend(
            candidates
                .filter(|&q| is_rough(q))
                .map(|q| p * q)
                .filter(|&n| is_strong_probable_prime(n, 2)),
        );
    }
    found.sort_unstable();
    found.dedup();
    assert_eq!(found, PSEUDOPRIMES.map(u64::from));
    assert!(!found.into_iter().any(is_proven_by_base_two));
}
