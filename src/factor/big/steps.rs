//! The baby and giant steps of ECM's second stage, in blocks of a fixed size.

use dashu_int::ops::Gcd;

use super::curve::{Curve, Point};
use super::pairs::Pairs;
use super::ring::Ring;
use super::{Stop, Stopped, poll, poll_at};

/// Stage 2 holds this many giant steps at a time.
pub const GIANTS_PER_BLOCK: usize = 256;

/// Where stage 2 is.
pub struct Walk<T> {
    pub giant: usize,
    /// That giant step, and the next.
    pub points: [Point<T>; 2],
    pub product: T,
}

/// Compares a block of giant steps with the baby steps, which `steps` holds. If it is stopped, the
/// walk is left at the first giant step that it has not compared.
#[inline(always)]
pub fn walk_block<R: Ring>(
    curve: &Curve<R>,
    walk: &mut Walk<R::Residue>,
    steps: &mut Vec<Point<R::Residue>>,
    stride: &Point<R::Residue>,
    pairs: &Pairs,
    stop: Stop,
) -> Result<(), Stopped> {
    let (ring, babies) = (curve.ring, steps.len());
    let [mut giant, mut next] = walk.points.clone();
    for _ in (walk.giant..=pairs.giants).take(GIANTS_PER_BLOCK) {
        poll(stop)?;
        let after = curve.add(&next, stride, &giant);
        steps.push(giant);
        (giant, next) = (next, after);
    }
    let xs = xs_over_common_z(ring, steps, stop)?;
    let (baby_xs, giant_xs) = xs.split_at(babies);
    // Independent chains of products, which the CPU overlaps.
    let mut products = [ring.one(), ring.one(), ring.one(), ring.one()];
    let mut compared = 0;
    while compared < giant_xs.len() && !stop() {
        let giant_x = &giant_xs[compared];
        for chunk in pairs.babies_of(walk.giant + compared).chunks(products.len()) {
            for (product, &baby) in products.iter_mut().zip(chunk) {
                *product = ring.mul(product, &ring.sub(giant_x, &baby_xs[usize::from(baby)]));
            }
        }
        compared += 1;
    }
    for product in &products {
        walk.product = ring.mul(&walk.product, product);
    }
    steps.extend([giant, next]);
    walk.giant += compared;
    walk.points.clone_from_slice(&steps[babies + compared..][..2]);
    steps.truncate(babies);
    if compared == giant_xs.len() { Ok(()) } else { Err(Stopped) }
}

type Steps<R> = (Vec<Point<<R as Ring>::Residue>>, Point<<R as Ring>::Residue>);

/// Returns the baby steps, and `wheel * point`.
#[inline(always)]
pub fn baby_steps<R: Ring>(
    curve: &Curve<R>,
    point: Point<R::Residue>,
    wheel: u32,
    stop: Stop,
) -> Result<Steps<R>, Stopped> {
    let twice = curve.double(&point);
    let mut babies = Vec::new();
    // The odd multiple before 1 is -1, which has the same x.
    let (mut previous, mut current) = (point.clone(), point);
    for multiple in (1..wheel / 2).step_by(2) {
        if multiple.gcd(wheel) == 1 {
            poll(stop)?;
            babies.push(current.clone());
        }
        let next = curve.add(&current, &twice, &previous);
        (previous, current) = (current, next);
    }
    Ok((babies, curve.double(&current)))
}

/// Multiplies each X by every other point's Z, so that the x can be compared with no inversion.
#[inline(always)]
fn xs_over_common_z<R: Ring>(
    ring: &R,
    points: &[Point<R::Residue>],
    stop: Stop,
) -> Result<Vec<R::Residue>, Stopped> {
    let mut xs = Vec::with_capacity(points.len());
    let mut earlier = ring.one();
    for (index, point) in points.iter().enumerate() {
        poll_at(index, stop)?;
        xs.push(ring.mul(&point.x, &earlier));
        earlier = ring.mul(&earlier, &point.z);
    }
    let mut later = ring.one();
    for (index, (x, point)) in xs.iter_mut().zip(points).enumerate().rev() {
        poll_at(index, stop)?;
        *x = ring.mul(x, &later);
        later = ring.mul(&later, &point.z);
    }
    Ok(xs)
}
