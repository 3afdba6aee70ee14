//! Gaussian elimination on rows of bits, for small matrices.

use fastrand::Rng;

use super::matrix::Matrix;
use super::resumable::pause_if;
use super::vectors::for_each_bit;

/// The words that may be read between two pauses.
const WORDS_PER_PAUSE: usize = 1 << 18;

/// 64 random dependencies: bit i of a column's word says whether it is in the i-th.
pub async fn dependencies(matrix: &Matrix, rng: &mut Rng) -> Vec<u64> {
    let width = matrix.columns.len().div_ceil(64);
    let mut bits = vec![0; matrix.rows * width];
    for column in 0..matrix.columns.len() {
        for &row in matrix.columns.get(column) {
            // The sparse rows go first, which delays the filling in.
            bits[(matrix.rows - 1 - row as usize) * width + column / 64] |= 1 << (column % 64);
        }
    }
    let mut solutions = null_vectors(bits, width, rng).await;
    solutions.truncate(matrix.columns.len());
    solutions
}

/// 64 random vectors that are orthogonal to every row of `width` words, as a word for each column.
pub async fn null_vectors(mut bits: Vec<u64>, width: usize, rng: &mut Rng) -> Vec<u64> {
    let (mut pivots, mut work) = (Vec::new(), 0);
    for start in (0..bits.len()).step_by(width) {
        let (row, later) = bits[start..].split_at_mut(width);
        let Some(word) = row.iter().position(|&word| word != 0) else { continue };
        let bit = row[word].trailing_zeros();
        pivots.push((start, word * 64 + bit as usize));
        eliminate(&row[word..], bit, later, width);
        work += later.len();
        pause_if(work >= WORDS_PER_PAUSE).await;
        work %= WORDS_PER_PAUSE;
    }
    let mut solutions: Vec<_> = (0..width * 64).map(|_| rng.u64(..)).collect();
    for &(start, pivot) in pivots.iter().rev() {
        let mut sum = 0;
        for (word, &bits) in bits[start..][..width].iter().enumerate() {
            for_each_bit(bits, |bit| sum ^= solutions[word * 64 + bit]);
        }
        solutions[pivot] ^= sum;
    }
    solutions
}

/// Adds `tail`, the nonzero end of a row, to each row that has `bit` of its first word.
fn eliminate(tail: &[u64], bit: u32, rows: &mut [u64], width: usize) {
    // Listing the rows first spares a branch that cannot be predicted.
    for rows in rows.chunks_mut(64 * width) {
        let first = width - tail.len();
        let having =
            rows.chunks_exact(width).rev().fold(0, |mask, row| mask << 1 | row[first] >> bit & 1);
        for_each_bit(having, |row| {
            let words = rows[row * width + first..].iter_mut().zip(tail);
            words.for_each(|(word, added)| *word ^= added);
        });
    }
}
