//! What one query knows of its target, and the work that it does alone.

use std::sync::Arc;
use std::time::Duration;

use dashu_int::ops::BitTest;
use tracing::info_span;

use super::computation::Knowledge;
use crate::engine::budget::{Budget, SHORT_ATTEMPT};
use crate::engine::error::Error;
use crate::engine::query::{Query, Source};
use crate::engine::scheduler::Worker;
use crate::factor::{Factorization, Kind, SieveProgress, Step};
use crate::game::{Method, Progress, Verdict};

/// A primality test of up to this size takes about a millisecond, and so is always worth finishing.
const SHORT_TEST_BITS: usize = 1024;

pub enum Need {
    /// All that the query asks for.
    Verdict(Arc<Query>),
    /// The same, but for the best move.
    Outcome(Arc<Query>),
    /// The factorization that a query asks for, beside a verdict that does not depend on it.
    FactorsBeside(Arc<Query>, Verdict),
    /// Every prime, from what is known so far.
    MoreFactors(Arc<Factorization>),
}

impl Need {
    pub(super) fn query(&self) -> Option<&Query> {
        match self {
            Self::Verdict(query) | Self::Outcome(query) | Self::FactorsBeside(query, _) => {
                Some(query)
            }
            Self::MoreFactors(_) => None,
        }
    }
}

pub struct Attempt {
    knowledge: Arc<Knowledge>,
    pub(super) need: Need,
    pub budget: Budget,
    pub known: Arc<Factorization>,
    pub(super) source: Source,
    /// Once the outcome and the details are settled.
    pub(super) verdict: Option<Verdict>,
    /// The game needs to know no more, not even for the best move.
    game_is_settled: bool,
    /// Where a sieve stood when the attempt ended, and whether the cache can keep it.
    pub(super) sieve: Option<(SieveProgress, bool)>,
}

impl Attempt {
    /// Reads the cache, applies the hints, and works for a few milliseconds.
    pub(super) fn alone(
        knowledge: Arc<Knowledge>,
        need: Need,
        budget: Budget,
        worker: &Worker,
    ) -> Result<Self, Error> {
        let (known, source) = starting_point(&knowledge, &need);
        let (verdict, game_is_settled) = match &need {
            Need::FactorsBeside(_, verdict) => (Some(verdict.clone()), true),
            need => (None, matches!(need, Need::MoreFactors(_))),
        };
        let mut attempt =
            Self { knowledge, need, budget, known, source, verdict, game_is_settled, sieve: None };
        attempt.ask_the_game()?;
        attempt.work_briefly(worker)?;
        Ok(attempt)
    }

    fn work_briefly(&mut self, worker: &Worker) -> Result<(), Error> {
        let (start, left) = (worker.time_used(), self.budget.left());
        // Unfinished work is lost here, so a retry leaves time for the computation, which keeps it.
        let is_retry =
            self.should_work() && self.knowledge.cache.big(self.known.target()).is_some();
        let splitting = SHORT_ATTEMPT.min(if is_retry { left / 2 } else { left });
        let is_past = |time| worker.time_used() - start >= time || worker.is_abandoned();
        let mut step = Step::Learned;
        while step == Step::Learned && self.should_work() {
            let untested = self.known.parts().iter().find(|part| part.kind == Kind::Untested);
            // The pieces from a hint are tested here even if a computation exists, as it may be
            // waiting for the queue.
            step = if untested.is_some_and(|part| part.base.bit_len() <= SHORT_TEST_BITS) {
                Arc::make_mut(&mut self.known).test_next(&|| is_past(left))
            } else if self.knowledge.computation(self.known.target()).is_none() {
                let _span = info_span!(target: "mulgame::trace", "ecm").entered();
                let stop = || is_past(splitting);
                Arc::make_mut(&mut self.known).advance_briefly(self.knowledge.kernel, &stop)
            } else {
                break;
            };
            self.source = Source::Computed;
            self.knowledge.share(&self.known);
            self.ask_the_game()?;
        }
        self.budget.spend(worker.time_used() - start);
        Ok(())
    }

    /// Exchanges what is known with the shared computation.
    pub(super) fn merge(mut self, theirs: Arc<Factorization>) -> Result<Self, Error> {
        Arc::make_mut(&mut self.known).merge(&theirs);
        if self.known.parts() != theirs.parts() {
            self.knowledge.share(&self.known);
        }
        self.ask_the_game()?;
        Ok(self)
    }

    fn ask_the_game(&mut self) -> Result<(), Error> {
        let Some(query) = self.need.query().filter(|_| !self.game_is_settled) else {
            return Ok(());
        };
        let Method::Factors(solver) = query.puzzle.method() else { return Err(Error::panicked()) };
        let limits = &self.knowledge.limits;
        let progress = solver.solve(query.details, self.known.parts(), limits);
        (self.verdict, self.game_is_settled) =
            match progress.map_err(|why| Error::refused(why, limits))? {
                Progress::Open => (None, false),
                Progress::AllButBestMove(it) => (Some(it), matches!(self.need, Need::Outcome(_))),
                Progress::Settled(verdict) => (Some(verdict), true),
            };
        Ok(())
    }

    pub(super) fn should_work(&self) -> bool {
        let wants_factors = self.need.query().is_none_or(|query| query.wants_factorization);
        let is_open = !self.game_is_settled || wants_factors && !self.known.is_complete();
        is_open && !self.time_left().is_zero()
    }

    /// With an answer to give, it also stops in time for the call's deadline.
    pub(super) fn time_left(&self) -> Duration {
        let can_answer = self.verdict.is_some() || self.game_is_settled;
        let until_deadline = if can_answer { self.budget.time_to_answer() } else { Duration::MAX };
        self.budget.left().min(until_deadline)
    }

    pub(super) fn is_hit(&self) -> bool {
        self.source == Source::Cache && self.verdict.is_some()
    }
}

fn starting_point(knowledge: &Knowledge, need: &Need) -> (Arc<Factorization>, Source) {
    let query = match need {
        Need::Verdict(query) | Need::Outcome(query) | Need::FactorsBeside(query, _) => query,
        Need::MoreFactors(known) => {
            let mut known = Arc::clone(known);
            if let Some(cached) = knowledge.cache.big(known.target()) {
                Arc::make_mut(&mut known).merge(&cached);
            }
            return (known, Source::Computed);
        }
    };
    let (mut known, mut source) = knowledge.recall(&query.puzzle.target);
    let position = (!matches!(need, Need::FactorsBeside(..))).then_some(&query.puzzle.position);
    for divisor in query.known_factors.iter().chain(position).filter(|it| !it.is_one()) {
        if Arc::make_mut(&mut known).learn(divisor) {
            source = Source::Computed;
        }
    }
    if source == Source::Computed {
        knowledge.share(&known);
    }
    (known, source)
}
