//! From marked cells to relations: rejects most by an estimate, and factors the rest.

use super::base::{Base, SEGMENT};
use super::batch::{Batch, FIRST_ODD, Finding, MINUS_ONE, TWO};
use super::block::Block;
use super::buckets::Buckets;
use super::family::Family;
use super::parameters::{BLOCK, LANES};
use super::polynomial::{Polynomial, Value};
use super::vectors::Vectors;
use crate::factor::word::inverse;
use crate::factor::{Kernel, WordFactorer};

/// What prime powers and rounding may hide from the estimate of a cofactor.
const HIDDEN_BITS: f64 = 2.0;

/// A cofactor whose estimate is below this surely fits a word.
const WORD_BOUND: f64 = (1u64 << 63) as f64;

pub struct Candidates {
    kernel: Kernel,
    /// Made when the first pair of large primes is to be split.
    factorer: Option<WordFactorer>,
    /// The logarithms of the unsieved primes, padded with zeros.
    unsieved_logs: Vec<[u16; LANES]>,
    cofactor_bits: f64,
    offsets: Vec<u16>,
    divisors: Vec<u32>,
    findings: Vec<Finding>,
    /// Those of each finding in turn.
    factors: Vec<u32>,
}

impl Candidates {
    pub fn new(base: &Base, kernel: Kernel) -> Self {
        let padded =
            |logs: &[u8]| std::array::from_fn(|i| logs.get(i).map_or(0, |&log| log.into()));
        Self {
            kernel,
            factorer: None,
            unsieved_logs: base.logs[..base.parameters.unsieved]
                .chunks(LANES)
                .map(padded)
                .collect(),
            cofactor_bits: (base.cofactor_bound as f64).log2() + HIDDEN_BITS,
            offsets: Vec::new(),
            divisors: Vec::new(),
            findings: Vec::new(),
            factors: Vec::new(),
        }
    }

    /// How many findings wait for [`flush`](Self::flush).
    pub fn waiting(&self) -> usize {
        self.findings.len()
    }

    /// Examines the marked cells of a sieved block.
    #[inline(always)]
    pub fn examine(
        &mut self,
        vectors: impl Vectors,
        base: &Base,
        family: &Family,
        polynomial: &Polynomial,
        block: &Block,
        buckets: &Buckets,
    ) {
        let first_cell = block.index * BLOCK;
        let x_at = |offset: u16| {
            (first_cell + usize::from(offset)) as i64 - base.parameters.cells as i64 / 2
        };
        self.offsets.clear();
        block.find_marked(vectors, base, &mut self.offsets);

        let (mut kept, bits_per_log) = (0, 1.0 / base.scale);
        for candidate in 0..self.offsets.len() {
            let offset = self.offsets[candidate];
            let start = base.starts[(first_cell + usize::from(offset)) / SEGMENT];
            let mut logs = u16::from(block.cells.0[usize::from(offset)] - start);
            for (vector, unsieved_logs) in self.unsieved_logs.iter().enumerate() {
                for (&miss, &log) in block.misses(base, vector, offset).iter().zip(unsieved_logs) {
                    logs = logs.wrapping_add(if miss == 0 { log } else { 0 });
                }
            }
            let value = polynomial.at(x_at(offset));
            let found =
                f64::from(logs) * bits_per_log + f64::from((value.low as u64).trailing_zeros());
            self.offsets[kept] = offset;
            kept += usize::from(rough_log2(value.estimate) - found < self.cofactor_bits);
        }

        for candidate in 0..kept {
            let (offset, factors_start) = (self.offsets[candidate], self.factors.len());
            let (x, value) = (x_at(offset), polynomial.at(x_at(offset)));
            self.divisors.clear();
            block.find_divisors(vectors, base, offset, &mut self.divisors);
            buckets.find_divisors(block.index, offset.into(), &mut self.divisors);
            match self.divide(base, family, value) {
                Some(cofactor) if is_useful(base, cofactor) && polynomial.is_reliable(value) => {
                    self.findings.push(Finding {
                        member: polynomial.member,
                        x: x as i32,
                        fingerprint: polynomial.fingerprint(x),
                        cofactor,
                        factor_count: self.factors.len() - factors_start,
                    });
                }
                _ => self.factors.truncate(factors_start),
            }
        }
    }

    /// Lists a value's factors, and returns what they leave, if that is known.
    ///
    /// Each divisor is known to divide once, so that division is a product modulo 2^64. If the
    /// quotient fits a word, the rest is plain arithmetic.
    #[inline(always)]
    fn divide(&mut self, base: &Base, family: &Family, value: Value) -> Option<u64> {
        let twos = (value.low as u32).trailing_zeros();
        let (mut product, mut estimate) = (1u64, (1u64 << twos) as f64);
        for &index in &self.divisors {
            let prime = base.primes[index as usize];
            (product, estimate) = (product.wrapping_mul(prime.into()), estimate * f64::from(prime));
        }
        if twos == u32::BITS || value.estimate.abs() >= estimate * WORD_BOUND {
            return None;
        }
        let mut rest = ((value.low >> twos) as u64).wrapping_mul(inverse(product));
        if value.estimate < 0.0 {
            rest = rest.wrapping_neg();
            self.factors.push(MINUS_ONE);
        }
        self.factors.extend(std::iter::repeat_n(TWO, twos as usize));
        self.factors.extend(self.divisors.iter().map(|index| FIRST_ODD + index));
        let divisors = self.divisors.iter().map(|&index| index as usize);
        divisors.chain(family.indices.iter().copied()).for_each(|index| {
            let prime = u64::from(base.primes[index]);
            while rest.is_multiple_of(prime) && rest != 0 {
                rest /= prime;
                self.factors.push(FIRST_ODD + index as u32);
            }
        });
        Some(rest)
    }

    /// Moves the findings that are relations to `batch`. Pairs are split side by side.
    pub fn flush(&mut self, base: &Base, batch: &mut Batch) {
        let cofactors = self.findings.iter().map(|finding| finding.cofactor);
        let pairs: Vec<_> = cofactors.filter(|&cofactor| cofactor >= base.large_bound).collect();
        let mut factored = Vec::with_capacity(pairs.len());
        if !pairs.is_empty() {
            let factorer = self.factorer.get_or_insert_with(|| WordFactorer::new(self.kernel));
            factorer.factor(&pairs, &mut factored);
        }
        let mut greatest_primes = factored.iter().filter_map(|it| Some(it.parts().last()?.base));
        let mut factors = &self.factors[..];
        batch.reserve(self.findings.len(), factors.len());
        for finding in self.findings.drain(..) {
            let own;
            (own, factors) = factors.split_at(finding.factor_count);
            let Finding { cofactor, .. } = finding;
            let greatest =
                if cofactor < base.large_bound { Some(cofactor) } else { greatest_primes.next() };
            if let Some(greatest) = greatest
                && greatest.max(cofactor / greatest) < base.large_bound
            {
                batch.push(&finding, own, [(cofactor / greatest) as u32, greatest as u32]);
            }
        }
        self.factors.clear();
    }
}

/// Between the large primes and the square of the base's largest, every cofactor is prime.
#[inline(always)]
fn is_useful(base: &Base, cofactor: u64) -> bool {
    (1..base.large_bound).contains(&cofactor)
        || (base.largest_prime().pow(2)..base.cofactor_bound).contains(&cofactor)
}

/// The logarithm of the magnitude, within a tenth: a float's bits, read as a fixed-point number.
#[inline(always)]
fn rough_log2(value: f64) -> f64 {
    f64::from((value.abs().to_bits() >> 32) as i32) / f64::from(1 << 20) - 1023.0
}
