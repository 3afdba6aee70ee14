//! Factors the 64-bit targets of a chunk of queries, each only as far as its query needs.

use std::sync::Arc;

use foldhash::HashSet;

use super::{CacheScope, Engine, Query, Source};
use crate::factor::{Depth, WordFactors};
use crate::game;

/// Up to this many targets are tested for primality inline, which costs less than a change of
/// thread and settles most of them.
const INLINE: usize = 4;

type Found = (WordFactors, Source);

/// How much of a factorization a query needs.
#[derive(Clone, Copy)]
enum Need {
    /// Enough for the value and the best move at this position.
    Opening(u64),
    Everything,
}

impl Need {
    fn of(query: &Query) -> Self {
        match query.word_position() {
            Some(position) if !query.wants_factorization && !query.details.any() => {
                Self::Opening(position)
            }
            _ => Self::Everything,
        }
    }

    fn is_met_by(self, factors: &WordFactors) -> bool {
        match self {
            Self::Opening(position) => {
                game::exact_opening(factors.target(), position, factors.parts()).is_some()
            }
            Self::Everything => factors.is_complete(),
        }
    }
}

/// Adds the divisors that a query brings with it: its position and its known factors.
fn teach(mut factors: WordFactors, query: &Query) -> WordFactors {
    let hints = query.known_factors.iter().filter_map(|hint| u64::try_from(hint).ok());
    for divisor in hints.chain(query.word_position()) {
        if divisor > 1 && factors.target().is_multiple_of(divisor) {
            factors.learn(divisor);
        }
    }
    factors
}

impl Engine {
    /// One result for each target and its query, in order.
    pub(super) async fn factor_words(self: &Arc<Self>, asked: &[(u64, &Query)]) -> Vec<Found> {
        let mut found = vec![None; asked.len()];
        let mut todo: Vec<usize> = (0..asked.len()).collect();
        // A target's repeats wait for the second pass, in which the cache has it.
        for defers_repeats in [true, false] {
            let (mut seen, mut missed, mut hits) = (HashSet::default(), Vec::new(), 0);
            todo.retain(|&index| {
                let (target, query) = asked[index];
                match self.recall(target).map(|cached| teach(cached, query)) {
                    Some(factors) if Need::of(query).is_met_by(&factors) => {
                        found[index] = Some((factors, Source::Cache));
                        hits += 1;
                    }
                    _ if defers_repeats && !seen.insert(target) => return true,
                    partial => missed.push((index, partial)),
                }
                false
            });
            self.cache.count(hits, 0);
            if missed.is_empty() {
                break;
            }
            let results = self.meet_needs(self.screen_missed(asked, &missed)).await;
            for ((index, _), result) in missed.into_iter().zip(results) {
                found[index] = Some(result);
            }
        }
        found.into_iter().map(|result| result.expect("two passes leave nothing")).collect()
    }

    /// The cached entry, if that is all that the query needs.
    #[inline]
    pub(super) fn recall_enough(&self, target: u64, query: &Query) -> Option<WordFactors> {
        let factors = teach(self.recall(target)?, query);
        Need::of(query).is_met_by(&factors).then(|| {
            self.cache.count(1, 0);
            factors
        })
    }

    fn recall(&self, target: u64) -> Option<WordFactors> {
        match self.config.cache_scope {
            CacheScope::All => self.cache.word(target),
            CacheScope::Costly => None,
        }
    }

    /// A starting point for each miss: the partial entry if the cache had one, else a screening.
    fn screen_missed(
        &self,
        asked: &[(u64, &Query)],
        missed: &[(usize, Option<WordFactors>)],
    ) -> Vec<(WordFactors, Need)> {
        let targets: Vec<_> = missed.iter().map(|&(index, _)| asked[index].0).collect();
        let mut screened = Vec::with_capacity(targets.len());
        self.with_factorer(|factorer| factorer.screen(&targets, &mut screened));
        let start = |(&(index, partial), screened): (&(usize, Option<_>), _)| {
            let query = asked[index].1;
            (partial.unwrap_or_else(|| teach(screened, query)), Need::of(query))
        };
        missed.iter().zip(screened).map(start).collect()
    }

    async fn meet_needs(self: &Arc<Self>, mut work: Vec<(WordFactors, Need)>) -> Vec<Found> {
        if work.len() <= INLINE {
            let settled_by_primality = work.iter_mut().all(|(factors, need)| {
                let lone = std::slice::from_mut(factors);
                self.refine(lone, Depth::Primality, |_, factors| need.is_met_by(factors));
                need.is_met_by(factors)
            });
            if settled_by_primality {
                return self.meet_needs_here(work);
            }
        }
        self.on_workers(&work, Self::meet_needs_here).await.concat()
    }

    fn meet_needs_here(&self, work: Vec<(WordFactors, Need)>) -> Vec<Found> {
        let (mut work, needs): (Vec<_>, Vec<_>) = work.into_iter().unzip();
        let mut found: Vec<_> = work.iter().map(|&factors| (factors, Source::Computed)).collect();
        self.settle(
            &mut work,
            self.config.cache_scope,
            |index, factors| needs[index].is_met_by(factors).then_some(*factors),
            |index, factors, source| found[index] = (factors, source),
        );
        found
    }
}
