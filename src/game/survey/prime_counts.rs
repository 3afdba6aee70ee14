//! The count of primes up to every `max / k`, by Lucy's method, in O(max^(3/4)) time.
//!
//! Each entry starts as the count of the numbers from 2 to some bound v. Sieving by the prime p
//! removes those whose least prime is p, other than p. They are p times the survivors from p to
//! v / p, so the entry for v loses the entry for v / p, less the primes below p. Entries below p^2
//! are final. Every v / p is again some `max / k`, so the table is closed.

use std::ops::Range;
use std::time::Duration;

use crate::game::Refusal;
use crate::game::limits::Meter;

/// The entries that are updated between two calls to the meter.
const CHUNK: usize = 1 << 14;
/// Once this many entries in a row lose the same count, one division serves them all.
const LONG_RUN: u64 = 8;

pub struct PrimeCounts {
    max: u64,
    /// The count up to each index, as far as the square root of `max`.
    small: Vec<u32>,
    /// The count up to `max / index`, for the same indices but 0.
    large: Vec<u64>,
}

impl PrimeCounts {
    /// An estimate of the time that [`new`](Self::new) takes, fitted on a Zen 3 core.
    pub fn cost(max: u64) -> Duration {
        const NANOS_PER_UPDATE: f64 = 0.7;
        const NANOS_PER_ENTRY: f64 = 100.0;
        let (updates, entries) = ((max as f64).powf(0.75), (max as f64).sqrt());
        Duration::from_nanos((updates * NANOS_PER_UPDATE + entries * NANOS_PER_ENTRY) as u64)
    }

    pub fn bytes(max: u64) -> usize {
        (max.isqrt() as usize + 1) * (size_of::<u32>() + size_of::<u64>())
    }

    /// `max` is from 1 to 2^52.
    pub fn new(max: u64, meter: &mut Meter) -> Result<Self, Refusal> {
        let len = max.isqrt() as usize + 1;
        let mut table =
            Self { max, small: Vec::with_capacity(len), large: Vec::with_capacity(len) };
        in_chunks(0..len, meter, |indices| {
            table.small.extend(indices.clone().map(|bound| bound.saturating_sub(1) as u32));
            table.large.extend(indices.map(|k| divide(max, k.max(1)) as u64 - 1));
        })?;
        for prime in 2..len {
            if table.is_prime(prime) {
                table.sieve_large(prime, meter)?;
                table.sieve_small(prime, meter)?;
            }
        }
        Ok(table)
    }

    /// `bound` is at most the square root of `max`, or is some `max / k`.
    pub fn up_to(&self, bound: u64) -> u64 {
        if bound < self.small.len() as u64 {
            self.small[bound as usize].into()
        } else {
            self.large[(self.max / bound) as usize]
        }
    }

    /// `bound` is at most the square root of `max`.
    pub fn primes_up_to(&self, bound: u64) -> impl Iterator<Item = u64> {
        (2..=bound).filter(|&number| self.is_prime(number as usize))
    }

    fn is_prime(&self, number: usize) -> bool {
        self.small[number] > self.small[number - 1]
    }

    /// Goes up by index, so that it reads each entry before it changes it.
    fn sieve_large(&mut self, prime: usize, meter: &mut Meter) -> Result<(), Refusal> {
        let Self { max, small, large } = self;
        let (smaller_primes, reduced) = (u64::from(small[prime - 1]), *max / prime as u64);
        let end = (large.len() as u64).min(reduced / prime as u64 + 1) as usize;
        let end_of_large = end.min((large.len() - 1) / prime + 1);
        let start_of_runs = ((reduced * LONG_RUN).isqrt() as usize).clamp(end_of_large, end);

        in_chunks(1..end_of_large, meter, |indices| {
            indices.for_each(|k| large[k] -= large[k * prime] - smaller_primes);
        })?;
        let removed = |quotient: usize| u64::from(small[quotient]) - smaller_primes;
        in_chunks(end_of_large..start_of_runs, meter, |indices| {
            for (count, k) in large[indices.clone()].iter_mut().zip(indices) {
                *count -= removed(divide(reduced, k));
            }
        })?;
        in_chunks(start_of_runs..end, meter, |Range { mut start, end }| {
            // Runs are longer than one entry here, so no quotient is skipped.
            let mut quotient = divide(reduced, start);
            while start < end {
                let end_of_run = end.min(divide(reduced, quotient) + 1);
                let removed = removed(quotient);
                large[start..end_of_run].iter_mut().for_each(|count| *count -= removed);
                (start, quotient) = (end_of_run, quotient - 1);
            }
        })
    }

    /// Goes down by index, so that it reads each entry before it changes it.
    fn sieve_small(&mut self, prime: usize, meter: &mut Meter) -> Result<(), Refusal> {
        let small = &mut self.small[..];
        let smaller_primes = small[prime - 1];
        for quotient in (prime..=(small.len() - 1) / prime).rev() {
            meter.update(prime)?;
            let removed = small[quotient] - smaller_primes;
            let end = small.len().min((quotient + 1) * prime);
            small[quotient * prime..end].iter_mut().for_each(|count| *count -= removed);
        }
        Ok(())
    }
}

fn in_chunks(
    indices: Range<usize>,
    meter: &mut Meter,
    mut update: impl FnMut(Range<usize>),
) -> Result<(), Refusal> {
    for start in indices.clone().step_by(CHUNK) {
        let chunk = start..indices.end.min(start + CHUNK);
        meter.update(chunk.len())?;
        update(chunk);
    }
    Ok(())
}

/// Rounded down. Doubles divide faster than words do on many CPUs, and up to 2^52 no quotient is
/// close enough to the next integer to be rounded to it.
#[inline]
fn divide(dividend: u64, divisor: usize) -> usize {
    (dividend as i64 as f64 / divisor as i64 as f64) as i64 as usize
}
