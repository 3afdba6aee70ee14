//! The rings at the edges of their bounds, and the curves that run on them.

use std::array;

use super::super::ecm::Curves;
use super::super::plan::{MAX_SLOTS, Plan, Step};
use super::super::primes::primes_below;
use super::super::ring::{Algorithm, MAX_LANES, Ring, Words};
use super::super::tuning::LEVELS;
use super::*;

/// Iterates a map whose arguments are as large as [`Ring`] allows, beside plain arithmetic.
struct WorstCase(Words);

impl Algorithm for WorstCase {
    type Output = ();

    fn run<R: Ring>(self, ring: &R) {
        let (moduli, mut plain) = (ring.moduli(), self.0);
        let (mut x, zero) = (ring.residue(&plain), ring.residue(&[0; MAX_LANES]));
        for _ in 0..20 {
            // Taking 0 away three times adds all the headroom that a lazy ring can.
            let large = ring.sub(ring.sub(ring.sub(x, zero), zero), zero);
            let twice = ring.add(x, x);
            x = ring.mul(large, ring.sub(ring.square(large), ring.mul(ring.add(twice, twice), x)));
            plain = R::words(|lane| {
                let (x, n) = (plain[lane], moduli[lane]);
                mul_mod(mul_mod(x, x, n), mul_mod(x, n - 3, n), n)
            });

            // Rebuild the expected value from 16-bit digits, which `residue` accepts.
            let (mut expected, radix) = (zero, ring.residue(&[1 << 16; MAX_LANES]));
            for shift in [48, 32, 16, 0] {
                let digit = ring.residue(&R::words(|lane| plain[lane] >> shift & 0xffff));
                expected = ring.add(ring.mul(expected, radix), digit);
            }
            assert_eq!(ring.zeros(ring.sub(expected, x)).count_ones() as usize, R::LANES);
            for (lane, &divisor) in ring.gcds(x)[..R::LANES].iter().enumerate() {
                assert_eq!(divisor, gcd(moduli[lane], plain[lane]));
                assert_eq!(ring.zeros(x) >> lane & 1 == 1, plain[lane] == 0);
            }
        }
    }
}

#[test]
fn rings_are_exact_at_the_edges_of_each_width() {
    let mut rng = Rng::with_seed(7);
    let above = |edge: u64| array::from_fn(|lane| edge + 1 + 2 * lane as u64);
    let mut all_moduli: Vec<Words> =
        [1 << 20, 1 << 32, 1 << 46, 1 << 52, 1 << 63].map(above).to_vec();
    all_moduli.extend([(1 << 46) - 64, (1 << 52) - 64, (1 << 63) - 64, u64::MAX - 63].map(above));
    for bits in 21..=64 {
        all_moduli.push(array::from_fn(|_| (rng.u64(..) | 1 << 63) >> (64 - bits) | 1));
    }
    for moduli in all_moduli {
        let starts = moduli.map(|n| rng.u64(..n.min(1 << 32)));
        for kernel in Kernel::available() {
            for count in [1, 3, MAX_LANES] {
                let lanes = kernel.lanes_for(count, kernel.width_of(moduli[0]));
                kernel.run(lanes, &moduli, WorstCase(starts));
            }
        }
    }
}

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
        let compared = |index: u8| multiples[usize::from(plan.compared[usize::from(index)])];
        let pairs = plan.pairs.iter().map(|pair| pair.map(compared));
        let mut covered: Vec<_> = pairs.flat_map(|[a, b]| [a + b, a + PRIME - b]).collect();
        covered.extend(&multiples);
        for prime in primes_below(bounds.b2 - bounds.stride).filter(|&prime| prime > bounds.b1) {
            let wanted = mul_mod(compared(0), prime as u64, PRIME);
            assert!(covered.iter().any(|multiple| multiple % PRIME == wanted), "{prime}");
        }
    }
}

#[test]
fn every_kernel_finds_the_same_primes_with_the_same_curves() {
    let mut rng = Rng::with_seed(8);
    let sigmas = array::from_fn(|lane| 11 + lane as u64);
    for (level, bits, cofactor) in [
        (0, 16, 1_073_741_789),
        (0, 16, 4_294_967_291),
        (2, 22, 4_294_967_291),
        (5, 30, 4_294_967_291),
    ] {
        let mut found = 0;
        for _ in 0..8 {
            let moduli: Words = array::from_fn(|_| random_prime(&mut rng, bits) * cofactor);
            let plan = Plan::of_level(level);
            let expected: Words = array::from_fn(|lane| {
                let curves = Curves { plan, sigmas: &[sigmas[lane]; MAX_LANES] };
                Kernel::fastest().run(1, &[moduli[lane]; MAX_LANES], curves)[0]
            });
            found += expected.iter().filter(|&&divisor| divisor > 1).count();
            for kernel in Kernel::available() {
                let lanes = kernel.max_lanes(kernel.width_of(moduli[0]));
                let divisors = kernel.run(lanes, &moduli, Curves { plan, sigmas: &sigmas });
                assert_eq!(divisors[..lanes], expected[..lanes], "{kernel}");
            }
        }
        // Rho would hide broken curves from every other test.
        assert!(found > MAX_LANES, "level {level} found {found}");
    }
}
