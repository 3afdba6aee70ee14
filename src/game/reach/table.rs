//! Reach from position 1, for many 64-bit targets under one range.

use std::array;

use super::Range;
use crate::game::{Multipliers, Outcome, Value};

const BITS: usize = u64::BITS as usize;

/// Answers a target in a few instructions, with no branch on its outcome.
#[derive(Clone, Debug)]
pub struct ReachTable {
    min: u64,
    /// The largest target that is reached within each count of plies, such as 1, 9, 18, 162.
    /// They saturate.
    boundaries: [u64; BITS + 1],
    /// The plies of each power of two. A boundary is at least twice the one before, so at most
    /// one lies between a power of two and the next.
    plies_by_log: [u8; BITS],
}

impl ReachTable {
    /// `None` for a set with gaps.
    pub fn new(multipliers: &Multipliers) -> Option<Self> {
        let Range { min, max } = Range::of(multipliers)?;
        let mut boundaries = [1u64; BITS + 1];
        for plies in 1..=BITS {
            let multiplier = if plies % 2 == 1 { max } else { min };
            boundaries[plies] = boundaries[plies - 1].saturating_mul(multiplier);
        }
        let plies_by_log =
            array::from_fn(|log| boundaries.partition_point(|&b| b < 1 << log) as u8);
        Some(Self { min, boundaries, plies_by_log })
    }

    /// The target is at least 1.
    #[inline]
    pub fn outcome(&self, target: u64) -> Outcome {
        Value::decided_in(self.plies(target) as u32).outcome
    }

    /// 0 if the game is over, which it is for target 1.
    #[inline]
    pub fn best_move(&self, target: u64) -> u64 {
        match self.plies(target) {
            0 => 0,
            plies if plies % 2 == 0 => self.min,
            plies => self.min.max(target.div_ceil(self.boundaries[plies - 1])),
        }
    }

    #[inline]
    fn plies(&self, target: u64) -> usize {
        let fewest = usize::from(self.plies_by_log[(target | 1).ilog2() as usize]);
        fewest + usize::from(target > self.boundaries[fewest])
    }
}
