//! Targets below 2^64: cache, screen, refine, answer.
//!
//! A query is a hit, or joins others in a slice. A batch's slice first drops its plain ties.

use std::ops::Range;
use std::slice;
use std::sync::Arc;

use foldhash::HashSet;

use super::budget::Budget;
use super::config::{CacheScope, Config};
use super::error::Error;
use super::query::{Answer, Query, Source};
use super::refine::{Answers, Refinement, with_factorer};
use super::route::{self, Word, WordNeed};
use super::scheduler::Call;
use super::slices::Slices;
use crate::cache::Cache;
use crate::factor::{Depth, Factorization, Kernel, WordFactors};
use crate::game::{Limits, Method, Outcome, PrimeRules, Progress, Verdict};

/// Up to this many targets are tested for primality on the caller's thread, which costs less than a
/// change of thread and settles most of them.
const INLINE: usize = 4;

#[derive(Clone)]
pub struct Words {
    kernel: Kernel,
    scope: CacheScope,
    limits: Limits,
    cache: Arc<Cache>,
}

/// A query that the cache did not settle.
pub struct Miss {
    word: Word,
    /// What the cache knew, with the query's own hints.
    partial: Option<WordFactors>,
}

/// The outcomes and best moves of a slice of a batch.
pub type Openings = Answers<(Outcome, u64)>;

impl Words {
    pub fn new(config: &Config, cache: Arc<Cache>) -> Self {
        Self { kernel: config.kernel, scope: config.cache_scope, limits: config.limits(), cache }
    }

    /// Answers from the cache, if that has all that the query needs.
    #[inline]
    #[allow(clippy::result_large_err, reason = "a miss is as common as a hit")]
    pub fn hit(&self, query: &Query, word: Word) -> Result<Result<Answer, Error>, Miss> {
        let cached = (self.scope == CacheScope::All).then(|| self.cache.word(word.target));
        let partial = cached.flatten().map(|cached| with_hints(cached, query));
        let answer = partial.and_then(|factors| self.answer(query, &word, &factors));
        let answer = answer.ok_or(Miss { word, partial })?;
        self.cache.count(1, 0);
        Ok(answer.map(|answer| Answer { source: Source::Cache, ..answer }))
    }

    /// One result for each miss, in order.
    pub async fn solve(
        &self,
        call: &Call,
        misses: Vec<(Query, Miss)>,
    ) -> Vec<Result<Answer, Error>> {
        // A target's repeats wait for a second pass, in which the cache has it.
        let mut seen = HashSet::default();
        let is_first: Vec<_> = misses.iter().map(|(_, it)| seen.insert(it.word.target)).collect();
        if seen.len() == misses.len() {
            return self.solve_together(call, misses).await;
        }
        let mut flags = is_first.iter();
        let (firsts, repeats): (Vec<_>, _) =
            misses.into_iter().partition(|_| flags.next() == Some(&true));
        let mut firsts = self.solve_together(call, firsts).await.into_iter();

        let (mut hits, mut still_missing) = (Vec::new(), Vec::new());
        for (query, Miss { word, .. }) in repeats {
            let hit = self.hit(&query, word);
            hits.push(hit.map_err(|miss| still_missing.push((query, miss))).ok());
        }
        let mut rest = self.solve_together(call, still_missing).await.into_iter();
        let mut repeats = hits.into_iter().filter_map(|hit| hit.or_else(|| rest.next()));
        let next = |is_first| if is_first { firsts.next() } else { repeats.next() };
        is_first.into_iter().filter_map(next).collect()
    }

    async fn solve_together(
        &self,
        call: &Call,
        mut misses: Vec<(Query, Miss)>,
    ) -> Vec<Result<Answer, Error>> {
        let count = misses.len();
        if count <= INLINE
            && let Some(answers) = self.solve_by_primality(&mut misses)
        {
            return answers;
        }
        let (words, misses) = (self.clone(), Arc::new(misses));
        let begin = move |range: Range<usize>| {
            let (words, misses) = (words.clone(), Arc::clone(&misses));
            let screened = words.screen(&misses[range.clone()]);
            let mut refinement = Refinement::new(words.kernel, &words.cache, words.scope, screened);
            move |stop: &dyn Fn() -> bool| {
                let answer = |index: usize, factors: &WordFactors| {
                    let (query, miss) = &misses[range.start + index];
                    words.answer(query, &miss.word, factors)
                };
                refinement.advance(answer, stop)
            }
        };
        let with_source = |found: Option<(Result<Answer, Error>, Source)>| {
            let (answer, source) = found.ok_or_else(Error::panicked)?;
            Ok(Answer { source, ..answer? })
        };
        match self.slices(count).run(call, &mut Budget::unlimited(), begin).await {
            Ok(slices) => slices.into_iter().flatten().map(with_source).collect(),
            Err(error) => vec![Err(error); count],
        }
    }

    /// Answers all of a few misses, or else leaves what it has learned in them.
    fn solve_by_primality(
        &self,
        misses: &mut [(Query, Miss)],
    ) -> Option<Vec<Result<Answer, Error>>> {
        let mut screened = self.screen(misses);
        let mut answers = Vec::new();
        for ((query, miss), factors) in misses.iter_mut().zip(&mut screened) {
            let mut answer = self.answer(query, &miss.word, factors);
            if answer.is_none() {
                let entry = slice::from_mut(factors);
                with_factorer(self.kernel, |it| it.refine(entry, Depth::Primality, |_, _| false));
                answer = self.answer(query, &miss.word, factors);
            }
            miss.partial = Some(*factors);
            answers.push(answer?);
        }
        if self.scope == CacheScope::All {
            self.cache.count(0, screened.len());
            self.cache.remember_words(&screened);
        }
        Some(answers)
    }

    /// A starting point for each miss.
    fn screen(&self, misses: &[(Query, Miss)]) -> Vec<WordFactors> {
        let unseen = misses.iter().filter(|(_, miss)| miss.partial.is_none());
        let targets: Vec<_> = unseen.map(|(_, miss)| miss.word.target).collect();
        let mut screened = Vec::with_capacity(targets.len());
        with_factorer(self.kernel, |factorer| factorer.screen(&targets, &mut screened));
        let mut screened = screened.into_iter();
        let start = |(query, miss): &(Query, Miss)| {
            miss.partial.or_else(|| Some(with_hints(screened.next()?, query)))
        };
        misses.iter().filter_map(start).collect()
    }

    /// `None` if the query needs to know more than `factors`.
    #[inline]
    fn answer(
        &self,
        query: &Query,
        word: &Word,
        factors: &WordFactors,
    ) -> Option<Result<Answer, Error>> {
        let complete = || factors.is_complete().then(|| Arc::new(Factorization::from(factors)));
        let (verdict, factorization) = match &word.need {
            &WordNeed::Opening(rules, position) => {
                let (value, best_move) = rules.opening(word.target, position, factors.parts())?;
                (Verdict::plain(value, Some(best_move.into())), None)
            }
            WordNeed::Details => {
                let complete = complete()?;
                match self.verdict_with_details(query, &complete) {
                    Ok(verdict) => (verdict, query.wants_factorization.then_some(complete)),
                    Err(error) => return Some(Err(error)),
                }
            }
            WordNeed::Beside(verdict) => {
                complete().map(|it| (Verdict::clone(verdict), Some(it)))?
            }
        };
        let game = query.puzzle.rules.game;
        Some(Ok(Answer { game, verdict, source: Source::Computed, factorization }))
    }

    fn verdict_with_details(
        &self,
        query: &Query,
        complete: &Factorization,
    ) -> Result<Verdict, Error> {
        let Method::Factors(solver) = query.puzzle.method() else { return Err(Error::panicked()) };
        match solver.solve(query.details, complete.parts(), &self.limits) {
            Ok(Progress::Settled(verdict)) => Ok(verdict),
            Ok(_) => unreachable!("a complete factorization settles any query"),
            Err(why) => Err(Error::refused(why, &self.limits)),
        }
    }

    /// The memory that a call takes while so many of its targets wait, and one slice is under way.
    pub fn bytes_for(&self, targets: usize) -> usize {
        const BYTES_PER_RESULT: usize = 24;
        let under_way = targets.min(self.kernel.slice_len());
        targets * BYTES_PER_RESULT + under_way * (size_of::<WordFactors>() + 2 * BYTES_PER_RESULT)
    }

    pub fn slices(&self, items: usize) -> Slices {
        Slices { items, max_len: self.kernel.slice_len(), minds_deadline: false }
    }

    /// The work on a slice of a batch, from position 1. It gives the indices of the targets that are
    /// not plain ties, and the result for each of those.
    pub fn begin_openings(
        &self,
        rules: PrimeRules,
        targets: &[u64],
        wants_best_moves: bool,
    ) -> impl FnMut(&dyn Fn() -> bool) -> Option<(Vec<usize>, Openings)> + Send + use<> {
        // A tie's best move may be any of its primes.
        let tie_at = if wants_best_moves { u32::MAX } else { rules.primes_that_tie() };
        let (mut kept, mut screened) = (Vec::new(), Vec::new());
        with_factorer(self.kernel, |factorer| {
            factorer.screen_with_fewer_primes(targets, tie_at, &mut kept, &mut screened);
        });
        let mut refinement =
            Refinement::new(self.kernel, &self.cache, CacheScope::Costly, screened);
        move |stop| {
            let outcome = |_, factors: &WordFactors| Some((rules.outcome(factors.parts())?, 0));
            let opening = |_, factors: &WordFactors| {
                let (value, best_move) = rules.opening(factors.target(), 1, factors.parts())?;
                Some((value.outcome, best_move))
            };
            let openings = match wants_best_moves {
                true => refinement.advance(opening, stop)?,
                false => refinement.advance(outcome, stop)?,
            };
            Some((std::mem::take(&mut kept), openings))
        }
    }

    /// The work of factoring a slice completely, with the cache for costly targets.
    pub fn begin_factoring(
        &self,
        targets: &[u64],
    ) -> impl FnMut(&dyn Fn() -> bool) -> Option<Answers<WordFactors>> + Send + use<> {
        let mut screened = Vec::with_capacity(targets.len());
        with_factorer(self.kernel, |factorer| factorer.screen(targets, &mut screened));
        let mut refinement =
            Refinement::new(self.kernel, &self.cache, CacheScope::Costly, screened);
        move |stop| refinement.advance(|_, factors| factors.is_complete().then_some(*factors), stop)
    }

    /// Factors a slice in one go, which is faster without the cache.
    pub fn factor_uncached(&self, targets: &[u64]) -> Vec<WordFactors> {
        let mut factors = Vec::with_capacity(targets.len());
        with_factorer(self.kernel, |factorer| factorer.factor(targets, &mut factors));
        factors
    }
}

/// Adds the divisors that a query brings with it: its position and its known factors.
#[inline]
fn with_hints(mut factors: WordFactors, query: &Query) -> WordFactors {
    let hints = query.known_factors.iter().chain([&query.puzzle.position]);
    for divisor in hints.filter_map(route::word) {
        if divisor > 1 && factors.target().is_multiple_of(divisor) {
            factors.learn(divisor);
        }
    }
    factors
}
