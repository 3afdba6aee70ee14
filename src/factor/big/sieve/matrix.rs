//! The matrix over GF(2): a column for each cycle, and a row for each factor.
//!
//! A column that alone has some factor is in no dependency. Removing it removes that row too, and
//! often others, so a little fewer cycles than factors are enough.

use super::lists::Lists;
use super::relations::Relations;
use super::resumable::{pause_at, pause_if};

/// More columns beyond the rows would only slow the solver.
const MAX_EXCESS: usize = 96;

const CYCLES_PER_PAUSE: usize = 128;

pub struct Matrix {
    /// The rows that are set in each column. Small primes have the first rows.
    pub columns: Lists,
    pub rows: usize,
    /// The cycle that each column stands for.
    pub cycles: Vec<usize>,
}

impl Matrix {
    pub async fn new(relations: &Relations, cycles: &Lists, factors: usize) -> Self {
        let columns = odd_factors(relations, cycles, factors).await;
        let mut weights = vec![0u32; factors];
        for column in 0..columns.len() {
            pause_at(column).await;
            columns.get(column).iter().for_each(|&row| weights[row as usize] += 1);
        }
        let mut kept: Vec<_> = (0..columns.len()).collect();
        remove_singletons(&columns, &mut kept, &mut weights).await;

        let mut rows = 0;
        let numbers = weights.iter().map(|&weight| {
            rows += u32::from(weight != 0);
            rows.wrapping_sub(1)
        });
        let numbers: Vec<_> = numbers.collect();
        kept.truncate(rows as usize + MAX_EXCESS);
        let mut renumbered = Lists::default();
        for (index, &column) in kept.iter().enumerate() {
            pause_at(index).await;
            renumbered.push(columns.get(column).iter().map(|&row| numbers[row as usize]));
        }
        Self { columns: renumbered, rows: rows as usize, cycles: kept }
    }
}

/// The factors that each cycle has an odd number of times.
async fn odd_factors(relations: &Relations, cycles: &Lists, factors: usize) -> Lists {
    let (mut columns, mut is_odd, mut all) = (Lists::default(), vec![false; factors], Vec::new());
    for cycle in 0..cycles.len() {
        pause_if(cycle % CYCLES_PER_PAUSE == CYCLES_PER_PAUSE - 1).await;
        for &edge in cycles.get(cycle) {
            relations.factors(edge).for_each(|factor| {
                is_odd[factor as usize] ^= true;
                all.push(factor);
            });
        }
        let mut count = 0;
        for index in 0..all.len() {
            all[count] = all[index];
            count += usize::from(std::mem::take(&mut is_odd[all[index] as usize]));
        }
        columns.push(all[..count].iter().copied());
        all.clear();
    }
    columns
}

async fn remove_singletons(columns: &Lists, kept: &mut Vec<usize>, weights: &mut [u32]) {
    loop {
        let before = std::mem::take(kept);
        for (index, &column) in before.iter().enumerate() {
            pause_at(index).await;
            let rows = columns.get(column);
            if rows.iter().any(|&row| weights[row as usize] == 1) {
                rows.iter().for_each(|&row| weights[row as usize] -= 1);
            } else {
                kept.push(column);
            }
        }
        if kept.len() == before.len() {
            return;
        }
    }
}
