//! A game, at some position, and what is asked about it.

use std::sync::Arc;

use crate::factor::Number;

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

/// A game to solve. The target and the position are at least 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Puzzle {
    pub game: Game,
    pub multipliers: Multipliers,
    pub target: Number,
    pub position: Number,
}

impl Puzzle {
    #[inline]
    pub(super) fn is_over(&self) -> bool {
        self.position >= self.target
    }
}

/// The parts of an [`Analysis`](super::Analysis) to fill in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Details {
    pub moves: bool,
    pub line: bool,
    /// In reach only.
    pub bands: bool,
    pub explanation: bool,
}

impl Details {
    pub fn any(self) -> bool {
        self != Self::default()
    }
}
