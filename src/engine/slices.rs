//! Spreads a long list of cheap items over the workers.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::try_join_all;
use parking_lot::Mutex;

use super::budget::Budget;
use super::error::Error;
use super::scheduler::{Call, Worker, Workload};

/// A smaller slice leaves too many vector lanes empty.
const MIN_SLICE: usize = 256;
/// Up to this many items count as light work.
const FEW: usize = 32;

/// How to cut a list up.
#[derive(Clone, Copy)]
pub struct Slices {
    pub items: usize,
    pub max_len: usize,
    /// No slice begins once the call's deadline is near.
    pub minds_deadline: bool,
}

struct Progress {
    next_item: usize,
    budget: Budget,
}

impl Slices {
    /// Returns the result of each slice, in order. The last are missing if the budget ran out.
    ///
    /// `begin` gives the work on one range of items. That is called until it has a result, and
    /// returns early once its argument turns true.
    pub async fn run<T, W>(
        self,
        call: &Call,
        budget: &mut Budget,
        begin: impl Fn(Range<usize>) -> W + Send + Sync + 'static,
    ) -> Result<Vec<T>, Error>
    where
        T: Send + 'static,
        W: FnMut(&dyn Fn() -> bool) -> Option<T> + Send + 'static,
    {
        // Equal slices, as many for each worker, so that all finish together.
        let rounds = self.items.div_ceil(call.workers() * self.max_len).max(1);
        let len = self.items.div_ceil(call.workers() * rounds).max(MIN_SLICE);
        let workload = if self.items <= FEW { Workload::Light } else { Workload::Bulk };
        let shared = Arc::new((begin, Mutex::new(Progress { next_item: 0, budget: *budget })));

        // Each job takes slices until none is left, which saves waking this task for each.
        let start_job = |_| {
            let shared = Arc::clone(&shared);
            let (mut current, mut results, mut charged) = (None, Vec::new(), Duration::ZERO);
            call.run_in_steps(workload, move |worker: &Worker| {
                let (begin, progress) = &*shared;
                while !worker.should_yield() {
                    if current.is_none() {
                        let used = worker.time_used();
                        let next = progress.lock().take(self, len, used - charged);
                        let Some(range) = next else { return Some(std::mem::take(&mut results)) };
                        (current, charged) = (Some((range.start, begin(range))), used);
                    }
                    let (start, work) = current.as_mut()?;
                    results.push((*start, work(&|| worker.should_yield())?));
                    current = None;
                }
                None
            })
        };
        let jobs = (0..self.items.div_ceil(len).min(call.workers())).map(start_job);
        let mut results: Vec<_> = try_join_all(jobs).await?.into_iter().flatten().collect();
        *budget = shared.1.lock().budget;
        results.sort_unstable_by_key(|&(start, _)| start);
        Ok(results.into_iter().map(|(_, result)| result).collect())
    }
}

impl Progress {
    /// Charges the time of a job's last slice, and gives it the next.
    fn take(&mut self, slices: Slices, len: usize, spent: Duration) -> Option<Range<usize>> {
        self.budget.spend(spent);
        let is_late = slices.minds_deadline && self.budget.time_to_answer().is_zero();
        if self.next_item == slices.items || self.budget.is_spent() || is_late {
            return None;
        }
        let start = self.next_item;
        self.next_item = slices.items.min(start + len);
        Some(start..self.next_item)
    }
}
