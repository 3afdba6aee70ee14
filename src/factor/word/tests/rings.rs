//! Every ring at the edges of its bounds: on the model, and on each kernel that this CPU has.

use std::array;

use super::super::dispatch::{Arithmetic, Width};
use super::super::ring::one_double::{MAX_REDUCED_ONCE, MAX_REDUCED_TWICE, OneDouble};
use super::super::ring::one_limb::OneLimb;
use super::super::ring::two_doubles::TwoDoubles;
use super::super::ring::two_limbs::TwoLimbs;
use super::super::ring::{Algorithm, MAX_LANES, Ring, Words};
use super::*;
use crate::factor::cpu::{LIMB_MAX, Model};

/// The lanes of a ring on the model.
const MODEL_LANES: usize = 16;

/// Runs `algorithm` in every ring that takes `moduli`. Gives each ring's name, lanes and output.
pub fn in_every_ring<A: Algorithm + Copy>(
    moduli: &Words,
    algorithm: A,
) -> Vec<(String, usize, A::Output)> {
    let largest = *moduli.iter().max().unwrap();
    let mut outputs = Vec::new();
    let mut modelled = |name: &str, max_modulus: u64, run: &dyn Fn() -> A::Output| {
        if largest <= max_modulus {
            outputs.push((format!("modelled {name}"), MODEL_LANES, run()));
        }
    };
    modelled("double", MAX_REDUCED_ONCE, &|| {
        algorithm.run(&OneDouble::<_, 2, false>::new(Model, moduli))
    });
    modelled("long double", MAX_REDUCED_TWICE, &|| {
        algorithm.run(&OneDouble::<_, 2, true>::new(Model, moduli))
    });
    modelled("two doubles", u64::MAX, &|| algorithm.run(&TwoDoubles::<_, 2>::new(Model, moduli)));
    modelled("limb", LIMB_MAX, &|| algorithm.run(&OneLimb::<_, 2>::new(Model, moduli)));
    modelled("two limbs", u64::MAX, &|| algorithm.run(&TwoLimbs::<_, 2>::new(Model, moduli)));

    for kernel in Kernel::available() {
        let arithmetic = Arithmetic::new(kernel);
        for &width in &Width::ALL[arithmetic.width_of(largest) as usize..] {
            let mut all_lanes =
                [1, 3, MAX_LANES].map(|count| arithmetic.lanes_for(count, width)).to_vec();
            all_lanes.dedup();
            for lanes in all_lanes {
                let output = arithmetic.run(lanes, width, moduli, algorithm);
                outputs.push((format!("{kernel}, {width:?}"), lanes, output));
            }
        }
    }
    outputs
}

/// Feeds results back as arguments that are as large as [`Ring`] allows, beside plain arithmetic.
#[derive(Clone, Copy)]
struct RandomWalk {
    seed: u64,
}

impl Algorithm for RandomWalk {
    type Output = ();

    fn run<R: Ring>(self, ring: &R) {
        let (mut rng, moduli) = (Rng::with_seed(self.seed), ring.moduli());
        let fresh = |rng: &mut Rng| {
            let plain = R::words(|lane| extreme_below(rng, moduli[lane]));
            (ring.residue(&plain), plain)
        };
        let mut pool = [(); 3].map(|()| fresh(&mut rng));
        let zero = (ring.residue(&[0; MAX_LANES]), [0; MAX_LANES]);
        for _ in 0..24 {
            let [a, b, c] = [(); 3].map(|()| pool[rng.usize(..pool.len())]);
            let mut two_terms = |a| match rng.u8(..4) {
                0 => sum(ring, a, a),
                1 => sum(ring, a, c),
                2 => difference(ring, a, c),
                _ => difference(ring, zero, a),
            };
            let (x, y) = (two_terms(a), two_terms(b));
            let times =
                |a: Words, b: Words| R::words(|lane| mul_mod(a[lane], b[lane], moduli[lane]));
            let result = match rng.u8(..4) {
                0 => (ring.mul(x.0, y.0), times(x.1, y.1)),
                1 => (ring.square(x.0), times(x.1, x.1)),
                2 => (ring.square_sub(a.0, c.0), difference(ring, (c.0, times(a.1, a.1)), c).1),
                _ => (ring.mul_sub(a.0, b.0, c.0), difference(ring, (c.0, times(a.1, b.1)), c).1),
            };
            assert_holds(ring, result);
            let three_terms = sum(ring, x, a);
            assert_eq!(ring.zeros(three_terms.0), mask_of::<R>(|lane| three_terms.1[lane] == 0));

            let (words, bit) = (R::words(|_| rng.u64(..)), rng.u32(..64));
            let is_set = |lane: usize| words[lane] >> bit & 1 == 1;
            assert_eq!(ring.lanes_with_bit(&words, bit), mask_of::<R>(is_set));
            let other = fresh(&mut rng);
            let mixed = R::words(|lane| if is_set(lane) { result.1[lane] } else { other.1[lane] });
            pool[rng.usize(..3)] = (ring.select(&words, bit, result.0, other.0), mixed);
            assert_holds(ring, pool[0]);
        }
    }
}

/// A residue, and what it should be.
type Checked<R> = (<R as Ring>::Residue, Words);

fn sum<R: Ring>(ring: &R, a: Checked<R>, b: Checked<R>) -> Checked<R> {
    let plain = |lane: usize| {
        (u128::from(a.1[lane]) + u128::from(b.1[lane])) % u128::from(ring.moduli()[lane])
    };
    (ring.add(a.0, b.0), R::words(|lane| plain(lane) as u64))
}

fn difference<R: Ring>(ring: &R, a: Checked<R>, b: Checked<R>) -> Checked<R> {
    let negated = R::words(|lane| ring.moduli()[lane] - b.1[lane]);
    (ring.sub(a.0, b.0), sum(ring, a, (b.0, negated)).1)
}

fn assert_holds<R: Ring>(ring: &R, (residue, plain): Checked<R>) {
    let (moduli, name) = (&ring.moduli()[..R::LANES], std::any::type_name::<R>());
    let error = ring.sub(residue, ring.residue(&plain));
    assert_eq!(ring.zeros(error), mask_of::<R>(|_| true), "{name} modulo {moduli:?}");
    assert_eq!(
        ring.zeros(residue),
        mask_of::<R>(|lane| plain[lane] == 0),
        "{name} modulo {moduli:?}"
    );
    let gcds = R::words(|lane| gcd(moduli[lane], plain[lane]));
    assert_eq!(ring.gcds(residue)[..R::LANES], gcds[..R::LANES], "{name} modulo {moduli:?}");
}

fn mask_of<R: Ring>(is_set: impl Fn(usize) -> bool) -> u32 {
    (0..R::LANES).fold(0, |mask, lane| mask | u32::from(is_set(lane)) << lane)
}

/// Leans to the largest signed and unsigned values, the largest low parts, and large divisors.
fn extreme_below(rng: &mut Rng, n: u64) -> u64 {
    let small = rng.u64(..4);
    match rng.u8(..8) {
        0 => small,
        1 => n - 1 - small,
        2 => n / 2 - 1 + small,
        3 => (n >> 19 << 19) - 1,
        4 => n / (3 + 2 * small),
        5 => rng.u64(..n) >> rng.u32(..64),
        _ => rng.u64(..n),
    }
}

#[test]
fn rings_are_exact_at_the_edges_of_each_width() {
    let edges = [
        (1 << 20) + 63,
        1 << 32,
        1 << 46,
        MAX_REDUCED_ONCE,
        MAX_REDUCED_TWICE,
        LIMB_MAX,
        1 << 55,
        1 << 63,
        u64::MAX,
    ];
    for (seed, edge) in (0..).zip(edges.repeat(4)) {
        let largest = (edge - 1) | 1;
        in_every_ring(&array::from_fn(|lane| largest - 2 * lane as u64), RandomWalk { seed });
        if edge < u64::MAX {
            in_every_ring(
                &array::from_fn(|lane| largest + 2 + 2 * lane as u64),
                RandomWalk { seed },
            );
        }
    }
}

#[test]
fn rings_are_exact_on_moduli_of_every_size_alone_and_mixed() {
    let mut rng = Rng::with_seed(7);
    for max_bits in 21..=64 {
        for least_bits in [max_bits, 21] {
            let moduli = array::from_fn(|_| {
                // The low parts of a modulus are largest when they are all ones.
                let ones = [1, (1 << 12) - 1, (1 << 20) - 1, (1 << 26) - 1][rng.usize(..4)];
                let bits = rng.u32(least_bits..=max_bits);
                (rng.u64(..) >> (64 - bits) | 1 << (bits - 1) | ones) & u64::MAX >> (64 - bits)
            });
            in_every_ring(&moduli, RandomWalk { seed: rng.u64(..) });
        }
    }
}
