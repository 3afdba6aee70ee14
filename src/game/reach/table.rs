//! Reach from position 1, for many 64-bit targets under dense multipliers.

use std::array;

use super::Dense;
use crate::game::rules::Choices;
use crate::game::{Outcome, Value};

const BITS: usize = u64::BITS as usize;

/// Answers a target in a few instructions, with no branch on its outcome.
#[derive(Clone, Debug)]
pub struct ReachTable {
    min: u64,
    max: u64,
    members: Option<Box<[u64]>>,
    misere: bool,
    /// The largest target that is reached within each count of plies, such as 1, 9, 18, 162.
    /// They saturate.
    boundaries: Box<[u64; BITS + 1]>,
    /// The plies of each power of two. A boundary is at least twice the one before, so at most
    /// one lies between a power of two and the next.
    plies_by_log: [u8; BITS],
}

impl ReachTable {
    pub(in crate::game) fn new(rules: Dense) -> Self {
        let Dense { choices: Choices { min, max, members }, misere } = rules;
        let mut boundaries = Box::new([1u64; BITS + 1]);
        for plies in 1..=BITS {
            boundaries[plies] = boundaries[plies - 1].saturating_mul(rules.growth(plies as u32));
        }
        let plies_by_log =
            array::from_fn(|log| boundaries.partition_point(|&b| b < 1 << log) as u8);
        Self { min, max, members: members.map(Box::from), misere, boundaries, plies_by_log }
    }

    /// Target 0 is answered as target 1 is.
    #[inline]
    pub fn outcome(&self, target: u64) -> Outcome {
        Value::decided_in(self.plies(target) as u32, self.misere).outcome
    }

    /// 0 if the game is over, which it is for targets 0 and 1.
    #[inline]
    pub fn best_move(&self, target: u64) -> u64 {
        let Some(plies_after) = self.plies(target).checked_sub(1) else { return 0 };
        let choices = Choices { min: self.min, max: self.max, members: self.members.as_deref() };
        // In a lost game this is `min`, since every move is enough.
        choices.at_least(target.div_ceil(self.boundaries[plies_after]))
    }

    #[inline]
    fn plies(&self, target: u64) -> usize {
        let fewest = usize::from(self.plies_by_log[(target | 1).ilog2() as usize]);
        fewest + usize::from(target > self.boundaries[fewest])
    }
}
