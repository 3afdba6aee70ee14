//! A game, at some position, and what is asked about it.

use super::Rules;
use crate::factor::Number;

/// A game to solve. The target and the position are at least 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Puzzle {
    pub rules: Rules,
    pub target: Number,
    pub position: Number,
}

impl Puzzle {
    #[inline]
    pub(super) fn is_over(&self) -> bool {
        self.position >= self.target
    }
}

/// The optional parts of a [`Verdict`](super::Verdict) to fill in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Details {
    pub moves: bool,
    pub line: bool,
    /// In reach only.
    pub bands: bool,
    pub explanation: bool,
    /// In reach only, and not in misère play.
    pub grundy: bool,
}

impl Details {
    #[inline]
    pub fn any(self) -> bool {
        self != Self::default()
    }
}
