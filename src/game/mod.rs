//! The rules of the two games, their solvers and their analysis.
//!
//! [`Puzzle::method`] says which of [`by_formula`], [`by_factors`] and [`by_search`] solves a
//! puzzle. Nothing here factors a number. `docs/games.md` has the proofs.

mod exact;
mod explain;
mod limits;
mod method;
mod puzzle;
mod reach;
mod report;
mod strategy;
#[cfg(test)]
mod tests;
mod verdict;

pub use exact::{PRIMES_THAT_TIE, Progress, by_factors, exact_opening, exact_outcome};
pub use limits::{Limits, Refusal};
pub use method::{Method, by_formula, by_search};
pub use puzzle::{Details, Game, Multipliers, Puzzle};
pub use reach::ReachTable;
pub use verdict::{Analysis, Outcome, Run, Value, Verdict};
