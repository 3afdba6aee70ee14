//! Lenstra's elliptic curve method, a curve in each lane, for composites above 2^32.
//!
//! It uses Suyama's curves in the form and with the second stage of Montgomery, "Speeding the Pollard
//! and elliptic curve methods of factorization" (1987). Everything is projective, so nothing is
//! inverted. A 32-bit prime takes about eight curves of 4,000 products.

use smallvec::SmallVec;

use super::plan::{MAX_SLOTS, Plan, Step};
use super::ring::{Algorithm, Ring, Words};

/// Runs one curve in each lane. Returns a divisor of each modulus: 1 if the curve found no prime,
/// and the modulus if it found them all at once.
pub struct Curves<'a> {
    pub plan: &'a Plan,
    /// Suyama's parameter for each lane, from 6 up to 2^15.
    pub sigmas: &'a Words,
}

impl Algorithm for Curves<'_> {
    type Output = Words;

    #[inline(always)]
    fn run<R: Ring>(self, ring: &R) -> Words {
        let (curve, start) = Curve::suyama(ring, self.sigmas);
        // On the stack: aligning vectors on the heap, for every curve, fragments it by hundreds of
        // megabytes. Slots are first written in order, so none has to be filled beforehand.
        let mut points = SmallVec::<[_; MAX_SLOTS]>::new();
        points.push(start);
        for &step in &self.plan.steps {
            let at = |slot: u8| &points[usize::from(slot)];
            let (to, point) = match step {
                Step::Double { to, point } => (to, curve.double(at(point))),
                Step::Add { to, left, right, difference } => {
                    (to, curve.add(at(left), at(right), at(difference)))
                }
            };
            match points.get_mut(usize::from(to)) {
                Some(slot) => *slot = point,
                None => points.push(point),
            }
        }
        let stage_one = points[usize::from(self.plan.compared[0])].z;
        let mut divisors = ring.gcds(stage_two(ring, self.plan, &mut points));

        let moduli = &ring.moduli()[..R::LANES];
        if divisors.iter().zip(moduli).any(|(divisor, n)| divisor == n) {
            // Stage 1 alone may have found just some of the primes.
            for ((divisor, n), early) in divisors.iter_mut().zip(moduli).zip(ring.gcds(stage_one)) {
                if divisor == n && early > 1 {
                    *divisor = early;
                }
            }
        }
        divisors
    }
}

/// A product that vanishes modulo each prime at which two paired points have the same x.
#[inline(always)]
fn stage_two<R: Ring>(ring: &R, plan: &Plan, points: &mut [Point<R::Residue>]) -> R::Residue {
    // Scale each x by the z of all the other points, so that comparing two takes one subtraction.
    let slot = |index: usize| usize::from(plan.compared[index]);
    let last = plan.compared.len() - 1;
    let mut z_before = points[slot(0)].z;
    for index in 1..=last {
        let point = &mut points[slot(index)];
        point.x = ring.mul(point.x, z_before);
        z_before = ring.mul(z_before, point.z);
    }
    let mut z_after = points[slot(last)].z;
    for index in (0..last).rev() {
        let point = &mut points[slot(index)];
        point.x = ring.mul(point.x, z_after);
        z_after = ring.mul(z_after, point.z);
    }

    // Two running products overlap in the pipeline. Each starts as the product of every z, which
    // covers stage 1 and the primes that are baby steps themselves.
    let (mut product, mut other_product) = (z_before, z_after);
    for &[giant, baby] in &plan.pairs {
        let difference = ring.sub(points[slot(giant.into())].x, points[slot(baby.into())].x);
        (product, other_product) = (other_product, ring.mul(product, difference));
    }
    ring.mul(product, other_product)
}

/// The point whose x-coordinate is x / z. Both are reduced.
#[derive(Clone, Copy)]
struct Point<T> {
    x: T,
    z: T,
}

/// The curve By^2 = x^3 + Ax^2 + x, where (A + 2) / 4 = `numerator / denominator`.
struct Curve<'a, R: Ring> {
    ring: &'a R,
    numerator: R::Residue,
    denominator: R::Residue,
}

impl<'a, R: Ring> Curve<'a, R> {
    /// With u = sigma^2 - 5 and v = 4 sigma, the point is u^3 / v^3 and
    /// (A + 2) / 4 = (v - u)^3 (3u + v) / (16 u^3 v). The curve's order is a multiple of 12.
    #[inline(always)]
    fn suyama(ring: &'a R, sigmas: &Words) -> (Self, Point<R::Residue>) {
        let (u, v) = (|lane: usize| sigmas[lane].pow(2) - 5, |lane: usize| 4 * sigmas[lane]);
        let sum = ring.residue(&R::words(|lane| 3 * u(lane) + v(lane)));
        let sixteen_v = ring.residue(&R::words(|lane| 16 * v(lane)));
        let (u, v) = (ring.residue(&R::words(u)), ring.residue(&R::words(v)));
        let start = Point { x: cube(ring, u), z: cube(ring, v) };
        let numerator = ring.mul(cube(ring, ring.sub(v, u)), sum);
        (Self { ring, numerator, denominator: ring.mul(start.x, sixteen_v) }, start)
    }

    #[inline(always)]
    fn double(&self, point: &Point<R::Residue>) -> Point<R::Residue> {
        let ring = self.ring;
        let sum_squared = ring.square(ring.add(point.x, point.z));
        let difference_squared = ring.square(ring.sub(point.x, point.z));
        let four_xz = ring.sub(sum_squared, difference_squared);
        let scaled = ring.mul(difference_squared, self.denominator);
        Point {
            x: ring.mul(sum_squared, scaled),
            z: ring.mul(four_xz, ring.add(scaled, ring.mul(four_xz, self.numerator))),
        }
    }

    #[inline(always)]
    fn add(
        &self,
        left: &Point<R::Residue>,
        right: &Point<R::Residue>,
        difference: &Point<R::Residue>,
    ) -> Point<R::Residue> {
        let ring = self.ring;
        let first = ring.mul(ring.sub(left.x, left.z), ring.add(right.x, right.z));
        let second = ring.mul(ring.add(left.x, left.z), ring.sub(right.x, right.z));
        let (sum, gap) =
            (ring.square(ring.add(first, second)), ring.square(ring.sub(first, second)));
        Point { x: ring.mul(sum, difference.z), z: ring.mul(gap, difference.x) }
    }
}

#[inline(always)]
fn cube<R: Ring>(ring: &R, a: R::Residue) -> R::Residue {
    ring.mul(ring.square(a), a)
}
