//! Lenstra's elliptic curve method, with a baby-step giant-step second stage.
//!
//! Its time depends mainly on the size of the prime that it finds: it is the best method from 16
//! bits up to about a third of the composite's. Memory does not grow with the bounds (Zimmermann
//! and Dodson, "20 years of ECM", 2006).

use std::sync::OnceLock;

use dashu_int::ops::{BitTest, Gcd};

use super::curve::{Curve, Point, Seed};
use super::pairs::Pairs;
use super::ring::{self, Ring, Task};
use super::schedule::{LEVELS, TOO_SMALL_FOR_CURVES};
use super::{Stop, Stopped, poll};
use crate::factor::word::primes_below;
use crate::factor::{Kernel, Number};

/// Stage 2 holds this many giant steps at a time.
const GIANTS_PER_BLOCK: usize = 256;

/// What one curve in each lane found.
pub struct Round {
    pub curves: u32,
    /// They may repeat, or include the number itself.
    pub divisors: Vec<Number>,
}

/// Runs the curves from `first_curve` on an odd `n`, with the bounds of `LEVELS[level]`.
pub fn round(
    n: &Number,
    kernel: Kernel,
    level: usize,
    first_curve: u32,
    stop: Stop,
) -> Result<Round, Stopped> {
    let curves = ring::lanes(kernel, n.bit_len()) as u32;
    let seed = |lane| Seed::new(u64::from(first_curve) + u64::from(lane), n);
    let divisors = match (0..curves).map(seed).collect::<Result<Vec<_>, _>>() {
        Ok(seeds) => find_divisors(n, kernel, level, &seeds, stop)?,
        Err(common) => vec![common],
    };
    Ok(Round { curves, divisors })
}

/// Bounds that catch all of `n`'s primes at once tell nothing, so they are lowered until they part
/// them. Primes that even the lowest bounds always catch are small enough to find by trial.
fn find_divisors(
    n: &Number,
    kernel: Kernel,
    mut level: usize,
    seeds: &[Seed],
    stop: Stop,
) -> Result<Vec<Number>, Stopped> {
    loop {
        let products = ring::run(kernel, n, Stages { seeds, level, stop })?;
        let mut gcds: Vec<_> = products.into_iter().map(|product| product.gcd(n)).collect();
        gcds.retain(|gcd| !gcd.is_one());
        if gcds.is_empty() || gcds.iter().any(|gcd| gcd != n) {
            return Ok(gcds);
        }
        if level == 0 {
            let primes = primes_below(TOO_SMALL_FOR_CURVES).filter(|&prime| n % prime == 0);
            return Ok(primes.map(Number::from).collect());
        }
        level /= 2;
    }
}

/// Both stages. Each lane's output is a multiple of the primes that its curve found.
struct Stages<'a> {
    seeds: &'a [Seed],
    level: usize,
    stop: Stop<'a>,
}

impl Task for Stages<'_> {
    type Output = Result<Vec<Number>, Stopped>;

    #[inline(always)]
    fn run<R: Ring>(self, ring: &R) -> Self::Output {
        let curve = Curve::new(ring, self.seeds);
        let point = curve.multiply_start(stage_one_scalar(self.level), self.stop)?;
        let product = stage_two(&curve, point, Pairs::of_level(self.level), self.stop)?;
        Ok(ring.lanes(&product))
    }
}

/// The product of the greatest power of each prime below B1.
fn stage_one_scalar(level: usize) -> &'static Number {
    static SCALARS: [OnceLock<Number>; LEVELS.len()] = [const { OnceLock::new() }; LEVELS.len()];
    SCALARS[level].get_or_init(|| {
        let b1 = LEVELS[level].b1 as usize;
        let powers: Vec<_> = primes_below(b1).map(|prime| prime.pow(b1.ilog(prime))).collect();
        balanced_product(&powers)
    })
}

fn balanced_product(factors: &[usize]) -> Number {
    match factors {
        [] => Number::ONE,
        [only] => Number::from(*only),
        _ => {
            let (left, right) = factors.split_at(factors.len() / 2);
            balanced_product(left) * balanced_product(right)
        }
    }
}

/// Finds the primes modulo which the order of `point` is one more prime, below B2.
///
/// That prime is g * wheel ± b for some b below half the wheel and coprime to it. Then the giant
/// step (g * wheel) * point and the baby step b * point have the same x.
#[inline(always)]
fn stage_two<R: Ring>(
    curve: &Curve<R>,
    point: Point<R::Residue>,
    pairs: &Pairs,
    stop: Stop,
) -> Result<R::Residue, Stopped> {
    let ring = curve.ring;
    let (mut steps, stride) = baby_steps(curve, point, pairs.wheel, stop)?;
    let babies = steps.len();
    let (mut giant, mut next) = (stride.clone(), curve.double(&stride));
    // Independent chains of products, which the CPU overlaps.
    let mut products = [ring.one(), ring.one(), ring.one(), ring.one()];

    for first in (1..=pairs.giants).step_by(GIANTS_PER_BLOCK) {
        steps.truncate(babies);
        for _ in (first..=pairs.giants).take(GIANTS_PER_BLOCK) {
            poll(stop)?;
            let after = curve.add(&next, &stride, &giant);
            steps.push(giant);
            (giant, next) = (next, after);
        }
        let xs = xs_over_common_z(ring, &steps);
        let (baby_xs, giant_xs) = xs.split_at(babies);
        for (giant, giant_x) in (first..).zip(giant_xs) {
            poll(stop)?;
            for chunk in pairs.babies_of(giant).chunks(products.len()) {
                for (product, &baby) in products.iter_mut().zip(chunk) {
                    *product = ring.mul(product, &ring.sub(giant_x, &baby_xs[usize::from(baby)]));
                }
            }
        }
    }
    let mut total = ring.one();
    for product in &products {
        total = ring.mul(&total, product);
    }
    Ok(total)
}

type Steps<R> = (Vec<Point<<R as Ring>::Residue>>, Point<<R as Ring>::Residue>);

/// Returns the baby steps, and `wheel * point`.
#[inline(always)]
fn baby_steps<R: Ring>(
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
fn xs_over_common_z<R: Ring>(ring: &R, points: &[Point<R::Residue>]) -> Vec<R::Residue> {
    let mut xs = Vec::with_capacity(points.len());
    let mut earlier = ring.one();
    for point in points {
        xs.push(ring.mul(&point.x, &earlier));
        earlier = ring.mul(&earlier, &point.z);
    }
    let mut later = ring.one();
    for (x, point) in xs.iter_mut().zip(points).rev() {
        *x = ring.mul(x, &later);
        later = ring.mul(&later, &point.z);
    }
    xs
}
