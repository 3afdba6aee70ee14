//! One thread's memory for sieving, and its loop over polynomials and blocks.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::base::Base;
use super::batch::Batch;
use super::block::Block;
use super::buckets::Buckets;
use super::candidates::Candidates;
use super::family::Family;
use super::parameters::{BLOCK, Parameters};
use super::polynomial::Polynomial;
use super::roots::Roots;
use super::vectors::{Portable, Vectors};
use crate::factor::Kernel;
use crate::factor::big::{Stop, Stopped, poll};
use crate::factor::cpu::Instructions;

/// Enough cofactors to fill the 64-bit code's lanes, and few enough to split in a millisecond.
const FINDINGS_PER_FLUSH: usize = 512;

/// Some members of a family, and what sieving them has given.
pub struct Assignment {
    /// Those still to be sieved.
    pub members: Range<u32>,
    pub batch: Batch,
    /// Not counting the time inside `stop`, which may wait.
    pub time: Duration,
}

pub struct Worker {
    base: Arc<Base>,
    kernel: Kernel,
    roots: Roots,
    block: Block,
    buckets: Buckets,
    candidates: Candidates,
}

impl Assignment {
    pub fn new(family: Arc<Family>, members: Range<u32>) -> Self {
        Self { members, batch: Batch::new(family), time: Duration::ZERO }
    }
}

impl Worker {
    pub fn new(base: Arc<Base>, kernel: Kernel) -> Self {
        let (block, buckets) = (Block::new(&base), Buckets::new(&base));
        let candidates = Candidates::new(&base, kernel);
        Self { base, kernel, roots: Roots::default(), block, buckets, candidates }
    }

    /// A bound on what one holds: cells, findings, up to 16 rows of roots and moves, and lists in
    /// which at most half of the cells have a hit.
    pub fn bytes(parameters: &Parameters) -> usize {
        8 * BLOCK + (18 * parameters.primes + parameters.cells / 2) * size_of::<u32>()
    }

    pub fn run(&mut self, assignment: &mut Assignment, stop: Stop) -> Result<(), Stopped> {
        let result = match self.kernel.instructions() {
            #[cfg(target_arch = "x86_64")]
            Instructions::Ifma(cpu) => self.sieve(cpu.avx512().avx2(), assignment, stop),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512(cpu) => self.sieve(cpu.avx2(), assignment, stop),
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2(cpu) => self.sieve(cpu, assignment, stop),
            Instructions::Scalar => self.sieve(Portable, assignment, stop),
        };
        self.candidates.flush(&self.base, &mut assignment.batch);
        result
    }

    fn sieve(
        &mut self,
        vectors: impl Vectors,
        assignment: &mut Assignment,
        stop: Stop,
    ) -> Result<(), Stopped> {
        let Self { base, roots, block, buckets, candidates, .. } = self;
        let (base, family, first) =
            (&**base, &*Arc::clone(&assignment.batch.family), assignment.members.start);
        let mut polynomial = Polynomial::new(base, family, first);
        block.start_family(base, family);
        vectors.enable(
            #[inline(always)]
            || roots.start(base, family, first, stop),
        )?;

        for member in assignment.members.clone() {
            let began = Instant::now();
            if member != first {
                polynomial.switch_to(member);
                vectors.enable(
                    #[inline(always)]
                    || roots.advance(base, member),
                );
            }
            buckets.fill(vectors, base, &roots.large);
            for index in 0..base.parameters.blocks() {
                vectors.enable(
                    #[inline(always)]
                    || block.move_to(index, base, &roots.medium),
                );
                block.sieve(base);
                buckets.sieve(index, &mut block.cells.0);
                vectors.enable(
                    #[inline(always)]
                    || candidates.examine(vectors, base, family, &polynomial, block, buckets),
                );
            }
            if candidates.waiting() >= FINDINGS_PER_FLUSH {
                candidates.flush(base, &mut assignment.batch);
            }
            assignment.members.start = member + 1;
            assignment.time += began.elapsed();
            poll(stop)?;
        }
        Ok(())
    }
}
