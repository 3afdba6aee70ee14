//! Takes a query through the cache, factoring and the solver to its verdict.
//!
//! `game/` answers from a partial factorization or says that it cannot yet. The engine then refines
//! the factorization and asks again, within the query's budget.

mod batch;
mod big;
mod budget;
mod config;
mod counters;
mod error;
mod flight;
mod lanes;
mod query;
mod search;
mod solve;
#[cfg(test)]
mod tests;
mod words;
mod workers;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

pub use batch::{Batch, BatchAnswer};
pub use config::{CacheScope, Config};
pub use counters::{Counters, Tally};
pub use error::{Error, Reason};
pub use query::{Answer, Later, Query, Reply, Source, WhenFull};

pub use crate::cache::{CacheStats, Location, Store, StoreStats};
pub use crate::factor::{Factorization, Kernel, Kind, Number, WordFactors};
pub use crate::game::{Details, Game, Multipliers, Outcome, Puzzle, Run};

use crate::cache::Cache;
use crate::game::{Limits, Refusal};
use flight::Flights;
use lanes::Lanes;

pub struct Engine {
    config: Config,
    limits: Limits,
    cache: Cache,
    store: Option<Store>,
    store_hits: AtomicU64,
    lanes: Lanes,
    flights: Flights,
    counters: Arc<Counters>,
}

/// The engine's state, but for the counts of its answers.
pub struct Stats {
    pub cache: CacheStats,
    pub store: Option<StoreStats>,
    pub store_hits: u64,
    /// Hard jobs that wait for a thread.
    pub queue_depth: usize,
    pub lanes: [LaneStats; 4],
}

pub struct LaneStats {
    pub name: &'static str,
    pub running: u64,
    pub busy: Duration,
}

impl Engine {
    pub fn new(config: Config, store: Option<Store>) -> Arc<Self> {
        Arc::new(Self {
            limits: Limits { max_states: config.max_states, max_bytes: config.max_response_bytes },
            cache: Cache::new(config.cache_bytes),
            store,
            store_hits: AtomicU64::new(0),
            lanes: Lanes::new(&config),
            flights: Flights::default(),
            counters: Arc::default(),
            config,
        })
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    pub fn counters(&self) -> &Arc<Counters> {
        &self.counters
    }

    pub fn stats(&self) -> Stats {
        Stats {
            cache: self.cache.stats(),
            store: self.store.as_ref().map(Store::stats),
            store_hits: self.store_hits.load(Relaxed),
            queue_depth: self.lanes.queue_depth(),
            lanes: self.lanes.stats(),
        }
    }

    /// Runs a job of up to tens of milliseconds where it holds up no cheap query.
    pub async fn run_aside<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> T {
        self.lanes.bulk.run(job).await
    }

    /// Stops the shared computations, and gives them a moment to store what they found.
    pub async fn close(&self) {
        const PATIENCE: Duration = Duration::from_secs(2);
        let _ = tokio::time::timeout(PATIENCE, self.flights.land_all()).await;
    }

    /// Says why a solver gave up.
    fn explain(&self, refusal: Refusal) -> Error {
        match refusal {
            Refusal::TooLarge => Error::response_too_large(self.limits.max_bytes),
            Refusal::TooManyStates => Reason::TooManyStates.because(format_args!(
                "the search needs more than {} states (--max-states); \
                 use fewer multipliers or a smaller target",
                self.limits.max_states
            )),
            Refusal::Stopped => Reason::BudgetExhausted.because("the search was stopped"),
        }
    }
}
