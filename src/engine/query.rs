//! What the engine is asked about one game, and what it answers.

use std::sync::Arc;
use std::time::Duration;

use crate::factor::{Factorization, Number};
use crate::game::{Details, Game, Puzzle, Verdict};

#[derive(Clone, Debug)]
pub struct Query {
    pub puzzle: Puzzle,
    pub details: Details,
    pub wants_factorization: bool,
    /// Divisors of the target. They are only ever used through a gcd, so none can mislead.
    pub known_factors: Vec<Number>,
    /// `None` means the engine's default.
    pub budget: Option<Duration>,
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub game: Game,
    pub verdict: Verdict,
    pub source: Source,
    /// If it was asked for. Partial if the budget ran out.
    pub factorization: Option<Arc<Factorization>>,
}

impl Answer {
    #[inline]
    pub fn has_details(&self) -> bool {
        self.verdict.analysis.is_some() || self.factorization.is_some()
    }

    #[inline]
    pub(super) fn without_factors(query: &Query, verdict: Verdict) -> Self {
        let game = query.puzzle.rules.game;
        Self { game, verdict, source: Source::NotNeeded, factorization: None }
    }
}

/// Where the factorization behind a verdict came from.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::EnumCount, strum::EnumIter, strum::IntoStaticStr,
)]
#[strum(serialize_all = "snake_case")]
pub enum Source {
    NotNeeded,
    Computed,
    Cache,
    Store,
}
