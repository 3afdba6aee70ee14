//! Lenstra's elliptic curve method, a curve in each lane, for composites above 2^32.
//!
//! It uses the form and the second stage of Montgomery, "Speeding the Pollard and elliptic curve
//! methods of factorization" (1987). Everything is projective, so nothing is inverted. A 32-bit
//! prime takes about seven curves of 4,000 products.

use super::curves::SEEDS;
use super::plan::Plan;
use super::ring::{Algorithm, Ring, Words};
use super::stages::{self, Group, Slots};

/// Runs one curve in each lane. Returns a divisor of each modulus, as [`stages::divisors`] does.
#[derive(Clone, Copy)]
pub struct Curves<'a> {
    pub plan: &'a Plan,
    /// For each lane, an index into [`SEEDS`], which wraps around.
    pub curves: &'a Words,
}

impl Algorithm for Curves<'_> {
    type Output = Words;

    #[inline(always)]
    fn run<R: Ring>(self, ring: &R) -> Words {
        let seed = |lane: usize| &SEEDS[self.curves[lane] as usize % SEEDS.len()];
        let numerator = signed_residue(ring, |lane| seed(lane).a24[0]);
        let denominator = signed_residue(ring, |lane| seed(lane).a24[1]);
        let x = signed_residue(ring, |lane| seed(lane).x[0]);
        let z = signed_residue(ring, |lane| seed(lane).x[1]);
        let mut points = Slots::new();
        points.push(Point { x, z });
        stages::take_steps(&Curve { ring, numerator, denominator }, self.plan, &mut points);

        let points = &mut points[..];
        let stage_one = points[usize::from(self.plan.compared[0])].z;
        // The product of every z also covers the primes that are baby steps themselves.
        let every_z = share_denominator(ring, &self.plan.compared, points);
        stages::divisors(
            ring,
            self.plan,
            [stage_one, every_z],
            #[inline(always)]
            |slot| points[slot].x,
        )
    }
}

#[inline(always)]
fn signed_residue<R: Ring>(ring: &R, value: impl Fn(usize) -> i64) -> R::Residue {
    ring.residue(&R::words(|lane| {
        let (value, n) = (value(lane), ring.moduli()[lane]);
        // The best curves' constants are below every modulus, which saves a division.
        let size =
            if value.unsigned_abs() < n { value.unsigned_abs() } else { value.unsigned_abs() % n };
        if value < 0 && size > 0 { n - size } else { size }
    }))
}

/// Scales each x in `slots` by the z of all the others, so that comparing two takes one
/// subtraction. Returns the product of every z.
#[inline(always)]
fn share_denominator<R: Ring>(
    ring: &R,
    slots: &[u8],
    points: &mut [Point<R::Residue>],
) -> R::Residue {
    let mut product = points[usize::from(slots[0])].z;
    for &slot in &slots[1..] {
        let point = &mut points[usize::from(slot)];
        point.x = ring.mul(point.x, product);
        product = ring.mul(product, point.z);
    }
    let (&last, earlier) = slots.split_last().expect("a plan compares some points");
    let mut product = points[usize::from(last)].z;
    for &slot in earlier.iter().rev() {
        let point = &mut points[usize::from(slot)];
        point.x = ring.mul(point.x, product);
        product = ring.mul(product, point.z);
    }
    product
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

impl<R: Ring> Group for Curve<'_, R> {
    type Element = Point<R::Residue>;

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
