//! The rules of the two games, their solvers and their analysis.

mod puzzle;
mod verdict;

pub use puzzle::{Details, Game, Multipliers, Puzzle};
pub use verdict::{Analysis, Outcome, Run, Value, Verdict};
