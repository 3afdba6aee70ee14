//! Many 64-bit targets under one set of rules, from position 1.

use super::reach::Dense;
use super::{Game, PrimeRules, ReachTable, Rules};

/// How the targets of a batch are solved.
#[derive(Clone, Debug)]
pub enum BatchMethod {
    /// Reach with dense multipliers: a few nanoseconds a target.
    Table(ReachTable),
    /// The exact game with default multipliers.
    Factors(PrimeRules),
    /// The rest, each by its own [`Method`](super::Method), which never needs factors.
    Search,
}

impl Rules {
    pub fn batch_method(&self) -> BatchMethod {
        let misere = self.misere;
        match self.choices() {
            None => BatchMethod::Factors(PrimeRules { misere }),
            Some(choices) if self.game == Game::Reach && choices.sparse_members().is_none() => {
                BatchMethod::Table(ReachTable::new(Dense { choices, misere }))
            }
            Some(_) => BatchMethod::Search,
        }
    }
}
