//! [`Vectors`] with AVX2, which the AVX-512 kernels use too.

use std::arch::x86_64::*;
use std::mem::transmute;

use super::parameters::{BLOCK, LANES};
use super::vectors::{Hits, OFFSET_BITS, Run, SPARE_HITS, Vectors};
use crate::factor::cpu::Avx2;

/// The 32-bit lanes of a vector.
const WIDTH: usize = 8;

/// The primes whose rare hits are gathered before they are sorted into blocks.
const GATHERED_PRIMES: usize = 512;

/// A gathered hit is its prime's index among those, above so many bits of its cell.
const CELL_BITS: i32 = 22;

#[repr(align(32))]
struct Shuffles([[u32; WIDTH]; 1 << WIDTH]);

/// For each mask, the lanes whose bits are set.
static SET_LANES: Shuffles = {
    let mut table = [[0; WIDTH]; 1 << WIDTH];
    let mut entry = 0;
    while entry < WIDTH << WIDTH {
        let (mask, lane) = (entry / WIDTH, entry % WIDTH);
        table[mask][(mask & ((1 << lane) - 1)).count_ones() as usize] = lane as u32;
        entry += 1;
    }
    Shuffles(table)
};

impl Vectors for Avx2 {
    #[inline(always)]
    fn enable<T>(self, work: impl FnOnce() -> T) -> T {
        #[inline(never)]
        fn call<T>(cpu: Avx2, work: impl FnOnce() -> T) -> T {
            cpu.enable(work)
        }
        call(self, work)
    }

    #[inline(always)]
    fn top_bits(self, bytes: &[u8; LANES]) -> u32 {
        // SAFETY: `self` proves AVX2, and any 32 bytes are a vector.
        unsafe { _mm256_movemask_epi8(transmute::<[u8; LANES], __m256i>(*bytes)) as u32 }
    }

    #[inline(always)]
    fn zeros(self, values: &[u16; LANES]) -> u32 {
        // SAFETY: `self` proves AVX2, and any 64 bytes are two vectors.
        unsafe {
            let [low, high] = transmute::<[u16; LANES], [__m256i; 2]>(*values);
            let zero = _mm256_setzero_si256();
            let bytes =
                _mm256_packs_epi16(_mm256_cmpeq_epi16(low, zero), _mm256_cmpeq_epi16(high, zero));
            _mm256_movemask_epi8(_mm256_permute4x64_epi64::<0b11_01_10_00>(bytes)) as u32
        }
    }

    fn list_hits(self, run: Run, lists: &mut Hits) {
        let is_rare = run.primes[0] as usize > lists.ends.len() * BLOCK;
        // SAFETY: `self` proves AVX2 and POPCNT.
        unsafe { if is_rare { list_rare_hits(run, lists) } else { list_frequent_hits(run, lists) } }
    }
}

/// Takes each vector of roots through the blocks. A root hits a block at most once.
#[target_feature(enable = "avx2,popcnt")]
fn list_frequent_hits(run: Run, lists: &mut Hits) {
    let (hits, stride) = (&mut lists.hits[..], lists.stride);
    let block = _mm256_set1_epi32(BLOCK as i32);
    let mut indices = _mm256_slli_epi32::<{ OFFSET_BITS as i32 }>(counting_from(run.first_index));
    let roots = vectors(run.roots[0]).iter().zip(vectors(run.roots[1]));
    for (primes, (first, second)) in vectors(run.primes).iter().zip(roots) {
        let (primes, mut offsets) = (load(primes), [load(first), load(second)]);
        let mut full = 0usize.wrapping_sub(SPARE_HITS);
        for end in &mut lists.ends {
            let (room, mut added) = (&mut hits[*end..][..SPARE_HITS], 0);
            for offsets in &mut offsets {
                let is_hit = _mm256_cmpgt_epi32(block, *offsets);
                added +=
                    store_where(is_hit, _mm256_or_si256(indices, *offsets), &mut room[added..]);
                let step = _mm256_sub_epi32(_mm256_and_si256(is_hit, primes), block);
                *offsets = _mm256_add_epi32(*offsets, step);
            }
            full = full.wrapping_add(stride);
            *end = full.min(*end + added);
        }
        indices = _mm256_add_epi32(indices, _mm256_set1_epi32((WIDTH as i32) << OFFSET_BITS));
    }
}

/// For primes above the number of cells, whose roots hit at most once in all.
#[target_feature(enable = "avx2,popcnt")]
fn list_rare_hits(run: Run, lists: &mut Hits) {
    let cells = _mm256_set1_epi32((lists.ends.len() * BLOCK) as i32);
    let mut gathered = [0; GATHERED_PRIMES + WIDTH];
    for roots in run.roots {
        let first_indices = (run.first_index..).step_by(GATHERED_PRIMES);
        for (first_index, roots) in first_indices.zip(roots.chunks(GATHERED_PRIMES)) {
            let (mut indices, mut count) = (_mm256_slli_epi32::<CELL_BITS>(counting_from(0)), 0);
            for roots in vectors(roots) {
                let (is_hit, hits) = (_mm256_cmpgt_epi32(cells, load(roots)), load(roots));
                count +=
                    store_where(is_hit, _mm256_or_si256(indices, hits), &mut gathered[count..]);
                indices = _mm256_add_epi32(indices, _mm256_set1_epi32((WIDTH as i32) << CELL_BITS));
            }
            for hit in &gathered[..count] {
                lists.push(hit % (1 << CELL_BITS), first_index + (hit >> CELL_BITS));
            }
        }
    }
}

/// Packs the chosen lanes into the start of `to`, overwriting a whole vector, and counts them.
#[inline]
#[target_feature(enable = "avx2,popcnt")]
fn store_where(is_chosen: __m256i, values: __m256i, to: &mut [u32]) -> usize {
    let mask = _mm256_movemask_ps(_mm256_castsi256_ps(is_chosen)) as u8;
    let packed = _mm256_permutevar8x32_epi32(values, load(&SET_LANES.0[usize::from(mask)]));
    // SAFETY: a vector is any eight words.
    to[..WIDTH].copy_from_slice(&unsafe { transmute::<__m256i, [u32; WIDTH]>(packed) });
    mask.count_ones() as usize
}

#[inline]
#[target_feature(enable = "avx2")]
fn counting_from(first: u32) -> __m256i {
    _mm256_add_epi32(_mm256_set1_epi32(first as i32), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7))
}

#[inline(always)]
fn vectors(words: &[u32]) -> &[[u32; WIDTH]] {
    words.as_chunks().0
}

#[inline(always)]
fn load(words: &[u32; WIDTH]) -> __m256i {
    // SAFETY: any eight words are a vector.
    unsafe { transmute::<[u32; WIDTH], __m256i>(*words) }
}
