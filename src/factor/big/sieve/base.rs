//! The factor base: the odd primes modulo which kn is a square, with all that never changes.
//!
//! A *medium* prime is below [`BLOCK`], and works in 16-bit lanes. The others go through buckets.

use std::ops::Range;

use super::modular::square_root;
use super::multiplier;
use super::parameters::{BLOCK, LANES, Parameters};
use super::resumable::pause;
use crate::factor::Number;
use crate::factor::word::{inverse, primes_below};

/// The cells that start from one value.
pub const SEGMENT: usize = 1024;

/// A cell that reaches this is a candidate.
pub const MARK: u8 = 0x80;

/// The numbers searched for primes between two pauses.
const PRIME_SEARCH_SPAN: u32 = 2048;

/// Every prime of every base is below the square of this.
const TRIAL_BOUND: usize = 2048;

pub struct Base {
    pub parameters: Parameters,
    pub n: Number,
    /// n times the multiplier: the discriminant of every polynomial.
    pub kn: Number,
    pub primes: Vec<u32>,
    /// A square root of kn modulo each prime.
    pub roots: Vec<u32>,
    /// Each prime's logarithm, in units of 1 / `scale` bits.
    pub logs: Vec<u8>,
    pub scale: f64,
    pub medium: Medium,
    /// For each [`SEGMENT`], the value from which a promising cell reaches [`MARK`].
    pub starts: Vec<u8>,
    /// A large prime is below this.
    pub large_bound: u64,
    /// What the base's primes leave of a useful value is below this.
    pub cofactor_bound: u64,
}

/// The constants of the medium primes.
pub struct Medium {
    pub primes: Vec<u16>,
    /// A prime divides v exactly if v times its inverse, modulo 2^16, is at most its limit.
    pub inverses: Vec<u16>,
    pub limits: Vec<u16>,
    /// How far a root falls back from one block to the next.
    pub shifts: Vec<u16>,
    /// Runs of the sieved primes, with how often each root is sure to hit a block.
    pub runs: Vec<(Range<usize>, usize)>,
}

impl Base {
    /// For an odd `n`. The error is a small prime that divides it.
    pub async fn new(n: Number, parameters: Parameters) -> Result<Self, Number> {
        let kn = &n * multiplier::choose(&n, parameters.primes / 3);
        let (mut primes, mut roots) = (Vec::new(), Vec::new());
        let trial_primes: Vec<_> = primes_below(TRIAL_BOUND.min(parameters.primes)).collect();
        for start in (0..).step_by(PRIME_SEARCH_SPAN as usize) {
            for prime in odd_primes_from(start, &trial_primes) {
                if primes.len() == parameters.primes {
                    return Ok(Self::from_primes(parameters, n, kn, primes, roots));
                }
                let Some(root) = square_root(&kn % prime, prime) else { continue };
                if root == 0 && &n % prime == 0 {
                    return Err(prime.into());
                }
                if prime > BLOCK as u32 && primes.last() < Some(&(BLOCK as u32)) {
                    let whole_vectors = primes.len() / LANES * LANES;
                    primes.truncate(whole_vectors);
                    roots.truncate(whole_vectors);
                }
                primes.push(prime);
                roots.push(root);
            }
            pause().await;
        }
        unreachable!("half of all primes belong to the base")
    }

    fn from_primes(
        parameters: Parameters,
        n: Number,
        kn: Number,
        primes: Vec<u32>,
        roots: Vec<u32>,
    ) -> Self {
        let largest = u64::from(primes[primes.len() - 1]);
        let large_bound = largest * largest.min(parameters.large_multiple.into());
        let cofactor_bound = large_bound.max(1 << parameters.pair_bits);

        let value_bits =
            (parameters.cells as f64 / 2.0 * (kn.to_f64().value() / 8.0).sqrt()).log2();
        let missing_bits = (cofactor_bound as f64).log2() + f64::from(parameters.allowance);
        // Both the way up to the mark and the way beyond it must fit seven bits.
        let scale = (120.0 / missing_bits.max(value_bits - missing_bits)).min(2.0);
        let start = |segment: usize| {
            // A polynomial is a parabola, whose size is |2u^2 - 1| of the greatest for |u| <= 1.
            let u = (2 * segment + 1) as f64 * SEGMENT as f64 / parameters.cells as f64 - 1.0;
            let bits = value_bits + (2.0 * u * u - 1.0).abs().max(0.125).log2();
            MARK - ((bits - missing_bits) * scale).max(1.0) as u8
        };
        let starts = (0..parameters.cells / SEGMENT).map(start).collect();
        let log = |&prime: &u32| ((prime as f32).log2() * scale as f32 + 0.5) as u8;
        let (logs, medium) = (primes.iter().map(log).collect(), Medium::new(&primes, &parameters));
        Self {
            parameters,
            n,
            kn,
            primes,
            roots,
            logs,
            scale,
            medium,
            starts,
            large_bound,
            cofactor_bound,
        }
    }

    pub fn largest_prime(&self) -> u64 {
        self.primes[self.primes.len() - 1].into()
    }
}

impl Medium {
    fn new(primes: &[u32], parameters: &Parameters) -> Self {
        let block_len = parameters.block_len() as u16;
        let primes = primes.iter().take_while(|&&prime| prime < BLOCK as u32);
        let primes: Vec<_> = primes.map(|&prime| prime as u16).collect();
        let mut start = parameters.unsieved;
        let runs = primes[start..].chunk_by(|a, b| block_len / a == block_len / b).map(|run| {
            start += run.len();
            (start - run.len()..start, usize::from(block_len / run[0]))
        });
        Self {
            inverses: primes.iter().map(|&prime| inverse(prime.into()) as u16).collect(),
            limits: primes.iter().map(|prime| u16::MAX / prime).collect(),
            shifts: primes.iter().map(|prime| block_len % prime).collect(),
            runs: runs.collect(),
            primes,
        }
    }
}

/// The odd primes in one span, which must end below the square of the last of `trial_primes`.
fn odd_primes_from(start: u32, trial_primes: &[usize]) -> impl Iterator<Item = u32> + use<> {
    let (first, end) = (start as usize, (start + PRIME_SEARCH_SPAN) as usize);
    let mut is_prime = [true; PRIME_SEARCH_SPAN as usize];
    for &prime in trial_primes[1..].iter().take_while(|&prime| prime * prime < end) {
        let multiples = (first.next_multiple_of(prime).max(prime * prime)..end).step_by(prime);
        multiples.for_each(|multiple| is_prime[multiple - first] = false);
    }
    let odd = (start.max(2) + 1..start + PRIME_SEARCH_SPAN).step_by(2);
    odd.filter(move |number| is_prime[(number - start) as usize])
}
