//! The rules of the two games, their solvers and their analysis.
//!
//! [`Puzzle::method`] gives the solver for one puzzle, [`Rules::batch_method`] for many targets,
//! and [`Survey::formula`] for the counts over an interval. Nothing here factors a number.
//! `docs/games.md` has the proofs.

mod batch;
mod exact;
mod explain;
mod limits;
mod method;
mod puzzle;
mod reach;
mod report;
mod rules;
mod strategy;
mod survey;
#[cfg(test)]
mod tests;
mod verdict;

pub use batch::BatchMethod;
pub use exact::{ByFactors, PrimeRules, Progress};
pub use limits::{Limits, Refusal};
pub use method::{Formula, Method, Search};
pub use puzzle::{Details, Puzzle};
pub use reach::ReachTable;
pub use rules::{Game, Multipliers, Rules};
pub use survey::{Counts, Survey, SurveyFormula};
pub use verdict::{Analysis, Outcome, Run, Value, Verdict};
