//! A caller and its calls: the handles through which the rest of the program uses the scheduler.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll};
use std::time::Instant;

use super::buffered::{Buffered, Held};
use super::job::Job;
use super::memory::{Reservation, WorkingMemory};
use super::queue::{Queue, QueueSlot};
use super::share::{CallShare, CallerShare};
use super::stopwatch::Stopwatch;
use super::workers::{Ticket, Worker, Workers, Workload};
use crate::engine::error::Error;

/// All that callers share.
pub(super) struct Resources {
    pub worker_count: usize,
    pub workers: Arc<Workers>,
    pub queue: Arc<Queue>,
    pub memory: WorkingMemory,
    pub buffered: Arc<Buffered>,
}

/// One equal share of the workers, the queue and the memory.
#[derive(Clone)]
pub struct Caller {
    pub(super) resources: Arc<Resources>,
    pub(super) share: Arc<CallerShare>,
}

impl Caller {
    /// An equal part of this caller's share.
    pub fn call(&self, deadline: Option<Instant>) -> Call {
        Call {
            resources: Arc::clone(&self.resources),
            share: Arc::new(CallShare::new(Arc::clone(&self.share))),
            deadline,
            waits_for_queue: false,
        }
    }
}

/// One RPC. Its clones are the same call.
#[derive(Clone)]
pub struct Call {
    resources: Arc<Resources>,
    share: Arc<CallShare>,
    deadline: Option<Instant>,
    waits_for_queue: bool,
}

impl Call {
    /// The same call, but one that waits where it would get `QUEUE_FULL`.
    pub fn waiting_for_queue(self) -> Self {
        Self { waits_for_queue: true, ..self }
    }

    /// Runs a job of up to a few milliseconds on a worker.
    pub fn run<T, F>(&self, job: F) -> Job<T>
    where
        T: Send + 'static,
        F: FnOnce() -> T + Send + 'static,
    {
        self.run_as(Workload::Bulk, |_| job())
    }

    /// Runs a loop of any length on a worker, giving way between its items.
    pub fn fold<I, S, F>(&self, mut items: I, state: S, mut step: F) -> Job<S>
    where
        I: Iterator + Send + 'static,
        S: Send + 'static,
        F: FnMut(&mut S, I::Item) + Send + 'static,
    {
        const ITEMS_BETWEEN_CHECKS: usize = 16;
        let mut state = Some(state);
        self.run_in_steps(Workload::Bulk, move |worker| {
            while !worker.should_yield() {
                for _ in 0..ITEMS_BETWEEN_CHECKS {
                    let Some(item) = items.next() else { return state.take() };
                    step(state.as_mut()?, item);
                }
            }
            None
        })
    }

    /// Counts `bytes` against `--max-buffered`.
    pub fn hold(&self, bytes: usize) -> Held {
        self.resources.buffered.hold(&self.share, bytes)
    }

    /// Pending while no more of this call's requests should be read, for lack of memory.
    pub fn poll_room(&self, cx: &Context<'_>) -> Poll<()> {
        self.resources.buffered.poll_room(&self.share, cx)
    }

    /// Completes when the call must end as `TOO_MUCH_BUFFERED`.
    pub async fn evicted(&self) {
        self.share.evicted.wait().await;
    }

    pub fn is_evicted(&self) -> bool {
        self.share.evicted.is_set()
    }
}

/// What only the engine does with a call.
impl Call {
    pub(in crate::engine) fn deadline(&self) -> Option<Instant> {
        self.deadline
    }

    pub(in crate::engine) fn workers(&self) -> usize {
        self.resources.worker_count
    }

    /// Runs `job` once. If it may be long it must call [`Worker::pause_if_due`], and have a slot.
    pub(in crate::engine) fn run_as<T, F>(&self, workload: Workload, job: F) -> Job<T>
    where
        T: Send + 'static,
        F: FnOnce(&Worker) -> T + Send + 'static,
    {
        let mut job = Some(job);
        self.run_in_steps(workload, move |worker| Some(job.take()?(worker)))
    }

    /// Calls `step` until it gives a result. It returns early if [`Worker::should_yield`] says so.
    pub(in crate::engine) fn run_in_steps<T, F>(&self, workload: Workload, step: F) -> Job<T>
    where
        T: Send + 'static,
        F: FnMut(&Worker) -> Option<T> + Send + 'static,
    {
        let ticket = Ticket::new(workload, Arc::clone(&self.share), None);
        Job::start(&self.resources.workers, ticket, step)
    }

    /// Runs one of the threads of a hard job, all of which share `stopwatch`.
    pub(in crate::engine) fn run_thread<T, F>(&self, stopwatch: &Arc<Stopwatch>, job: F) -> Job<T>
    where
        T: Send + 'static,
        F: Fn(&Worker) -> T + Send + 'static,
    {
        let ticket =
            Ticket::new(Workload::Hard, Arc::clone(&self.share), Some(Arc::clone(stopwatch)));
        Job::start(&self.resources.workers, ticket, move |worker| Some(job(worker)))
    }

    /// The threads that one of its hard jobs needs in order to use its share of the workers.
    pub(in crate::engine) fn fair_threads(&self) -> usize {
        self.resources.queue.threads_for(&self.share.caller)
    }

    /// How many queue slots its caller has.
    pub(in crate::engine) fn queue_slots(&self) -> usize {
        self.share.caller.queue_slots.load(Relaxed)
    }

    pub(in crate::engine) fn try_queue_slot(&self) -> Option<QueueSlot> {
        self.resources.queue.try_take(&self.share.caller)
    }

    pub(in crate::engine) async fn wait_for_queue_slot(&self) -> QueueSlot {
        self.resources.queue.take(&self.share.caller).await
    }

    /// What a full queue means to this call: an error, or that it goes on waiting.
    pub(in crate::engine) fn accept_full_queue(&self) -> Result<(), Error> {
        if self.waits_for_queue { Ok(()) } else { Err(self.resources.queue.full()) }
    }

    pub(in crate::engine) async fn reserve(&self, bytes: usize) -> Reservation {
        self.resources.memory.reserve(&self.share.caller, bytes).await
    }

    /// Moves a hard job, its slot and its threads, to this call's share.
    pub(in crate::engine) fn take_over<T>(&self, slot: &QueueSlot, threads: &[Job<T>]) {
        slot.reassign(&self.share.caller);
        threads.iter().for_each(|thread| thread.reassign(&self.share));
    }
}
