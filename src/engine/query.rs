//! What the engine is asked, and what it answers.

use std::time::Duration;

use futures_util::future::BoxFuture;

use super::Error;
use crate::factor::{Factorization, Number};
use crate::game::{Details, Game, Method, Puzzle, Verdict};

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

impl Query {
    #[inline]
    pub(super) fn needs_factors(&self) -> bool {
        self.wants_factorization || matches!(self.puzzle.method(), Method::Factors)
    }

    #[inline]
    pub(super) fn word_target(&self) -> Option<u64> {
        u64::try_from(&self.puzzle.target).ok()
    }

    /// The position, if it fits 64 bits and the verdict depends on the target's factors.
    #[inline]
    pub(super) fn word_position(&self) -> Option<u64> {
        let position = u64::try_from(&self.puzzle.position).ok()?;
        matches!(self.puzzle.method(), Method::Factors).then_some(position)
    }
}

#[derive(Clone, Debug)]
pub struct Answer {
    pub game: Game,
    pub verdict: Verdict,
    pub source: Source,
    /// If it was asked for. Partial if the budget ran out.
    pub factorization: Option<Box<Factorization>>,
}

impl Answer {
    #[inline]
    pub fn has_details(&self) -> bool {
        self.verdict.analysis.is_some() || self.factorization.is_some()
    }

    #[inline]
    pub(super) fn without_factors(query: &Query, verdict: Verdict) -> Self {
        Self { game: query.puzzle.game, verdict, source: Source::NotNeeded, factorization: None }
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

/// The engine's reply to one query of a chunk, so that a slow query holds up no quick one.
pub enum Reply {
    Now(Result<Answer, Error>),
    Later(Later),
}

/// Work that starts when it is first polled, and stops when it is dropped.
pub type Later = BoxFuture<'static, Result<Answer, Error>>;

/// What a query does if it needs a place in the queue for hard work, and there is none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WhenFull {
    Fail,
    Wait,
}
