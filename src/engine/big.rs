//! A query that needs the factors of a target above 2^64.
//!
//! It tries what is known already, then a short stint of its own, and only then a computation that
//! it shares with the other queries for that target. It leaves as soon as it is settled.

use std::sync::Arc;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::budget::{Budget, SHORT_STINT};
use super::flight::Phase;
use super::{Answer, Engine, Error, Query, Source, WhenFull};
use crate::factor::{Factorization, Kind, Step, Stint};
use crate::game::{self, Progress, Verdict};

struct Attempt {
    engine: Arc<Engine>,
    query: Arc<Query>,
    budget: Budget,
    known: Arc<Factorization>,
    source: Source,
    /// Once the outcome and the details are settled.
    verdict: Option<Verdict>,
    /// The verdict lacks nothing, not even its best move.
    verdict_is_final: bool,
}

impl Engine {
    /// `verdict` is given if it does not depend on the factors.
    pub(super) async fn solve_big(
        self: &Arc<Self>,
        query: Arc<Query>,
        verdict: Option<Verdict>,
        budget: Budget,
        when_full: WhenFull,
    ) -> Result<Answer, Error> {
        let result = async {
            // Each hint costs gcds, and there may be many.
            let lane =
                if query.known_factors.is_empty() { &self.lanes.light } else { &self.lanes.short };
            let engine = Arc::clone(self);
            let mut attempt =
                lane.run(move || Attempt::begin(engine, query, verdict, budget)).await?;
            if attempt.should_work_alone() {
                let turn = self.lanes.short.turn().await;
                attempt = turn.run(|abandoned| attempt.work_alone(abandoned)).await?;
            }
            if attempt.should_work() {
                attempt.work_together(when_full).await?;
            }
            attempt.finish()
        };
        let result = result.await;
        let hit = result.as_ref().is_ok_and(|answer| answer.source == Source::Cache);
        self.cache.count(hit.into(), (!hit).into());
        result
    }

    /// Passes what a query found on to later queries, and to those under way.
    fn share(&self, known: &Factorization) {
        self.cache.remember_big(known);
        self.flights.teach(known);
    }
}

impl Attempt {
    fn begin(
        engine: Arc<Engine>,
        query: Arc<Query>,
        verdict: Option<Verdict>,
        budget: Budget,
    ) -> Result<Self, Error> {
        let target = &query.puzzle.target;
        let (mut known, mut source) = match engine.cache.big(target) {
            Some(cached) => (cached, Source::Cache),
            None => (Arc::new(Factorization::screen(target.clone())), Source::Computed),
        };
        let position = verdict.is_none().then_some(&query.puzzle.position);
        for divisor in query.known_factors.iter().chain(position).filter(|n| !n.is_one()) {
            if Arc::make_mut(&mut known).learn(divisor) {
                source = Source::Computed;
            }
        }
        if source == Source::Computed {
            engine.share(&known);
        }
        let verdict_is_final = verdict.is_some();
        let mut attempt = Self { engine, query, budget, known, source, verdict, verdict_is_final };
        attempt.ask_the_game()?;
        Ok(attempt)
    }

    fn ask_the_game(&mut self) -> Result<(), Error> {
        if self.verdict_is_final {
            return Ok(());
        }
        let Query { puzzle, details, .. } = &*self.query;
        let progress = game::by_factors(puzzle, *details, self.known.parts(), &self.engine.limits);
        (self.verdict, self.verdict_is_final) =
            match progress.map_err(|why| self.engine.explain(why))? {
                Progress::Open => (None, false),
                Progress::AllButBestMove(verdict) => (Some(verdict), false),
                Progress::Settled(verdict) => (Some(verdict), true),
            };
        Ok(())
    }

    fn should_work(&self) -> bool {
        let lacks_factors = self.query.wants_factorization && !self.known.is_complete();
        (lacks_factors || !self.verdict_is_final) && !self.budget.is_spent()
    }

    /// A flight may be queueing, so the pieces from a hint are not left for it to test.
    fn should_work_alone(&self) -> bool {
        let has_untested = self.known.parts().iter().any(|part| part.kind == Kind::Untested);
        self.should_work() && (has_untested || !self.engine.flights.has(self.known.target()))
    }

    /// Primality tests, and a short stint of splitting.
    fn work_alone(mut self, abandoned: &CancellationToken) -> Result<Self, Error> {
        // Another query may have done the work while this one waited for its turn.
        if let Some(cached) = self.engine.cache.big(self.known.target())
            && Arc::make_mut(&mut self.known).merge(&cached)
        {
            self.source = Source::Cache;
            self.ask_the_game()?;
        }
        let kernel = self.engine.config.kernel;
        let (mut stint, mut step) = (SHORT_STINT, Step::Learned);
        while step == Step::Learned && self.should_work_alone() && !abandoned.is_cancelled() {
            let known = Arc::make_mut(&mut self.known);
            if !self.budget.spend_on(Duration::MAX, |_| known.test_one()) {
                let before = self.budget.left();
                step =
                    self.budget.spend_on(stint, |over| known.advance(kernel, Stint::Short, over));
                stint = stint.saturating_sub(before - self.budget.left());
            }
            self.source = Source::Computed;
            self.engine.share(&self.known);
            self.ask_the_game()?;
        }
        Ok(self)
    }

    /// Follows the shared computation. The budget runs only while that has a thread.
    async fn work_together(&mut self, when_full: WhenFull) -> Result<(), Error> {
        let (mut feed, is_first) = self.engine.join_flight(&self.known);
        let mut charged = feed.borrow().time_computed();
        loop {
            let news = feed.borrow_and_update().clone();
            let computed = news.time_computed();
            self.budget.spend(computed.saturating_sub(charged));
            charged = computed;
            self.source = if is_first { news.source } else { Source::Cache };
            if !Arc::ptr_eq(&self.known, &news.known) {
                self.known = news.known;
                self.ask_the_game()?;
            }
            if !self.should_work() {
                return Ok(());
            }
            let patience = match news.phase {
                Phase::Failed => return Err(Error::panicked()),
                Phase::NoPlace if when_full == WhenFull::Fail => {
                    return Err(self.engine.lanes.queue_full());
                }
                Phase::NoPlace | Phase::Waiting => Duration::MAX,
                Phase::Computing { .. } => self.budget.left(),
            };
            if let Ok(Err(_ended)) = tokio::time::timeout(patience, feed.changed()).await {
                return Err(Error::panicked());
            }
        }
    }

    fn finish(self) -> Result<Answer, Error> {
        let mut verdict = self.verdict.ok_or_else(|| self.budget.exhausted())?;
        let factorization = self.query.wants_factorization.then(|| {
            let mut primes = self.known.parts().iter().filter(|part| part.kind == Kind::Prime);
            verdict.rests_on_probable_prime |=
                primes.any(|part| u64::try_from(&part.base).is_err());
            Box::new(Arc::unwrap_or_clone(self.known))
        });
        Ok(Answer { game: self.query.puzzle.game, verdict, source: self.source, factorization })
    }
}
