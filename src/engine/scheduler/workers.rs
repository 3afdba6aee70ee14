//! Runs jobs on threads, no more than `--workers` of them at a time.
//!
//! A worker is the right to run, and passes from thread to thread. A job keeps it for a turn, and
//! then gives way in one of two ways. It returns, and is called again later; or it waits inside
//! [`Worker::pause_if_due`] and keeps its thread, which only the jobs with a queue slot do.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use parking_lot::{Mutex, MutexGuard};
use strum::EnumCount;

use super::fair::FairQueue;
use super::share::CallShare;
use super::stopwatch::Stopwatch;

/// Long enough that changing jobs costs little, and short enough that nobody notices the wait.
const TURN: Duration = Duration::from_millis(4);
/// How long a thread waits for another job before it ends.
const IDLE_TIME: Duration = Duration::from_secs(5);

/// The kinds of job, which the metrics show as `lane`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumCount, strum::EnumIter, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Workload {
    /// A few 64-bit targets, or the screening of a big one.
    Light,
    /// Slices of many targets; reading and writing large messages.
    Bulk,
    /// The first milliseconds of a big split or a search.
    Short,
    /// The rest of those.
    Hard,
}

/// Does some of a job, and returns whether it is finished.
pub type Step = Box<dyn FnMut(&Worker) -> bool + Send>;

/// What the scheduler and a job's owner both know of it.
pub struct Ticket {
    workload: Workload,
    /// Whose share it runs in. It changes only under the scheduler's lock.
    call: Mutex<Arc<CallShare>>,
    /// Runs while it, or another job on the same target, has a worker.
    stopwatch: Option<Arc<Stopwatch>>,
    made: Instant,
    served_nanos: AtomicU64,
    is_abandoned: AtomicBool,
}

impl Ticket {
    pub fn new(
        workload: Workload,
        call: Arc<CallShare>,
        stopwatch: Option<Arc<Stopwatch>>,
    ) -> Self {
        Self {
            workload,
            call: Mutex::new(call),
            stopwatch,
            made: Instant::now(),
            served_nanos: AtomicU64::new(0),
            is_abandoned: AtomicBool::new(false),
        }
    }

    /// Within a call, hard jobs take turns. The others go first, and finish before more begin.
    fn rank(&self) -> (u64, Instant) {
        let is_hard = self.workload == Workload::Hard;
        (if is_hard { self.served_nanos.load(Relaxed) } else { 0 }, self.made)
    }
}

struct Waiting {
    ticket: Arc<Ticket>,
    action: Action,
}

enum Action {
    Run(Step),
    /// Wakes a paused job. Dropping it does too, but gives it no worker.
    Resume(SyncSender<()>),
}

type Assignment = (Arc<Ticket>, Step);

pub struct Workers {
    state: Mutex<State>,
    meters: [Meter; Workload::COUNT],
}

struct State {
    free: usize,
    waiting: FairQueue<Waiting>,
    /// The last has the warmest caches.
    idle_threads: Vec<(ThreadId, SyncSender<Assignment>)>,
}

#[derive(Default)]
struct Meter {
    running: AtomicU64,
    busy_nanos: AtomicU64,
}

impl State {
    fn enqueue(&mut self, ticket: Arc<Ticket>, action: Action) {
        let call = Arc::clone(&ticket.call.lock());
        self.waiting.push(&call, Waiting { ticket, action });
    }

    fn dequeue(&mut self, ticket: &Arc<Ticket>) -> Option<Waiting> {
        let find = |jobs: &[Waiting]| jobs.iter().position(|job| Arc::ptr_eq(&job.ticket, ticket));
        self.waiting.remove(&ticket.call.lock(), find)
    }
}

impl Workers {
    pub fn new(count: usize) -> Self {
        let state = State { free: count, waiting: FairQueue::new(count), idle_threads: Vec::new() };
        Self { state: Mutex::new(state), meters: Default::default() }
    }

    /// A `step` that panics, or for which no thread can be started, is dropped unfinished.
    pub fn submit(self: &Arc<Self>, ticket: Arc<Ticket>, step: Step) {
        let mut state = self.state.lock();
        state.enqueue(ticket, Action::Run(step));
        if state.free > 0 {
            state.free -= 1;
            self.pass_worker(state);
        }
    }

    /// Tells a job to stop. One that is waiting leaves the queue at once.
    pub fn abandon(&self, ticket: &Arc<Ticket>) {
        ticket.is_abandoned.store(true, Relaxed);
        // Bound, so that what the job owns is dropped after the lock is.
        let _waiting = self.state.lock().dequeue(ticket);
    }

    /// Moves a job to another call's share.
    pub fn reassign(&self, ticket: &Arc<Ticket>, call: &Arc<CallShare>) {
        let mut state = self.state.lock();
        let waiting = state.dequeue(ticket);
        *ticket.call.lock() = Arc::clone(call);
        if let Some(Waiting { ticket, action }) = waiting {
            state.enqueue(ticket, action);
        }
    }

    /// How many jobs of this kind have a worker, and the time that they have all had.
    pub fn load(&self, workload: Workload) -> (u64, Duration) {
        let meter = &self.meters[workload as usize];
        (meter.running.load(Relaxed), Duration::from_nanos(meter.busy_nanos.load(Relaxed)))
    }

    /// Gives a worker to the next job, or frees it.
    fn pass_worker<'a>(self: &'a Arc<Self>, mut state: MutexGuard<'a, State>) {
        while let Some(Waiting { ticket, action }) = state.waiting.pop(|job| job.ticket.rank()) {
            let idle_thread = match action {
                Action::Run(_) => state.idle_threads.pop(),
                Action::Resume(_) => None,
            };
            drop(state);
            let is_passed = match (action, idle_thread) {
                (Action::Resume(paused), _) => paused.send(()).is_ok(),
                (Action::Run(step), Some((_, idle))) => idle.send((ticket, step)).is_ok(),
                (Action::Run(step), None) => self.start_thread((ticket, step)),
            };
            if is_passed {
                return;
            }
            state = self.state.lock();
        }
        state.free += 1;
    }

    fn start_thread(self: &Arc<Self>, first: Assignment) -> bool {
        let workers = Arc::clone(self);
        let thread = thread::Builder::new().name("worker".into());
        let started = thread.spawn(move || workers.run_thread(first));
        started.inspect_err(|error| tracing::error!(%error, "cannot start a thread")).is_ok()
    }

    fn run_thread(self: Arc<Self>, first: Assignment) {
        let (sender, assignments) = mpsc::sync_channel(1);
        let this_thread = thread::current().id();
        let mut next = Some(first);
        while let Some((ticket, mut step)) = next {
            let worker = Worker { workers: &self, ticket: &ticket, turn_began: Mutex::new(None) };
            worker.begin_turn();
            let is_over = worker.is_abandoned()
                || catch_unwind(AssertUnwindSafe(|| step(&worker))).unwrap_or(true);
            let unfinished = (!is_over).then_some(step);

            let mut state = self.state.lock();
            state.idle_threads.push((this_thread, sender.clone()));
            let had_worker = worker.end_turn(&mut state);
            if let Some(step) = unfinished {
                state.enqueue(Arc::clone(&ticket), Action::Run(step));
            }
            if had_worker {
                self.pass_worker(state)
            } else {
                drop(state)
            }
            drop(ticket);

            next = assignments.recv_timeout(IDLE_TIME).ok().or_else(|| {
                let mut state = self.state.lock();
                let listed = state.idle_threads.iter().position(|(id, _)| *id == this_thread);
                let is_chosen = listed.map(|index| state.idle_threads.remove(index)).is_none();
                drop(state);
                if is_chosen { assignments.recv().ok() } else { None }
            });
        }
    }
}

/// A running job's view of the scheduler.
pub struct Worker<'a> {
    workers: &'a Arc<Workers>,
    ticket: &'a Arc<Ticket>,
    /// `None` while the job has no worker.
    turn_began: Mutex<Option<Instant>>,
}

impl Worker<'_> {
    /// Whether nobody wants the job's result any more.
    pub fn is_abandoned(&self) -> bool {
        self.ticket.is_abandoned.load(Relaxed)
    }

    /// The time that the job has had on a worker.
    pub fn time_used(&self) -> Duration {
        Duration::from_nanos(self.ticket.served_nanos.load(Relaxed)) + self.turn_length()
    }

    /// Whether the job should return now, to be called again later.
    pub fn should_yield(&self) -> bool {
        if self.turn_length() >= TURN {
            let mut state = self.workers.state.lock();
            if state.waiting.has_others(&self.ticket.call.lock()) {
                return true;
            }
            self.end_turn(&mut state);
            self.begin_turn();
        }
        self.is_abandoned()
    }

    /// Waits here while others have their turn. Returns whether the job should stop for good.
    pub fn pause_if_due(&self) -> bool {
        if self.turn_length() >= TURN {
            let mut state = self.workers.state.lock();
            // Under the lock, so that `abandon` either comes first or finds the job waiting.
            if self.is_abandoned() {
                return true;
            }
            let (resume, resumed) = mpsc::sync_channel(1);
            self.end_turn(&mut state);
            state.enqueue(Arc::clone(self.ticket), Action::Resume(resume));
            self.workers.pass_worker(state);
            if resumed.recv().is_ok() {
                self.begin_turn();
            }
        }
        self.is_abandoned()
    }

    fn turn_length(&self) -> Duration {
        self.turn_began.lock().map_or(Duration::ZERO, |began| began.elapsed())
    }

    fn meter(&self) -> &Meter {
        &self.workers.meters[self.ticket.workload as usize]
    }

    fn begin_turn(&self) {
        *self.turn_began.lock() = Some(Instant::now());
        // Jobs on one target count as one.
        if self.ticket.stopwatch.as_deref().is_none_or(Stopwatch::start) {
            self.meter().running.fetch_add(1, Relaxed);
        }
    }

    /// Returns whether the job had a worker.
    fn end_turn(&self, state: &mut State) -> bool {
        let Some(began) = self.turn_began.lock().take() else { return false };
        let (time, call) = (began.elapsed(), self.ticket.call.lock());
        state.waiting.charge(&call, time);
        let Meter { running, busy_nanos } = self.meter();
        for total in [&self.ticket.served_nanos, &call.caller.usage.cpu_nanos, busy_nanos] {
            total.fetch_add(time.as_nanos() as u64, Relaxed);
        }
        if self.ticket.stopwatch.as_deref().is_none_or(Stopwatch::stop) {
            running.fetch_sub(1, Relaxed);
        }
        true
    }
}
