//! Takes a query through the cache, factoring and the solver to its verdict.
//!
//! `game/` answers from a partial factorization or says that it cannot yet. The engine then refines
//! the factorization and asks again, within the query's budget and its caller's share.

mod batch;
mod big;
mod budget;
mod config;
mod counters;
mod error;
mod factoring;
mod query;
mod refine;
mod route;
mod scheduler;
mod search;
mod slices;
mod survey;
#[cfg(test)]
mod tests;
mod words;

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;

pub use batch::{Batch, BatchAnswer, Failure};
pub use config::{CacheScope, Config};
pub use counters::{Counters, Tally};
pub use error::{Error, Reason};
pub use factoring::{Factored, Targets};
pub use query::{Answer, Query, Source};
pub use refine::Answers;
pub use scheduler::{Call, Caller, CallerStats, Held, WorkloadStats};
pub use survey::SurveyAnswer;
pub use words::Miss;

pub use crate::cache::{CacheStats, Location, Store, StoreStats};
pub use crate::factor::{Factorization, Kernel, Kind, Number, SieveProgress, WordFactors};
pub use crate::game::{Details, Game, Multipliers, Outcome, Puzzle, Rules, Run, Survey};

use crate::cache::Cache;
use batch::Batches;
use big::{Big, Need};
use budget::Budget;
use factoring::Factoring;
use route::{Route, Word};
use scheduler::Scheduler;
use survey::Surveys;
use words::Words;

pub struct Engine {
    config: Config,
    cache: Arc<Cache>,
    scheduler: Scheduler,
    words: Words,
    big: Big,
    counters: Arc<Counters>,
}

/// What is left of a query once the engine has done all that takes only microseconds.
pub enum Start {
    Answered(Result<Answer, Error>),
    /// It needs a 64-bit target's factors, which [`Engine::solve_chunk`] finds for many at once.
    Miss(Miss),
    /// It needs [`Engine::solve`].
    Slow,
}

/// The engine's state, but for the counts of its answers.
pub struct Stats {
    pub cache: CacheStats,
    pub store: Option<StoreStats>,
    pub store_hits: u64,
    /// Hard jobs that wait for a worker.
    pub queue_depth: usize,
    /// The bytes that searches, sieves and surveys have reserved.
    pub working_memory: usize,
    pub lanes: Vec<WorkloadStats>,
    pub callers: Vec<CallerStats>,
}

impl Engine {
    pub fn new(config: Config, store: Option<Store>) -> Arc<Self> {
        let cache = Arc::new(Cache::new(config.cache_bytes));
        Arc::new(Self {
            scheduler: Scheduler::new(&config),
            words: Words::new(&config, Arc::clone(&cache)),
            big: Big::new(&config, Arc::clone(&cache), store),
            counters: Arc::default(),
            cache,
            config,
        })
    }

    /// A new share of the engine, equal to every other. `name` labels its metrics.
    pub fn caller(&self, name: Option<&str>) -> Caller {
        self.scheduler.caller(name)
    }

    pub async fn solve(&self, call: &Call, query: Query) -> Result<Answer, Error> {
        // Boxed, to keep the usual future small.
        match self.start(&query) {
            Start::Answered(result) => result,
            Start::Miss(miss) => Box::pin(self.solve_word(call, query, miss)).await,
            Start::Slow => Box::pin(self.solve_slowly(call, Arc::new(query))).await,
        }
    }

    /// Answers a query that takes only a formula or a cache hit.
    #[inline]
    pub fn start(&self, query: &Query) -> Start {
        let hit = |word| self.words.hit(query, word).map_or_else(Start::Miss, Start::Answered);
        let limits = &self.config.limits();
        let start = || match Route::of(query) {
            Route::Formula(formula, to_factor) => {
                match (formula.solve(query.details, limits), to_factor) {
                    (Err(why), _) => Start::Answered(Err(Error::refused(why, limits))),
                    (Ok(it), None) => Start::Answered(Ok(Answer::without_factors(query, it))),
                    (Ok(verdict), Some(target)) => hit(Word::beside(target, verdict)),
                }
            }
            Route::Word(word) => hit(word),
            Route::Big | Route::Search => Start::Slow,
        };
        catch_unwind(AssertUnwindSafe(start))
            .unwrap_or_else(|_| Start::Answered(Err(Error::panicked())))
    }

    /// One result for each miss, in order. Many at once fill the vector kernel's lanes.
    pub async fn solve_chunk(
        &self,
        call: &Call,
        misses: Vec<(Query, Miss)>,
    ) -> Vec<Result<Answer, Error>> {
        let count = misses.len();
        let results = AssertUnwindSafe(self.words.solve(call, misses)).catch_unwind().await;
        results.unwrap_or_else(|_| vec![Err(Error::panicked()); count])
    }

    async fn solve_word(&self, call: &Call, query: Query, miss: Miss) -> Result<Answer, Error> {
        self.solve_chunk(call, vec![(query, miss)]).await.pop().ok_or_else(Error::panicked)?
    }

    async fn solve_slowly(&self, call: &Call, query: Arc<Query>) -> Result<Answer, Error> {
        let mut budget = self.budget(call, query.budget);
        let need = if matches!(Route::of(&query), Route::Big) {
            Need::Verdict(query)
        } else {
            let search =
                search::run_one(call, self.config.limits(), &mut budget, Arc::clone(&query));
            let verdict = search.await?;
            if !query.wants_factorization {
                return Ok(Answer::without_factors(&query, verdict));
            }
            if let Some(target) = route::word(&query.puzzle.target) {
                return match self.words.hit(&query, Word::beside(target, verdict)) {
                    Ok(answer) => answer,
                    Err(miss) => self.solve_word(call, Arc::unwrap_or_clone(query), miss).await,
                };
            }
            Need::FactorsBeside(query, verdict)
        };
        self.big.verdict(self.big.find(call, need, budget).await?)
    }

    pub async fn solve_batch(&self, call: &Call, batch: Batch) -> Result<BatchAnswer, Error> {
        let _held = call.hold(self.words.bytes_for(batch.targets.len()));
        let budget = self.budget(call, batch.budget);
        let batches = Batches { words: self.words.clone(), limits: self.config.limits() };
        batches.solve(call, batch, budget).await
    }

    /// Factors targets of any size, with the cache and the store.
    ///
    /// `then` takes each slice of the words' results, which are too large to keep.
    pub async fn factor<T: Send + 'static>(
        &self,
        call: &Call,
        targets: Targets,
        budget: Option<Duration>,
        then: fn(Answers<WordFactors>) -> T,
    ) -> Result<Factored<T>, Error> {
        let factoring = Factoring { words: self.words.clone(), big: self.big.clone() };
        factoring.factor(call, targets, self.budget(call, budget), then).await
    }

    /// Factors nonzero 64-bit targets with no cache and no budget, for a caller who has the engine to
    /// itself. `then` takes each slice of the results, on the worker that has them in its CPU's cache.
    pub async fn factor_words<T: Send + 'static>(
        &self,
        call: &Call,
        targets: Vec<u64>,
        then: impl Fn(&[WordFactors]) -> T + Send + Sync + 'static,
    ) -> Result<Vec<T>, Error> {
        let (slices, words) = (self.words.slices(targets.len()), self.words.clone());
        let begin = move |range: Range<usize>| {
            let mut result = Some(then(&words.factor_uncached(&targets[range])));
            move |_: &dyn Fn() -> bool| result.take()
        };
        slices.run(call, &mut Budget::unlimited(), begin).await
    }

    pub async fn survey(
        &self,
        call: &Call,
        survey: Survey,
        budget: Option<Duration>,
    ) -> Result<SurveyAnswer, Error> {
        let surveys = Surveys {
            words: self.words.clone(),
            big: self.big.clone(),
            limits: self.config.limits(),
            max_budget: self.config.max_budget,
        };
        surveys.count(call, survey, self.budget(call, budget)).await
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    pub fn counters(&self) -> &Arc<Counters> {
        &self.counters
    }

    pub fn stats(&self) -> Stats {
        let (store, store_hits) = self.big.store_stats();
        Stats {
            cache: self.cache.stats(),
            store,
            store_hits,
            queue_depth: self.scheduler.queue_depth(),
            working_memory: self.scheduler.working_memory(),
            lanes: self.scheduler.workloads(),
            callers: self.scheduler.callers(),
        }
    }

    /// How far the sieve has got that has most time left, if any is under way.
    pub fn sieve_progress(&self) -> Option<SieveProgress> {
        self.big.sieve_progress()
    }

    /// Stops the shared computations, and gives them a moment to store what they found.
    pub async fn close(&self) {
        const PATIENCE: Duration = Duration::from_secs(2);
        let _ = tokio::time::timeout(PATIENCE, self.big.close()).await;
    }

    fn budget(&self, call: &Call, asked: Option<Duration>) -> Budget {
        Budget::new(asked, call.deadline(), &self.config)
    }
}
