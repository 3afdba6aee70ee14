//! Block Lanczos, for large sparse matrices (Montgomery, "A block Lanczos algorithm for finding
//! dependencies over GF(2)", 1995, whose letters these are).
//!
//! With B the matrix and A = B'B, it solves AX = AY for a random Y, 63 dimensions or so at a step.
//! A *block* is 64 vectors: a word for each coordinate.

use std::array;

use fastrand::Rng;

use super::gauss::null_vectors;
use super::matrix::Matrix;
use super::resumable::{STEPS_PER_PAUSE, pause};

/// A 64 by 64 matrix, by rows.
type Square = [u64; 64];

/// The words of a block that a dense product takes between two pauses.
const WORDS_PER_PAUSE: usize = 16 * STEPS_PER_PAUSE;

/// What the recurrence needs from an earlier step.
struct Earlier {
    v: Vec<u64>,
    w_inverse: Square,
    /// (I + V'AV W^-1)(V'AAV SS' + V'AV), the step's share in F.
    share: Square,
    chosen: u64,
}

/// Up to 64 dependencies: bit i of a column's word says whether it is in the i-th. Rarely, all are
/// empty.
pub async fn dependencies(matrix: &Matrix, rng: &mut Rng) -> Vec<u64> {
    let len = matrix.columns.len();
    // Starting X from Y leaves X + Y, which A takes to zero.
    let mut x: Vec<_> = (0..len).map(|_| rng.u64(..)).collect();
    let first = times_a(matrix, &x).await;
    let mut v = first.clone();
    let none = || Earlier { v: vec![0; len], w_inverse: [0; 64], share: [0; 64], chosen: u64::MAX };
    let (mut last, mut before_last) = (none(), none());

    // Any two steps gain 64 dimensions, so this limit is not reached.
    for _ in 0..len / 32 + 2 {
        let mut av = times_a(matrix, &v).await;
        let (vav, vaav) = (inner(&v, &av).await, inner(&av, &av).await);
        let Some((w_inverse, chosen)) = choose(&vav, last.chosen) else { break };
        let projection = product(&w_inverse, &inner(&v, &first).await);
        add_product(&mut x, &v, &projection).await;

        let mixed = array::from_fn(|row| vaav[row] & chosen ^ vav[row]);
        let d = plus_identity(product(&w_inverse, &mixed));
        let e = product(&last.w_inverse, &vav.map(|row| row & chosen));
        let f = product(&before_last.w_inverse, &last.share.map(|row| row & chosen));
        av.iter_mut().for_each(|word| *word &= chosen);
        add_product(&mut av, &v, &d).await;
        add_product(&mut av, &last.v, &e).await;
        add_product(&mut av, &before_last.v, &f).await;

        let share = product(&plus_identity(product(&vav, &w_inverse)), &mixed);
        (before_last, last, v) = (last, Earlier { v, w_inverse, share, chosen }, av);
    }
    combine(matrix, [&x, &v], rng).await
}

/// The combinations of two blocks' vectors that B itself takes to zero.
async fn combine(matrix: &Matrix, blocks: [&[u64]; 2], rng: &mut Rng) -> Vec<u64> {
    let images = [times_b(matrix, blocks[0]).await, times_b(matrix, blocks[1]).await];
    let rows = images[0].iter().zip(&images[1]).flat_map(|(&left, &right)| [left, right]);
    let weights = null_vectors(rows.collect(), 2, rng).await;
    let mut combined = vec![0; matrix.columns.len()];
    for (block, weights) in blocks.into_iter().zip(weights.as_chunks().0) {
        add_product(&mut combined, block, weights).await;
    }
    combined
}

/// Chooses as many of V's vectors as keep V'AV invertible, and inverts it on those. It fails if none
/// is left, or if one is left out twice running, which happens only at the very end.
fn choose(vav: &Square, chosen_last: u64) -> Option<(Square, u64)> {
    let mut order: [usize; 64] = array::from_fn(|index| index);
    order.sort_by_key(|index| chosen_last >> index & 1);
    // V'AV in the low half of each row, beside the identity.
    let mut rows: [u128; 64] = array::from_fn(|row| u128::from(vav[row]) | 1 << (64 + row));
    let mut chosen = 0;
    for (done, &column) in order.iter().enumerate() {
        let pivot_in = |bit: usize| {
            order[done..].iter().find(|&&row| rows[row] >> bit & 1 == 1).map(|&row| (row, bit))
        };
        let (pivot, bit) = pivot_in(column).or_else(|| pivot_in(64 + column))?;
        rows.swap(column, pivot);
        let pivot = rows[column];
        rows.iter_mut().for_each(|row| *row ^= pivot * (*row >> bit & 1));
        if bit == column {
            rows[column] = pivot;
            chosen |= 1 << column;
        }
    }
    let is_valid = chosen != 0 && chosen | chosen_last == u64::MAX;
    is_valid.then(|| (rows.map(|row| (row >> 64) as u64), chosen))
}

async fn times_b(matrix: &Matrix, block: &[u64]) -> Vec<u64> {
    let mut image = vec![0; matrix.rows];
    for (part, words) in block.chunks(STEPS_PER_PAUSE).enumerate() {
        scatter(matrix, part * STEPS_PER_PAUSE, words, &mut image);
        pause().await;
    }
    image
}

async fn times_a(matrix: &Matrix, block: &[u64]) -> Vec<u64> {
    let (image, mut result) = (times_b(matrix, block).await, vec![0; block.len()]);
    for (part, words) in result.chunks_mut(STEPS_PER_PAUSE).enumerate() {
        gather(matrix, part * STEPS_PER_PAUSE, &image, words);
        pause().await;
    }
    result
}

fn scatter(matrix: &Matrix, first_column: usize, words: &[u64], image: &mut [u64]) {
    for (column, word) in (first_column..).zip(words) {
        matrix.columns.get(column).iter().for_each(|&row| image[row as usize] ^= word);
    }
}

fn gather(matrix: &Matrix, first_column: usize, image: &[u64], words: &mut [u64]) {
    for (column, word) in (first_column..).zip(words) {
        *word = matrix.columns.get(column).iter().fold(0, |sum, &row| sum ^ image[row as usize]);
    }
}

/// `left` transposed, times `right`.
async fn inner(left: &[u64], right: &[u64]) -> Square {
    // The sum of the right words for each value of each byte of the left ones.
    let mut sums = Box::new([[0; 256]; 8]);
    for (left, right) in left.chunks(WORDS_PER_PAUSE).zip(right.chunks(WORDS_PER_PAUSE)) {
        for (left, right) in left.iter().zip(right) {
            for (sums, byte) in sums.iter_mut().zip(left.to_le_bytes()) {
                sums[usize::from(byte)] ^= right;
            }
        }
        pause().await;
    }
    let mut square = [0; 64];
    for (rows, sums) in square.chunks_mut(8).zip(sums.iter_mut()) {
        for bit in (0..8).rev() {
            let (without, with) = sums[..2 << bit].split_at_mut(1 << bit);
            rows[bit] = with.iter().fold(0, |row, sum| row ^ sum);
            without.iter_mut().zip(with).for_each(|(sum, other)| *sum ^= *other);
        }
    }
    square
}

/// Adds `block` times `square` to `sum`.
async fn add_product(sum: &mut [u64], block: &[u64], square: &Square) {
    let table = ByteTable::new(square);
    for (sum, block) in sum.chunks_mut(WORDS_PER_PAUSE).zip(block.chunks(WORDS_PER_PAUSE)) {
        sum.iter_mut().zip(block).for_each(|(sum, &word)| *sum ^= table.times(word));
        pause().await;
    }
}

fn product(left: &Square, right: &Square) -> Square {
    let table = ByteTable::new(right);
    left.map(|row| table.times(row))
}

fn plus_identity(square: Square) -> Square {
    array::from_fn(|row| square[row] ^ 1 << row)
}

/// A square's product with each value of each byte of a row.
struct ByteTable(Box<[[u64; 256]; 8]>);

impl ByteTable {
    fn new(square: &Square) -> Self {
        let mut table = Box::new([[0; 256]; 8]);
        for (products, rows) in table.iter_mut().zip(square.chunks(8)) {
            for (bit, row) in rows.iter().enumerate() {
                let (without, with) = products.split_at_mut(1 << bit);
                with.iter_mut().zip(without).for_each(|(with, without)| *with = *without ^ row);
            }
        }
        Self(table)
    }

    #[inline]
    fn times(&self, row: u64) -> u64 {
        let products = self.0.iter().zip(row.to_le_bytes());
        products.fold(0, |sum, (products, byte)| sum ^ products[usize::from(byte)])
    }
}
