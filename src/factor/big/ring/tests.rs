//! Holds every ring to plain arithmetic, at the edges of its lazy bounds.

use fastrand::Rng;

use super::*;
use crate::factor::big::tests::odd_number;
use crate::factor::cpu::Model;

/// Iterates (a, b) -> ((a + b)(a - b), (b - a)^2), which feeds products to sums and back.
struct Iterate<'a> {
    n: &'a Number,
    a: Vec<Number>,
    b: Vec<Number>,
}

impl Task for Iterate<'_> {
    type Output = ();

    fn run<R: Ring>(self, ring: &R) {
        let Self { n, mut a, mut b } = self;
        let reduced = |x: &R::Residue| ring.lanes(x).iter().map(|x| x % n).collect::<Vec<_>>();
        let (mut x, mut y) = (ring.mul(&ring.load(&a), &ring.one()), ring.load(&b));
        for _ in 0..4 {
            (x, y) =
                (ring.mul(&ring.add(&x, &y), &ring.sub(&x, &y)), ring.square(&ring.sub(&y, &x)));
            for (a, b) in a.iter_mut().zip(&mut b) {
                let difference = &*a + n - &*b;
                (*a, *b) = ((&*a + &*b) * &difference % n, difference.sqr() % n);
            }
            assert_eq!(reduced(&x), reduced(&ring.load(&a)), "modulo {n}");
            assert_eq!(reduced(&y), reduced(&ring.load(&b)), "modulo {n}");
        }
    }
}

#[test]
fn every_ring_agrees_with_plain_arithmetic() {
    let mut rng = Rng::with_seed(1);
    let ifma_edges = (2..=80).map(|limbs| limbs * 52 - 4);
    let short_edges = (3..=10).map(|limbs| limbs * if limbs <= 6 { 29 } else { 28 } - 5);
    let scalar_edges = (1..=8).map(|limbs| limbs * 64);
    for bits in ifma_edges.chain(short_edges).chain(scalar_edges).flat_map(|bits| [bits, bits + 1])
    {
        for n in [Number::ones(bits), odd_number(&mut rng, bits)] {
            let mut iterate = |lanes: usize| {
                let mut value = |_| match rng.u8(..5) {
                    0 => Number::ZERO,
                    1 => &n - 1u8,
                    _ => odd_number(&mut rng, bits) % &n,
                };
                let [a, b] = [(); 2].map(|()| (0..lanes).map(&mut value).collect());
                Iterate { n: &n, a, b }
            };
            for kernel in Kernel::available() {
                run(kernel, &n, iterate(lanes(kernel, bits)));
            }
            if bits <= ifma::MAX_BITS {
                ifma::run(Model, &n, iterate(Model::LANES));
            }
            if bits <= short_limbs::MAX_BITS {
                short_limbs::run(Model, &n, iterate(Model::LANES));
            }
        }
    }
}
