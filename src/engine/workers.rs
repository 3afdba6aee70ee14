//! Spreads 64-bit factoring over the workers, and through the cache.

use std::cell::Cell;
use std::sync::Arc;

use futures_util::{StreamExt, stream};

use super::{CacheScope, Engine, Source};
use crate::factor::{Depth, Kernel, WordFactorer, WordFactors};

/// Up to this many targets go to the light lane, where no batch can hold them up.
const FEW: usize = 32;
/// A smaller slice leaves too many vector lanes empty.
const MIN_SLICE: usize = 256;

/// Keeps a slice of semiprimes to well under the 250 ms in which abandoned work must stop.
fn max_slice(kernel: Kernel) -> usize {
    if kernel.has_ifma() { 4096 } else { 1024 }
}

impl Engine {
    /// Factors nonzero targets completely, which is faster without the cache. `then` takes each
    /// slice of the results, on the worker that has them in its CPU's cache.
    pub async fn factor<T: Send + 'static>(
        self: &Arc<Self>,
        targets: &[u64],
        then: fn(&[WordFactors]) -> T,
    ) -> Vec<T> {
        self.on_workers(targets, move |engine, targets| {
            let mut factors = Vec::with_capacity(targets.len());
            engine.with_factorer(|factorer| factorer.factor(&targets, &mut factors));
            then(&factors)
        })
        .await
    }

    /// Factors a nonzero target of any size, with the cache and the store.
    #[allow(dead_code)]
    pub async fn factor_big(
        self: &Arc<Self>,
        target: super::Number,
    ) -> Result<Arc<super::Factorization>, super::Error> {
        let (game, multipliers) = (super::Game::Reach, super::Multipliers::Default);
        let query = super::Query {
            puzzle: super::Puzzle { game, multipliers, position: target.clone(), target },
            details: super::Details::default(),
            wants_factorization: true,
            known_factors: Vec::new(),
            budget: None,
        };
        let answer = self.solve(query, super::WhenFull::Wait).await?;
        answer.factorization.map(Arc::from).ok_or_else(super::Error::panicked)
    }

    /// Runs `job` on slices of `items`, and returns the results in order.
    pub(super) async fn on_workers<I, T>(
        self: &Arc<Self>,
        items: &[I],
        job: impl Fn(&Self, Vec<I>) -> T + Clone + Send + Sync + 'static,
    ) -> Vec<T>
    where
        I: Clone + Send + Sync + 'static,
        T: Send + 'static,
    {
        let workers = self.config.workers.get();
        let lane = if items.len() <= FEW { &self.lanes.light } else { &self.lanes.bulk };
        // Equal slices, as many for each worker, so that all finish together.
        let rounds = items.len().div_ceil(workers * max_slice(self.config.kernel)).max(1);
        let slice_len = items.len().div_ceil(workers * rounds).max(MIN_SLICE);
        let run = |start: usize| {
            let slice = items[start..items.len().min(start + slice_len)].to_vec();
            let (engine, job) = (Arc::clone(self), job.clone());
            lane.run(move || job(&engine, slice))
        };
        // Only a few slices queue at a time, so callers take turns.
        let starts = stream::iter((0..items.len()).step_by(slice_len));
        starts.map(run).buffered(workers + 1).collect().await
    }

    /// Lends this thread's queues and scratch space. A panic drops them, half used as they are.
    pub(super) fn with_factorer<T>(&self, work: impl FnOnce(&mut WordFactorer) -> T) -> T {
        thread_local!(static SPARE: Cell<Option<(Kernel, Box<WordFactorer>)>> = const { Cell::new(None) });
        let kernel = self.config.kernel;
        let mut factorer = match SPARE.take() {
            Some((its_kernel, factorer)) if its_kernel == kernel => factorer,
            _ => Box::new(WordFactorer::new(kernel)),
        };
        let result = work(&mut factorer);
        SPARE.set(Some((kernel, factorer)));
        result
    }

    /// Refines each entry until `ask` can answer from it, and hands the answer to `done`, in any
    /// order. Under `CacheScope::All` the caller has already missed in the cache.
    pub(super) fn settle<T>(
        &self,
        work: &mut [WordFactors],
        scope: CacheScope,
        ask: impl Fn(usize, &WordFactors) -> Option<T>,
        mut done: impl FnMut(usize, T, Source),
    ) {
        let mut missed = Vec::new();
        match scope {
            CacheScope::All => missed.extend(0..work.len()),
            CacheScope::Costly => {
                self.refine(work, Depth::FirstRound, |index, factors| {
                    ask(index, factors).is_some()
                });
                let mut hits = 0;
                for (index, factors) in work.iter_mut().enumerate() {
                    if let Some(answer) = ask(index, factors) {
                        done(index, answer, Source::Computed);
                    } else if let Some(cached) = self.cache.word(factors.target())
                        && factors.merge(&cached)
                        && let Some(answer) = ask(index, factors)
                    {
                        hits += 1;
                        done(index, answer, Source::Cache);
                    } else {
                        missed.push(index);
                    }
                }
                self.cache.count(hits, 0);
            }
        }

        let mut open: Vec<_> = missed.iter().map(|&index| work[index]).collect();
        self.refine(&mut open, Depth::Unlimited, |at, factors| ask(missed[at], factors).is_some());
        self.cache.count(0, missed.len());
        self.cache.remember_words(&open);
        for (index, factors) in missed.into_iter().zip(&open) {
            let answer = ask(index, factors).expect("a complete factorization settles anything");
            done(index, answer, Source::Computed);
        }
    }

    pub(super) fn refine(
        &self,
        work: &mut [WordFactors],
        effort: Depth,
        settled: impl FnMut(usize, &WordFactors) -> bool,
    ) {
        self.with_factorer(|factorer| factorer.refine(work, effort, settled));
    }
}
