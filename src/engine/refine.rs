//! Factors a slice of 64-bit targets, each only until its question has an answer.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::slice;
use std::sync::Arc;

use super::config::CacheScope;
use super::query::Source;
use crate::cache::Cache;
use crate::factor::{Depth, Kernel, WordFactorer, WordFactors};

/// One for each target of a slice. `None` means that the target caused a panic.
pub type Answers<T> = Vec<Option<(T, Source)>>;

/// A slice under way. It can be left whenever others need the worker, and taken up again.
pub struct Refinement<T> {
    kernel: Kernel,
    cache: Arc<Cache>,
    depth: Depth,
    /// The entries that have no answer yet, and the index of each.
    open: Vec<WordFactors>,
    indices: Vec<usize>,
    answers: Answers<T>,
}

impl<T> Refinement<T> {
    /// Under [`CacheScope::All`] the entries have already missed in the cache.
    pub fn new(
        kernel: Kernel,
        cache: &Arc<Cache>,
        scope: CacheScope,
        screened: Vec<WordFactors>,
    ) -> Self {
        let depth = if scope == CacheScope::All { Depth::Unlimited } else { Depth::FirstRound };
        let (indices, answers) = (0..screened.len()).map(|index| (index, None)).unzip();
        Self { kernel, cache: Arc::clone(cache), depth, open: screened, indices, answers }
    }

    /// Works until every entry has an answer, or `stop` turns true.
    ///
    /// `answer` takes an entry's index, and gives `None` if it needs to know more.
    pub fn advance(
        &mut self,
        answer: impl Fn(usize, &WordFactors) -> Option<T>,
        stop: &dyn Fn() -> bool,
    ) -> Option<Answers<T>> {
        match catch_unwind(AssertUnwindSafe(|| self.advance_together(&answer, stop))) {
            Ok(is_done) => is_done?,
            Err(_) => self.finish_one_by_one(&answer),
        }
        Some(std::mem::take(&mut self.answers))
    }

    fn advance_together(
        &mut self,
        answer: &impl Fn(usize, &WordFactors) -> Option<T>,
        stop: &dyn Fn() -> bool,
    ) -> Option<()> {
        if self.depth == Depth::FirstRound {
            self.refine(answer, stop)?;
            self.keep_what_the_cache_leaves_open(answer);
            self.depth = Depth::Unlimited;
        }
        self.refine(answer, stop)?;
        self.cache.count(0, self.open.len());
        self.cache.remember_words(&self.open);
        Some(())
    }

    /// Gives `None` if it was stopped.
    fn refine(
        &mut self,
        answer: &impl Fn(usize, &WordFactors) -> Option<T>,
        stop: &dyn Fn() -> bool,
    ) -> Option<()> {
        let Self { kernel, depth, open, indices, answers, .. } = self;
        let mut settle = |at: usize, factors: &WordFactors| {
            let slot = &mut answers[indices[at]];
            if slot.is_none() {
                *slot = answer(indices[at], factors).map(|found| (found, Source::Computed));
            }
            slot.is_some()
        };
        let was_stopped = Cell::new(false);
        let stop = || {
            was_stopped.set(was_stopped.get() || stop());
            was_stopped.get()
        };
        with_factorer(*kernel, |factorer| factorer.refine_until(open, *depth, &mut settle, &stop));
        if was_stopped.get() {
            return None;
        }
        // The factorer does not ask about an entry that screening completed.
        open.iter().enumerate().for_each(|(at, factors)| _ = settle(at, factors));
        Some(())
    }

    fn keep_what_the_cache_leaves_open(
        &mut self,
        answer: &impl Fn(usize, &WordFactors) -> Option<T>,
    ) {
        let (mut kept, mut hits) = (0, 0);
        for at in 0..self.open.len() {
            let index = self.indices[at];
            if self.answers[index].is_some() {
                continue;
            }
            let mut factors = self.open[at];
            if self.cache.word(factors.target()).is_some_and(|cached| factors.merge(&cached))
                && let Some(found) = answer(index, &factors)
            {
                self.answers[index] = Some((found, Source::Cache));
                hits += 1;
            } else {
                (self.open[kept], self.indices[kept]) = (factors, index);
                kept += 1;
            }
        }
        self.open.truncate(kept);
        self.indices.truncate(kept);
        self.cache.count(hits, 0);
    }

    /// Only the target that panics is to fail.
    fn finish_one_by_one(&mut self, answer: &impl Fn(usize, &WordFactors) -> Option<T>) {
        for (factors, &index) in self.open.iter_mut().zip(&self.indices) {
            let alone = AssertUnwindSafe(|| {
                let settled = |_, factors: &WordFactors| answer(index, factors).is_some();
                let entry = slice::from_mut(factors);
                with_factorer(self.kernel, |it| it.refine(entry, Depth::Unlimited, settled));
                answer(index, factors)
            });
            if self.answers[index].is_none() {
                let found = catch_unwind(alone).ok().flatten();
                self.answers[index] = found.map(|found| (found, Source::Computed));
            }
        }
    }
}

/// Lends this thread's queues and scratch space. A panic drops them, half used as they are.
pub fn with_factorer<T>(kernel: Kernel, work: impl FnOnce(&mut WordFactorer) -> T) -> T {
    thread_local!(static SPARE: Cell<Option<(Kernel, Box<WordFactorer>)>> = const { Cell::new(None) });
    let mut factorer = match SPARE.take() {
        Some((its_kernel, factorer)) if its_kernel == kernel => factorer,
        _ => Box::new(WordFactorer::new(kernel)),
    };
    let result = work(&mut factorer);
    SPARE.set(Some((kernel, factorer)));
    result
}
