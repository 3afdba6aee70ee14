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

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    pub value: Value,
    pub best_move: Option<Number>,
    pub game_over: bool,
    pub rests_on_probable_prime: bool,
    /// Present if any detail was asked for. Boxed, since most verdicts have none.
    pub analysis: Option<Box<Analysis>>,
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
