//! What the solvers say about a puzzle. `solver.proto` defines each field.

use std::cmp::Ordering;

use crate::factor::Number;

/// The first player is whoever is to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    FirstPlayerWins,
    SecondPlayerWins,
    Tie,
}

/// How a game ends when the winner hurries and the loser stalls.
///
/// Values are ordered from the worst for the first player to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    pub outcome: Outcome,
    /// 0 for a tie.
    pub plies: u32,
}

impl Value {
    pub(super) const TIE: Self = Self { outcome: Outcome::Tie, plies: 0 };

    #[inline]
    pub(super) const fn win(plies: u32) -> Self {
        Self { outcome: Outcome::FirstPlayerWins, plies }
    }

    #[inline]
    pub(super) const fn loss(plies: u32) -> Self {
        Self { outcome: Outcome::SecondPlayerWins, plies }
    }

    /// Whoever makes the last move of a decided game wins it, or in misère play loses it.
    #[inline]
    pub(super) fn decided_in(plies: u32, misere: bool) -> Self {
        let first_moves_last = plies % 2 == 1;
        if first_moves_last != misere { Self::win(plies) } else { Self::loss(plies) }
    }

    #[inline]
    pub(super) fn is_win(self) -> bool {
        self.outcome == Outcome::FirstPlayerWins
    }

    /// The value of a move that leaves the opponent a position of this value.
    #[inline]
    pub(super) fn one_ply_earlier(self) -> Self {
        match self.outcome {
            Outcome::FirstPlayerWins => Self::loss(self.plies + 1),
            Outcome::SecondPlayerWins => Self::win(self.plies + 1),
            Outcome::Tie => self,
        }
    }

    fn merit(self) -> i64 {
        let haste = i64::MAX - i64::from(self.plies);
        match self.outcome {
            Outcome::FirstPlayerWins => haste,
            Outcome::SecondPlayerWins => -haste,
            Outcome::Tie => 0,
        }
    }
}

impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        self.merit().cmp(&other.merit())
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub value: Value,
    pub best_move: Option<Number>,
    pub game_over: bool,
    pub rests_on_probable_prime: bool,
    /// Present if it was asked for.
    pub grundy: Option<u32>,
    /// Present if any detail was asked for. Boxed, since most verdicts have none.
    pub analysis: Option<Box<Analysis>>,
}

impl Verdict {
    /// The verdict on a game that is still going on, with no details.
    #[inline]
    pub fn plain(value: Value, best_move: Option<Number>) -> Self {
        Self {
            value,
            best_move,
            game_over: false,
            rests_on_probable_prime: false,
            grundy: None,
            analysis: None,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Analysis {
    pub moves: Vec<Run>,
    pub line: Vec<Number>,
    pub bands: Vec<Run>,
    pub explanation: String,
}

/// Consecutive moves or positions that share one value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    pub min: Number,
    pub max: Number,
    pub value: Value,
}
