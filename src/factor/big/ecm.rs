//! Lenstra's elliptic curve method, with a baby-step giant-step second stage.
//!
//! Its time depends mainly on the size of the prime that it finds: it is the best method from 16
//! bits up to about a third of the composite's. Memory does not grow with the bounds (Zimmermann
//! and Dodson, "20 years of ECM", 2006).

use std::ops::Range;
use std::sync::OnceLock;

use dashu_int::ops::{BitTest, Gcd};

use super::curve::{Curve, Point, Seed};
use super::pairs::Pairs;
use super::ring::{self, Ring, Task};
use super::schedule::{LEVELS, Schedule, TOO_SMALL_FOR_CURVES};
use super::steps::{GIANTS_PER_BLOCK, Walk, baby_steps, walk_block};
use super::{Stop, Stopped};
use crate::factor::word::primes_below;
use crate::factor::{Kernel, Number};

const LADDER_STEPS_PER_POLL: usize = 32;

/// One curve in each lane. A round that is stopped goes on from where it was.
pub struct Round {
    curves: Range<u32>,
    /// The index of its bounds in [`LEVELS`].
    level: usize,
    place: Place,
}

/// Each lane's value of some residues, all times one unit, which changes no point and no gcd.
type Saved<const N: usize> = [Vec<Number>; N];

enum Place {
    Start,
    /// The ladder's two points, with so many bits of the scalar to go.
    StageOne {
        bits_left: usize,
        ladder: Saved<4>,
    },
    /// Stage 1's point, the giant step with this number and the one after it, and the product.
    StageTwo {
        giant: usize,
        values: Saved<7>,
    },
    Finished,
}

impl Round {
    pub fn new(schedule: &Schedule, first_curve: u32) -> Self {
        let curves = first_curve..first_curve.saturating_add(schedule.lanes());
        Self { curves, level: schedule.level(first_curve), place: Place::Start }
    }

    pub fn curves(&self) -> Range<u32> {
        self.curves.clone()
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.place, Place::Finished)
    }

    /// Runs the curves on an odd `n`. The divisors may repeat, or include `n` itself.
    pub fn run(&mut self, n: &Number, kernel: Kernel, stop: Stop) -> Result<Vec<Number>, Stopped> {
        let first = u64::from(self.curves.start);
        let seed = |lane| Seed::new(first + lane as u64, n);
        let divisors = match (0..ring::lanes(kernel, n.bit_len())).map(seed).collect() {
            Ok(seeds) => self.find_divisors(n, kernel, seeds, stop)?,
            Err(common) => vec![common],
        };
        self.place = Place::Finished;
        Ok(divisors)
    }

    /// Bounds that catch all of `n`'s primes at once tell nothing, so they are lowered until they
    /// part them. Primes that even the lowest bounds always catch are small enough to find by trial.
    fn find_divisors(
        &mut self,
        n: &Number,
        kernel: Kernel,
        seeds: Vec<Seed>,
        stop: Stop,
    ) -> Result<Vec<Number>, Stopped> {
        loop {
            let stages = Stages { n, seeds: &seeds, round: self, stop };
            let products = ring::run(kernel, n, stages)?;
            let mut gcds: Vec<_> = products.into_iter().map(|product| product.gcd(n)).collect();
            gcds.retain(|gcd| !gcd.is_one());
            if gcds.is_empty() || gcds.iter().any(|gcd| gcd != n) {
                return Ok(gcds);
            }
            if self.level == 0 {
                let primes = primes_below(TOO_SMALL_FOR_CURVES).filter(|&prime| n % prime == 0);
                return Ok(primes.map(Number::from).collect());
            }
            (self.level, self.place) = (self.level / 2, Place::Start);
        }
    }

    pub fn bytes(&self) -> usize {
        let saved: &[Vec<Number>] = match &self.place {
            Place::StageOne { ladder, .. } => ladder,
            Place::StageTwo { values, .. } => values,
            Place::Start | Place::Finished => &[],
        };
        let bytes = |value: &Number| size_of::<Number>() + size_of_val(value.as_words());
        size_of::<Self>() + saved.iter().flatten().map(bytes).sum::<usize>()
    }

    /// A bound on what a running round holds: three residues for each baby and giant step, in up to
    /// eight lanes whose limbs are at least two fifths full.
    pub fn peak_bytes(bits: usize) -> usize {
        3 * 2 * GIANTS_PER_BLOCK * 8 * (bits / 8 * 5 / 2 + 32)
    }
}

/// Both stages. Each lane's output is a multiple of the primes that its curve found.
struct Stages<'a> {
    n: &'a Number,
    seeds: &'a [Seed],
    round: &'a mut Round,
    stop: Stop<'a>,
}

impl Task for Stages<'_> {
    type Output = Result<Vec<Number>, Stopped>;

    #[inline(always)]
    fn run<R: Ring>(mut self, ring: &R) -> Self::Output {
        let curve = Curve::new(ring, self.seeds);
        let (point, walk) = if let Place::StageTwo { giant, values } = &self.round.place {
            let [x, z, giant_x, giant_z, next_x, next_z, product] = restore(ring, self.n, values);
            let points = [Point { x: giant_x, z: giant_z }, Point { x: next_x, z: next_z }];
            (Point { x, z }, Some(Walk { giant: *giant, points, product }))
        } else {
            (self.stage_one(&curve)?, None)
        };
        Ok(ring.lanes(&self.stage_two(&curve, point, walk)?))
    }
}

impl Stages<'_> {
    #[inline(always)]
    fn stage_one<R: Ring>(&mut self, curve: &Curve<R>) -> Result<Point<R::Residue>, Stopped> {
        let scalar = stage_one_scalar(self.round.level);
        let (bits, mut ladder) = if let Place::StageOne { bits_left, ladder } = &self.round.place {
            let [x, z, high_x, high_z] = restore(curve.ring, self.n, ladder);
            (*bits_left, [Point { x, z }, Point { x: high_x, z: high_z }])
        } else {
            (scalar.bit_len() - 1, curve.start_ladder())
        };
        for bit in (0..bits).rev() {
            if bit % LADDER_STEPS_PER_POLL == 0 && (self.stop)() {
                let [low, high] = &ladder;
                let ladder = save(curve.ring, [&low.x, &low.z, &high.x, &high.z]);
                self.round.place = Place::StageOne { bits_left: bit + 1, ladder };
                return Err(Stopped);
            }
            curve.climb(&mut ladder, scalar.bit(bit));
        }
        let [point, _] = ladder;
        Ok(point)
    }

    /// Finds the primes modulo which the order of `point` is one more prime, below B2.
    ///
    /// That prime is g * wheel ± b for some b below half the wheel and coprime to it. Then the
    /// giant step (g * wheel) * point and the baby step b * point have the same x.
    #[inline(always)]
    fn stage_two<R: Ring>(
        &mut self,
        curve: &Curve<R>,
        point: Point<R::Residue>,
        walk: Option<Walk<R::Residue>>,
    ) -> Result<R::Residue, Stopped> {
        let (ring, pairs) = (curve.ring, Pairs::of_level(self.round.level));
        let (mut steps, stride) = baby_steps(curve, point.clone(), pairs.wheel, self.stop)?;
        let mut walk = match walk {
            Some(walk) => walk,
            None => {
                let points = [stride.clone(), curve.double(&stride)];
                Walk { giant: 1, points, product: ring.one() }
            }
        };
        while walk.giant <= pairs.giants {
            if walk_block(curve, &mut walk, &mut steps, &stride, pairs, self.stop).is_err() {
                let Walk { giant, points: [at, next], product } = &walk;
                let values = [&point.x, &point.z, &at.x, &at.z, &next.x, &next.z, product];
                self.round.place = Place::StageTwo { giant: *giant, values: save(ring, values) };
                return Err(Stopped);
            }
        }
        Ok(walk.product)
    }
}

#[inline(always)]
fn save<R: Ring, const N: usize>(ring: &R, values: [&R::Residue; N]) -> Saved<N> {
    values.map(|value| ring.lanes(value))
}

#[inline(always)]
fn restore<R: Ring, const N: usize>(ring: &R, n: &Number, saved: &Saved<N>) -> [R::Residue; N] {
    let reduced = |lanes: &Vec<Number>| lanes.iter().map(|lane| lane % n).collect::<Vec<_>>();
    saved.each_ref().map(|lanes| ring.load(&reduced(lanes)))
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
