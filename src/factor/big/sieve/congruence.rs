//! From enough relations to X^2 = Y^2 (mod n), and so to a divisor.

use dashu_int::ops::Gcd;
use fastrand::Rng;

use super::base::Base;
use super::batch::{FIRST_ODD, TWO};
use super::matrix::Matrix;
use super::relations::Relations;
use super::resumable::{pause, pause_at};
use super::{cycles, gauss, lanczos};
use crate::factor::Number;

/// The columns beyond the rows that a matrix needs. Each halves the chance that it fails.
const MIN_EXCESS: usize = 4;

/// Lanczos loses a few dependencies on its way.
const MIN_LANCZOS_EXCESS: usize = 24;

/// Finds a proper divisor, or else says how many more cycles to collect.
pub async fn find_divisor(base: &Base, relations: &Relations) -> Result<Number, usize> {
    let cycles = cycles::find(relations).await;
    let matrix = Matrix::new(relations, &cycles, FIRST_ODD as usize + base.primes.len()).await;
    let is_large = matrix.rows >= base.parameters.lanczos_from;
    let needed = matrix.rows + if is_large { MIN_LANCZOS_EXCESS } else { MIN_EXCESS };
    if matrix.columns.len() < needed {
        return Err(needed - matrix.columns.len());
    }
    let rng = &mut Rng::with_seed(cycles.len() as u64);
    let of_columns = if is_large {
        lanczos::dependencies(&matrix, rng).await
    } else {
        gauss::dependencies(&matrix, rng).await
    };
    let mut of_edges = vec![0; relations.edges.len()];
    for (index, (&cycle, dependencies)) in matrix.cycles.iter().zip(of_columns).enumerate() {
        pause_at(index).await;
        cycles.get(cycle).iter().for_each(|&edge| of_edges[edge as usize] ^= dependencies);
    }
    for dependency in 0..u64::BITS {
        let (mut edges, mut count) = (vec![0; of_edges.len()], 0);
        for (edge, dependencies) in of_edges.iter().enumerate() {
            edges[count] = edge as u32;
            count += (dependencies >> dependency & 1) as usize;
        }
        let [x, y] = square_roots(base, relations, &edges[..count]).await;
        debug_assert_eq!(x.sqr() % &base.n, y.sqr() % &base.n);
        let divisor = (x + y).gcd(&base.n);
        if !divisor.is_one() && divisor != base.n {
            return Ok(divisor);
        }
    }
    Err(MIN_EXCESS)
}

/// X is the product of the relations' roots, and Y has half of each prime of their values.
async fn square_roots(base: &Base, relations: &Relations, edges: &[u32]) -> [Number; 2] {
    let (mut x, mut y) = (Number::ONE, Product::new(&base.n));
    let mut exponents = vec![0u32; FIRST_ODD as usize + base.primes.len()];
    let mut has_odd_exponent = vec![false; relations.vertex_count()];
    pause().await;
    for (step, &index) in edges.iter().enumerate() {
        pause_at(step).await;
        let edge = relations.edges[index as usize];
        let batch = &relations.batches[edge.batch as usize];
        let relation = batch.relations[edge.relation as usize];
        x = x * batch.family.root(relation.member, relation.x.into()) % &base.n;
        // The root's square is 4A times the value.
        exponents[TWO as usize] += 2;
        relations.factors(index).for_each(|factor| exponents[factor as usize] += 1);
        for (vertex, prime) in edge.ends.into_iter().zip(relation.large_primes) {
            y.multiply(if has_odd_exponent[vertex as usize] { prime } else { 1 });
            has_odd_exponent[vertex as usize] ^= true;
        }
    }
    let (primes, mut step) = ([2].iter().chain(&base.primes), 0);
    for (&prime, exponent) in primes.zip(&exponents[TWO as usize..]) {
        for _ in 0..exponent / 2 {
            step += 1;
            pause_at(step).await;
            y.multiply(prime);
        }
    }
    [x, y.finish()]
}

/// A product of small numbers modulo n, which is reduced only once they fill two words.
struct Product<'a> {
    n: &'a Number,
    reduced: Number,
    recent: u128,
}

impl<'a> Product<'a> {
    fn new(n: &'a Number) -> Self {
        Self { n, reduced: Number::ONE, recent: 1 }
    }

    fn multiply(&mut self, factor: u32) {
        if self.recent.leading_zeros() < u32::BITS {
            (self.reduced, self.recent) = (&self.reduced * self.recent % self.n, 1);
        }
        self.recent *= u128::from(factor);
    }

    fn finish(self) -> Number {
        self.reduced * self.recent % self.n
    }
}
