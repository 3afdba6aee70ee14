//! Targets above 2^64.
//!
//! A query makes an `attempt` of its own: what is known already, its hints, and a few milliseconds of
//! work. Only then does it follow the `computation` that all queries for that target share, and it
//! leaves as soon as it is settled. A `driver` task runs that computation, on `threads`.

mod attempt;
mod computation;
mod driver;
mod threads;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use attempt::{Attempt, Need};

use super::budget::Budget;
use super::config::Config;
use super::error::{Error, Reason};
use super::query::{Answer, Source};
use super::scheduler::{Call, Workload};
use crate::cache::{Cache, Store, StoreStats};
use crate::factor::{Factorization, Kind, Number, SieveProgress};
use computation::{Follower, Knowledge, Phase};

/// The least that a follower sleeps before it looks at its budget again.
const MIN_SLEEP: Duration = Duration::from_millis(2);

#[derive(Clone)]
pub struct Big(Arc<Knowledge>);

impl Big {
    pub fn new(config: &Config, cache: Arc<Cache>, store: Option<Store>) -> Self {
        Self(Arc::new(Knowledge {
            kernel: config.kernel,
            limits: config.limits(),
            cache,
            store,
            store_hits: AtomicU64::new(0),
            computations: Default::default(),
            drivers: TaskTracker::new(),
            closing: CancellationToken::new(),
        }))
    }

    /// Works on a target until `need` is met or `budget` is spent.
    pub async fn find(&self, call: &Call, need: Need, budget: Budget) -> Result<Attempt, Error> {
        let counts = !matches!(need, Need::MoreFactors(_));
        let result = async {
            let (knowledge, span) = (Arc::clone(&self.0), tracing::Span::current());
            let begin = call.run_as(Workload::Short, move |worker| {
                span.in_scope(|| Attempt::alone(knowledge, need, budget, worker))
            });
            let mut attempt = begin.await??;
            // A computation ends under its followers only if the runtime that started it does.
            while attempt.should_work() {
                attempt = self.follow(call, attempt).await?;
            }
            Ok(attempt)
        };
        let result: Result<Attempt, Error> = result.await;
        if counts {
            self.count_lookup(result.as_ref().is_ok_and(Attempt::is_hit));
        }
        result
    }

    /// Follows the shared computation. The budget runs only while someone is working on the target.
    async fn follow(&self, call: &Call, mut attempt: Attempt) -> Result<Attempt, Error> {
        if self.0.closing.is_cancelled() {
            return Err(Reason::Internal.because("the solver is shutting down"));
        }
        let mut follower = Follower::join(&self.0, call, &attempt.known, driver::start);
        loop {
            let report = follower.read();
            attempt.budget.spend(follower.time_since_last_asked());
            attempt.source = if follower.is_first() { report.source } else { Source::Cache };
            if attempt.known.parts() == report.known.parts() {
                attempt.known = report.known;
            } else {
                attempt = call.run_as(Workload::Light, |_| attempt.merge(report.known)).await??;
            }
            if !attempt.should_work() {
                attempt.sieve = follower.sieve();
                return Ok(attempt);
            }
            match report.phase {
                Phase::Failed => return Err(Error::panicked()),
                Phase::QueueFull { tried_for } if follower.is_among_first(tried_for) => {
                    call.accept_full_queue()?;
                }
                _ => {}
            }
            let sleep = attempt.time_left().max(MIN_SLEEP);
            if tokio::time::timeout(sleep, follower.changed()).await == Ok(false) {
                return Ok(attempt);
            }
        }
    }

    /// The answer of an attempt that needed a verdict, or why there is none.
    pub fn verdict(&self, attempt: Attempt) -> Result<Answer, Error> {
        let Attempt { need, known, source, verdict, budget, sieve, .. } = attempt;
        let (Some(mut verdict), Some(query)) = (verdict, need.query()) else {
            return Err(budget.exhausted_after(fmt::from_fn(|f| describe(sieve, f))));
        };
        if query.wants_factorization {
            let mut primes = known.parts().iter().filter(|part| part.kind == Kind::Prime);
            verdict.rests_on_probable_prime |= primes.any(|it| u64::try_from(&it.base).is_err());
        }
        let factorization = query.wants_factorization.then_some(known);
        Ok(Answer { game: query.puzzle.rules.game, verdict, source, factorization })
    }

    /// The cached factorization, or else a screening, from which [`Need::MoreFactors`] goes on.
    pub fn recall(&self, target: &Number) -> Arc<Factorization> {
        let (known, source) = self.0.recall(target);
        self.count_lookup(source == Source::Cache && known.is_complete());
        known
    }

    fn count_lookup(&self, is_hit: bool) {
        self.0.cache.count(is_hit.into(), (!is_hit).into());
    }

    /// How far the sieve has got that has most time left, among those that someone is waiting for.
    pub fn sieve_progress(&self) -> Option<SieveProgress> {
        let computations: Vec<_> = self.0.computations.lock().values().cloned().collect();
        let sieves = computations.iter().filter_map(|it| it.sieve(&self.0.cache));
        sieves.map(|(progress, _)| progress).max_by_key(|progress| progress.time_left)
    }

    /// The store's counters, and how often it split a target.
    pub fn store_stats(&self) -> (Option<StoreStats>, u64) {
        (self.0.store.as_ref().map(Store::stats), self.0.store_hits.load(Relaxed))
    }

    /// Stops the shared computations, and waits until they have stored what they found.
    pub async fn close(&self) {
        self.0.closing.cancel();
        self.0.drivers.close();
        self.0.drivers.wait().await;
    }
}

/// What a retry would build on.
fn describe(sieve: Option<(SieveProgress, bool)>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let Some((SieveProgress { done, time_left }, is_kept)) = sieve else {
        return f.write_str("a retry goes on from here; ");
    };
    let (percent, seconds) = ((done * 100.0).min(99.0) as u32, time_left.as_secs_f64().max(0.1));
    write!(f, "the sieve is {percent}% done, with about {seconds:.1} s left; ")?;
    f.write_str(match is_kept {
        true => "a retry goes on from here; ",
        false => "it is too large to keep (--cache-size), so a retry starts it over; ",
    })
}
