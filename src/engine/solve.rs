//! Sends each query down the cheapest path that can answer it.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::{iter, slice};

use futures_util::FutureExt;

use super::budget::Budget;
use super::{Answer, Engine, Error, Later, Query, Reply, Source, WhenFull};
use crate::factor::{Factorization, WordFactors};
use crate::game::{self, Method, Progress, Verdict};

impl Engine {
    pub async fn solve(
        self: &Arc<Self>,
        query: Query,
        when_full: WhenFull,
    ) -> Result<Answer, Error> {
        if let Some(result) = self.solve_at_once(&query) {
            return result;
        }
        // Boxed, to keep the usual future small.
        match Box::pin(self.reply_alone(&Ok(query), when_full)).await {
            Reply::Now(result) => result,
            Reply::Later(result) => result.await,
        }
    }

    /// Answers a query that takes only a formula or a cache hit. Others do better in a chunk.
    #[inline]
    pub fn solve_at_once(&self, query: &Query) -> Option<Result<Answer, Error>> {
        let attempt = || {
            let target = query.word_target().filter(|_| is_quick(query))?;
            if !query.needs_factors() {
                return Some(self.answer_by_formula(query));
            }
            let factors = self.recall_enough(target, query)?;
            Some(self.answer_by_word_factors(query, &factors, Source::Cache))
        };
        catch_unwind(AssertUnwindSafe(attempt)).unwrap_or_else(|_| Some(Err(Error::panicked())))
    }

    /// Replies to each query, in order. One that is already an error keeps its place.
    pub async fn solve_chunk(
        self: &Arc<Self>,
        queries: &[Result<Query, Error>],
        when_full: WhenFull,
    ) -> Vec<Reply> {
        if let Ok(replies) = AssertUnwindSafe(self.reply(queries, when_full)).catch_unwind().await {
            return replies;
        }
        // Only the query that panics is to fail.
        let mut replies = Vec::with_capacity(queries.len());
        for query in queries {
            replies.push(self.reply_alone(query, when_full).await);
        }
        replies
    }

    async fn reply_alone(
        self: &Arc<Self>,
        query: &Result<Query, Error>,
        when_full: WhenFull,
    ) -> Reply {
        let replies =
            AssertUnwindSafe(self.reply(slice::from_ref(query), when_full)).catch_unwind();
        let reply = replies.await.ok().and_then(|mut replies| replies.pop());
        reply.unwrap_or_else(|| Reply::Now(Err(Error::panicked())))
    }

    async fn reply(
        self: &Arc<Self>,
        queries: &[Result<Query, Error>],
        when_full: WhenFull,
    ) -> Vec<Reply> {
        let to_factor: Vec<_> = queries.iter().flatten().filter_map(quick_to_factor).collect();
        let mut factored = self.factor_words(&to_factor).await.into_iter();
        let reply = |query: &Result<Query, Error>| match query {
            Err(error) => Reply::Now(Err(error.clone())),
            Ok(query) if !is_quick(query) => Reply::Later(self.solve_later(query, when_full)),
            Ok(query) if !query.needs_factors() => Reply::Now(self.answer_by_formula(query)),
            Ok(query) => {
                let (factors, source) = factored.next().expect("one result for each query");
                Reply::Now(self.answer_by_word_factors(query, &factors, source))
            }
        };
        queries.iter().map(reply).collect()
    }

    #[inline]
    fn answer_by_formula(&self, query: &Query) -> Result<Answer, Error> {
        Ok(Answer::without_factors(query, self.by_formula(query)?))
    }

    #[inline]
    fn answer_by_word_factors(
        &self,
        query: &Query,
        factors: &WordFactors,
        source: Source,
    ) -> Result<Answer, Error> {
        Ok(word_answer(query, self.by_word_factors(query, factors)?, factors, source))
    }

    #[inline]
    fn by_formula(&self, query: &Query) -> Result<Verdict, Error> {
        game::by_formula(&query.puzzle, query.details, &self.limits)
            .map_err(|why| self.explain(why))
    }

    /// `factors` has been refined as far as the query needs.
    fn by_word_factors(&self, query: &Query, factors: &WordFactors) -> Result<Verdict, Error> {
        const UNSETTLED: &str = "the factorization was refined until it settled the query";
        let Some(position) = query.word_position() else { return self.by_formula(query) };
        if query.details.any() {
            let known = Factorization::from(factors);
            let progress =
                game::by_factors(&query.puzzle, query.details, known.parts(), &self.limits);
            let Progress::Settled(verdict) = progress.map_err(|why| self.explain(why))? else {
                unreachable!("{UNSETTLED}")
            };
            return Ok(verdict);
        }
        let (value, best_move) =
            game::exact_opening(factors.target(), position, factors.parts()).expect(UNSETTLED);
        Ok(Verdict::plain(value, Some(best_move.into())))
    }

    fn solve_later(self: &Arc<Self>, query: &Query, when_full: WhenFull) -> Later {
        let work = Arc::clone(self).solve_slowly(Arc::new(query.clone()), when_full);
        let work = AssertUnwindSafe(work).catch_unwind();
        work.map(|result| result.unwrap_or_else(|_| Err(Error::panicked()))).boxed()
    }

    /// Searches and big targets.
    async fn solve_slowly(
        self: Arc<Self>,
        query: Arc<Query>,
        when_full: WhenFull,
    ) -> Result<Answer, Error> {
        let mut budget = Budget::new(query.budget, &self.config);
        let verdict = match query.puzzle.method() {
            Method::Factors => return self.solve_big(query, None, budget, when_full).await,
            Method::Formula => {
                let lane = if query.details.any() { &self.lanes.bulk } else { &self.lanes.light };
                let (engine, query) = (Arc::clone(&self), Arc::clone(&query));
                lane.run(move || engine.by_formula(&query)).await?
            }
            Method::Search => {
                let puzzles = Box::new(iter::once(query.puzzle.clone()));
                self.search(puzzles, query.details, &mut budget, when_full).await.remove(0)?
            }
        };
        if !query.wants_factorization {
            return Ok(Answer::without_factors(&query, verdict));
        }
        let Some(target) = query.word_target() else {
            return self.solve_big(query, Some(verdict), budget, when_full).await;
        };
        let (factors, source) = self.factor_words(&[(target, &query)]).await.remove(0);
        Ok(word_answer(&query, verdict, &factors, source))
    }
}

/// Whether a query surely takes only microseconds.
#[inline]
fn is_quick(query: &Query) -> bool {
    query.word_target().is_some() && !matches!(query.puzzle.method(), Method::Search)
}

fn quick_to_factor(query: &Query) -> Option<(u64, &Query)> {
    (query.needs_factors() && is_quick(query)).then_some((query.word_target()?, query))
}

fn word_answer(query: &Query, verdict: Verdict, factors: &WordFactors, source: Source) -> Answer {
    let factorization = query.wants_factorization.then(|| Box::new(factors.into()));
    Answer { game: query.puzzle.game, verdict, source, factorization }
}
