//! The threads that split one hard target. Each takes small units of work from the same `Splitter`.

use std::future::poll_fn;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::task::Poll;

use futures_util::FutureExt;

use super::computation::Computation;
use crate::engine::error::Error;
use crate::engine::query::Source;
use crate::engine::scheduler::{Call, Job, QueueSlot, Worker};
use crate::factor::{Splitter, Step};

pub struct Threads {
    shared: Arc<Shared>,
    jobs: Vec<Job<Step>>,
}

struct Shared {
    computation: Arc<Computation>,
    splitter: Arc<Splitter>,
    /// How many threads should end once they finish their unit.
    surplus: AtomicUsize,
}

impl Threads {
    pub fn new(computation: &Arc<Computation>, splitter: Arc<Splitter>) -> Self {
        let (computation, surplus) = (Arc::clone(computation), AtomicUsize::new(0));
        Self { shared: Arc::new(Shared { computation, splitter, surplus }), jobs: Vec::new() }
    }

    pub fn splitter(&self) -> &Arc<Splitter> {
        &self.shared.splitter
    }

    /// Puts the work in `call`'s share, with as many threads as that share can use.
    pub fn fit(&mut self, call: &Call, slot: &QueueSlot) {
        call.take_over(slot, &self.jobs);
        let (wanted, computation) = (call.fair_threads(), &self.shared.computation);
        *computation.work.lock() = Some((Arc::clone(self.splitter()), wanted));
        self.shared.surplus.store(self.jobs.len().saturating_sub(wanted), SeqCst);
        while self.jobs.len() < wanted {
            let shared = Arc::clone(&self.shared);
            self.jobs.push(call.run_thread(&computation.stopwatch, move |it| shared.work(it)));
        }
    }

    /// Waits until a thread ends, and gives its last step.
    pub async fn one_ended(&mut self) -> Result<Step, Error> {
        poll_fn(|cx| {
            for index in 0..self.jobs.len() {
                if let ended @ Poll::Ready(_) = self.jobs[index].poll_unpin(cx) {
                    drop(self.jobs.swap_remove(index));
                    return ended;
                }
            }
            Poll::Pending
        })
        .await
    }

    /// Waits until each has handed back the unit that it had begun.
    pub async fn stop(&mut self) {
        self.jobs.iter().for_each(Job::stop);
        while !self.jobs.is_empty() {
            // One that never began has no result.
            let _ = self.one_ended().await;
        }
    }
}

impl Shared {
    fn work(&self, worker: &Worker) -> Step {
        let Self { computation, splitter, surplus } = self;
        loop {
            let splits = computation.splits.load(SeqCst);
            let mut known = Arc::unwrap_or_clone(computation.known());
            let stop = || worker.pause_if_due() || computation.splits.load(SeqCst) != splits;
            let step = splitter.step(&mut known, &stop);
            computation.learn(&known, Source::Computed);
            let is_surplus =
                || surplus.fetch_update(SeqCst, SeqCst, |it| it.checked_sub(1)).is_ok();
            if matches!(step, Step::Complete | Step::Busy) || worker.pause_if_due() || is_surplus()
            {
                return step;
            }
        }
    }
}
