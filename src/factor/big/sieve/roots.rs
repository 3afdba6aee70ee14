//! The first two cells at which each prime divides the current polynomial.
//!
//! They are x = (±sqrt(kn) - B) / 2A modulo the prime, so changing the sign of one of B's terms
//! moves both by that term over A. Those moves are found once for a family.

use std::ops::Range;

use super::base::Base;
use super::family::{Family, is_subtracted};
use super::parameters::LANES;
use crate::factor::big::{Stop, Stopped, poll};

const VECTORS_PER_POLL: usize = 256;

/// Adding this rounds a small float to an integer, which is then in its low bits.
const ROUNDER: f64 = (3u64 << 51) as f64;

/// The roots of one kind of prime, in lanes of type `T`.
#[derive(Default)]
pub struct Table<T> {
    pub first: Vec<T>,
    pub second: Vec<T>,
    /// A row for each of B's terms.
    moves: Vec<T>,
}

#[derive(Default)]
pub struct Roots {
    pub medium: Table<u16>,
    pub large: Table<u32>,
}

impl Roots {
    /// The primes of A get meaningless roots.
    #[inline(always)]
    pub fn start(
        &mut self,
        base: &Base,
        family: &Family,
        member: u32,
        stop: Stop,
    ) -> Result<(), Stopped> {
        let medium = base.medium.primes.len();
        self.medium.start(base, 0..medium, family, member, stop)?;
        self.large.start(base, medium..base.primes.len(), family, member, stop)
    }

    /// Steps to `member` from the one before.
    #[inline(always)]
    pub fn advance(&mut self, base: &Base, member: u32) {
        self.medium.advance(&base.medium.primes, member);
        self.large.advance(&base.primes[base.medium.primes.len()..], member);
    }
}

impl<T: Lane> Table<T> {
    #[inline(always)]
    fn start(
        &mut self,
        base: &Base,
        indices: Range<usize>,
        family: &Family,
        member: u32,
        stop: Stop,
    ) -> Result<(), Stopped> {
        let (len, terms) = (indices.len(), family.indices.len());
        self.first.resize(len, T::default());
        self.second.resize(len, T::default());
        self.moves.resize(len * terms, T::default());
        let factor = |term: usize| [f64::from(base.primes[family.indices[term]]); LANES];
        let primes = base.primes[indices.clone()].as_chunks::<LANES>().0;
        let square_roots = base.roots[indices].as_chunks::<LANES>().0;
        // The products of the first few primes of A.
        let mut products = vec![[1.0; LANES]; terms + 1];

        for (vector, (primes, square_roots)) in primes.iter().zip(square_roots).enumerate() {
            if vector % VECTORS_PER_POLL == VECTORS_PER_POLL - 1 {
                poll(stop)?;
            }
            let (moduli, at) = (Moduli::new(primes), vector * LANES);
            for term in 0..terms {
                products[term + 1] = moduli.multiply(&products[term], &factor(term));
            }
            let a_inverse = moduli.invert(&products[terms], primes);
            let (mut inverse, mut b_over_a) = (a_inverse, [0.0; LANES]);
            for term in (0..terms).rev() {
                let factor_inverse = moduli.multiply(&inverse, &products[term]);
                inverse = moduli.multiply(&inverse, &factor(term));
                let step = moduli.multiply(&factor_inverse, &[family.weights[term].into(); LANES]);
                moduli.store(&step, &mut self.moves[term * len + at..]);
                let sign = if is_subtracted(member, term) { -1.0 } else { 1.0 };
                b_over_a = lanes(|i| b_over_a[i] + sign * step[i]);
            }
            let spread = moduli.multiply(&a_inverse, &lanes(|i| (square_roots[i] as i32).into()));
            let half = lanes(|i| (moduli.primes[i] + 1.0) / 2.0);
            // Cell 0 is x = -cells / 2.
            let cells = base.parameters.cells as f64;
            for (roots, sign) in [(&mut self.first, 1.0), (&mut self.second, -1.0)] {
                let twice = lanes(|i| cells + sign * spread[i] - b_over_a[i]);
                moduli.store(&moduli.multiply(&twice, &half), &mut roots[at..]);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn advance(&mut self, primes: &[T], member: u32) {
        let term = member.trailing_zeros() as usize;
        let moves = &self.moves[term * primes.len()..][..primes.len()];
        let roots = self.first.iter_mut().zip(&mut self.second);
        let is_forward = is_subtracted(member, term);
        for ((first, second), (&prime, &step)) in roots.zip(primes.iter().zip(moves)) {
            let back = if is_forward { prime - step } else { step };
            (*first, *second) = (first.back_by(back, prime), second.back_by(back, prime));
        }
    }
}

/// An unsigned integer whose top bit no prime uses.
pub trait Lane: Copy + Default + std::ops::Sub<Output = Self> {
    fn truncate(bits: u64) -> Self;

    /// Subtracts at most `prime`, modulo it.
    fn back_by(self, distance: Self, prime: Self) -> Self;
}

macro_rules! lane {
    ($($integer:ty)*) => {$(
        impl Lane for $integer {
            #[inline(always)]
            fn truncate(bits: u64) -> Self {
                bits as Self
            }

            #[inline(always)]
            fn back_by(self, distance: Self, prime: Self) -> Self {
                let difference = self.wrapping_sub(distance);
                difference.min(difference.wrapping_add(prime))
            }
        }
    )*};
}
lane!(u16 u32);

type Floats = [f64; LANES];

/// Like [`std::array::from_fn`], but sure to be inlined, and so vectorized.
#[inline(always)]
fn lanes(lane: impl Fn(usize) -> f64) -> Floats {
    let mut values = [0.0; LANES];
    for (index, value) in values.iter_mut().enumerate() {
        *value = lane(index);
    }
    values
}

/// Arithmetic modulo a prime in each lane. Primes are below 2^22 and operands below 2^26, so every
/// product is an exact float. Results lie within about half a prime of zero.
struct Moduli {
    primes: Floats,
    reciprocals: Floats,
}

impl Moduli {
    #[inline(always)]
    fn new(primes: &[u32; LANES]) -> Self {
        let primes = lanes(|i| (primes[i] as i32).into());
        Self { primes, reciprocals: lanes(|i| 1.0 / primes[i]) }
    }

    #[inline(always)]
    fn multiply(&self, a: &Floats, b: &Floats) -> Floats {
        lanes(|i| {
            let product = a[i] * b[i];
            product - (product * self.reciprocals[i] + ROUNDER - ROUNDER) * self.primes[i]
        })
    }

    /// By Fermat's little theorem.
    #[inline(always)]
    fn invert(&self, value: &Floats, primes: &[u32; LANES]) -> Floats {
        let mut power = [1.0; LANES];
        for bit in (0..=primes[LANES - 1].ilog2()).rev() {
            let factor = lanes(|i| if (primes[i] - 2) >> bit & 1 == 1 { value[i] } else { 1.0 });
            power = self.multiply(&self.multiply(&power, &power), &factor);
        }
        power
    }

    #[inline(always)]
    fn store<T: Lane>(&self, values: &Floats, to: &mut [T]) {
        let reduced = lanes(|i| values[i] + if values[i] < 0.0 { self.primes[i] } else { 0.0 });
        for (to, value) in to[..LANES].iter_mut().zip(&reduced) {
            *to = T::truncate((value + ROUNDER).to_bits());
        }
    }
}
