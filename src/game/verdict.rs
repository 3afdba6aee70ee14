//! What the solvers say about a puzzle. `solver.proto` defines each field.

use crate::factor::Number;

/// The first player is whoever is to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    FirstPlayerWins,
    SecondPlayerWins,
    Tie,
}

/// How a game ends when the winner hurries and the loser stalls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    pub outcome: Outcome,
    /// 0 for a tie.
    pub plies: u32,
}

impl Value {
    pub(super) const TIE: Self = Self { outcome: Outcome::Tie, plies: 0 };

    /// In both games, whoever makes the last move of a decided game wins it.
    #[inline]
    pub(super) fn decided_in(plies: u32) -> Self {
        let first_moves_last = plies % 2 == 1;
        let outcome =
            if first_moves_last { Outcome::FirstPlayerWins } else { Outcome::SecondPlayerWins };
        Self { outcome, plies }
    }

    /// The value of a move that leaves the opponent a position of this value.
    #[inline]
    pub(super) fn one_ply_earlier(self) -> Self {
        if self == Self::TIE { self } else { Self::decided_in(self.plies + 1) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub value: Value,
    pub best_move: Option<Number>,
    pub game_over: bool,
    pub rests_on_probable_prime: bool,
    /// Present if any detail was asked for. Boxed, since most verdicts have none.
    pub analysis: Option<Box<Analysis>>,
}

impl Verdict {
    /// The verdict on a game that is still going on, with no details.
    #[inline]
    pub fn plain(value: Value, best_move: Option<Number>) -> Self {
        Self { value, best_move, game_over: false, rests_on_probable_prime: false, analysis: None }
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
