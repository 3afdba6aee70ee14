//! Montgomery curves, By^2 = x^3 + Ax^2 + x, one in each lane of a [`Ring`].
//!
//! Points are kept as X:Z, with no y, so two can be added only if their difference is known
//! (Montgomery, "Speeding the Pollard and elliptic curve methods of factorization", 1987).
//! Everything is inlined, so that a vector ring's instructions are enabled where it is used.

use std::mem;

use dashu_int::IBig;
use dashu_int::ops::{ExtendedGcd, RemEuclid};

use super::ring::Ring;
use crate::factor::Number;

/// Smaller values of Suyama's parameter include some that give singular curves.
const FIRST_SIGMA: u64 = 6;

/// The constants of a curve modulo n.
pub struct Seed {
    /// (A + 2) / 4.
    a24: Number,
    /// The x of the starting point.
    x: Number,
}

impl Seed {
    /// The curve with this index in Suyama's family, whose group orders are multiples of 12.
    /// If its denominator has no inverse, the error is what that shares with `n`.
    pub fn new(index: u64, n: &Number) -> Result<Self, Number> {
        let sigma = u128::from(FIRST_SIGMA + index);
        let (u, v) = (sigma * sigma - 5, 4 * sigma);
        let cube = |value: u128| Number::from(value).cubic();
        // x = u^3 / v^3 and a24 = (u - v)^3 (3u + v) / (-16 u^3 v), over a common denominator.
        let (u_cubed, v_cubed) = (cube(u), cube(v));
        let (common, inverse, _) = (&u_cubed * v_cubed * 16u8).gcd_ext(n);
        if !common.is_one() {
            return Err(common);
        }
        let modulus = IBig::from(n.clone());
        let a24 = -&inverse * cube(u - v) * (3 * u + v) * (v * v);
        let x = inverse * u_cubed.sqr() * 16u8;
        Ok(Self { a24: a24.rem_euclid(&modulus), x: x.rem_euclid(&modulus) })
    }
}

/// Both coordinates are products, so they may be added and subtracted.
#[derive(Clone)]
pub struct Point<T> {
    pub x: T,
    pub z: T,
}

pub struct Curve<'a, R: Ring> {
    pub ring: &'a R,
    a24: R::Residue,
    start_x: R::Residue,
}

impl<'a, R: Ring> Curve<'a, R> {
    /// Takes one seed for each lane.
    #[inline(always)]
    pub fn new(ring: &'a R, seeds: &[Seed]) -> Self {
        let (a24, x): (Vec<_>, Vec<_>) =
            seeds.iter().map(|seed| (seed.a24.clone(), seed.x.clone())).unzip();
        Self { ring, a24: ring.load(&a24), start_x: ring.load(&x) }
    }

    /// The starting point and its double, from which [`climb`](Self::climb) reaches any multiple.
    #[inline(always)]
    pub fn start_ladder(&self) -> [Point<R::Residue>; 2] {
        let low = Point { x: self.start_x.clone(), z: self.ring.one() };
        let high = self.double(&low);
        [low, high]
    }

    /// One step of Montgomery's ladder, in 10 products: appends a bit to the lower multiple.
    #[inline(always)]
    pub fn climb(&self, [low, high]: &mut [Point<R::Residue>; 2], is_set: bool) {
        if is_set {
            mem::swap(low, high);
        }
        // The two always differ by the starting point, whose Z is 1.
        let sum = self.unscaled_sum(low, high);
        *high = Point { x: sum.x, z: self.ring.mul(&sum.z, &self.start_x) };
        *low = self.double(low);
        if is_set {
            mem::swap(low, high);
        }
    }

    #[inline(always)]
    pub fn double(&self, p: &Point<R::Residue>) -> Point<R::Residue> {
        let ring = self.ring;
        let plus = ring.square(&ring.add(&p.x, &p.z));
        let minus = ring.square(&ring.sub(&p.x, &p.z));
        let four_xz = ring.sub(&plus, &minus);
        let scale = ring.add(&minus, &ring.mul(&four_xz, &self.a24));
        Point { x: ring.mul(&plus, &minus), z: ring.mul(&four_xz, &scale) }
    }

    /// `p + q`, given `p - q`.
    #[inline(always)]
    pub fn add(
        &self,
        p: &Point<R::Residue>,
        q: &Point<R::Residue>,
        difference: &Point<R::Residue>,
    ) -> Point<R::Residue> {
        let sum = self.unscaled_sum(p, q);
        Point { x: self.ring.mul(&sum.x, &difference.z), z: self.ring.mul(&sum.z, &difference.x) }
    }

    /// `p + q`, but for a factor from their difference in each coordinate.
    #[inline(always)]
    fn unscaled_sum(&self, p: &Point<R::Residue>, q: &Point<R::Residue>) -> Point<R::Residue> {
        let ring = self.ring;
        let left = ring.mul(&ring.sub(&p.x, &p.z), &ring.add(&q.x, &q.z));
        let right = ring.mul(&ring.add(&p.x, &p.z), &ring.sub(&q.x, &q.z));
        Point { x: ring.square(&ring.add(&left, &right)), z: ring.square(&ring.sub(&left, &right)) }
    }
}
