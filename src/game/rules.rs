//! Which game is played, and with which moves.

use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rules {
    pub game: Game,
    pub multipliers: Multipliers,
    /// Whoever would have won by reaching the target, or by landing on it, loses.
    pub misere: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Game {
    /// Whoever makes the position at least the target wins.
    Reach,
    /// Whoever makes the position exactly the target wins; passing it ties.
    Exact,
}

/// The legal moves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Multipliers {
    /// 2 to 9 in reach; the target's primes in exact.
    Default,
    /// Both ends included, with `2 <= min <= max`.
    Range { min: u64, max: u64 },
    /// Ascending, distinct, at least 2 and not empty.
    Set(Arc<[u64]>),
}

impl Rules {
    /// `None` if the multipliers are the target's primes.
    #[inline]
    pub(super) fn choices(&self) -> Option<Choices<'_>> {
        match (&self.multipliers, self.game) {
            (Multipliers::Default, Game::Exact) => None,
            (Multipliers::Default, Game::Reach) => Some(Choices { min: 2, max: 9, members: None }),
            (&Multipliers::Range { min, max }, _) => Some(Choices { min, max, members: None }),
            (Multipliers::Set(set), _) => {
                let (min, max) = (set[0], set[set.len() - 1]);
                let has_gaps = max - min >= set.len() as u64;
                Some(Choices { min, max, members: has_gaps.then_some(set) })
            }
        }
    }
}

/// Multipliers that are the same for every target.
#[derive(Clone, Copy, Debug)]
pub(super) struct Choices<'a> {
    pub min: u64,
    pub max: u64,
    /// All of them, ascending. `None` if there are no gaps.
    pub members: Option<&'a [u64]>,
}

impl<'a> Choices<'a> {
    /// The smallest multiplier from `least` up. `least` is at most `max`.
    #[inline]
    pub fn at_least(self, least: u64) -> u64 {
        match self.members {
            None => self.min.max(least),
            Some(members) => members[members.partition_point(|&member| member < least)],
        }
    }

    /// The members, if one of them is more than `min` times the one before. Otherwise the
    /// multipliers are *dense*.
    #[inline]
    pub fn sparse_members(self) -> Option<&'a [u64]> {
        let is_wide = |&[low, high]: &[u64; 2]| high > low.saturating_mul(self.min);
        self.members.filter(|members| members.array_windows().any(is_wide))
    }
}
