//! The one place that knows threads, callers, shares and the queue.
//!
//! Four things are shared, each in a file of its own: the `workers`, in `fair` order; the `queue`
//! of hard jobs; their working `memory`; and what is `buffered` for clients. A [`Call`] is the
//! handle to all four.

mod buffered;
mod call;
mod fair;
mod job;
mod memory;
mod queue;
mod share;
mod stopwatch;
#[cfg(test)]
mod tests;
mod workers;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::Mutex;
use strum::IntoEnumIterator;

pub use buffered::Held;
pub use call::{Call, Caller};
pub use job::Job;
pub use memory::Reservation;
pub use queue::QueueSlot;
pub use stopwatch::Stopwatch;
pub use workers::{Worker, Workload};

use super::config::Config;
use buffered::Buffered;
use call::Resources;
use memory::WorkingMemory;
use queue::Queue;
use share::{CallerShare, Usage};
use workers::Workers;

pub struct Scheduler {
    resources: Arc<Resources>,
    /// Names come from the token file, so there are few.
    usage_by_name: Mutex<BTreeMap<Option<String>, Arc<Usage>>>,
}

pub struct WorkloadStats {
    pub name: &'static str,
    pub running: u64,
    pub busy: Duration,
}

pub struct CallerStats {
    /// `None` stands for all the callers without one.
    pub name: Option<String>,
    pub cpu: Duration,
    pub queued: usize,
    pub buffered: usize,
}

impl Scheduler {
    pub fn new(config: &Config) -> Self {
        let worker_count = config.workers.get();
        let resources = Resources {
            worker_count,
            workers: Arc::new(Workers::new(worker_count)),
            queue: Arc::new(Queue::new(worker_count, config.max_queued)),
            memory: WorkingMemory::new(config.max_working_memory),
            buffered: Arc::new(Buffered::new(config.max_buffered)),
        };
        let usage_by_name = Mutex::new([(None, Arc::default())].into());
        Self { resources: Arc::new(resources), usage_by_name }
    }

    pub fn caller(&self, name: Option<&str>) -> Caller {
        let usage =
            Arc::clone(self.usage_by_name.lock().entry(name.map(str::to_owned)).or_default());
        let share = Arc::new(CallerShare { usage, ..CallerShare::default() });
        Caller { resources: Arc::clone(&self.resources), share }
    }

    /// The hard jobs that have no worker at this moment.
    pub fn queue_depth(&self) -> usize {
        let (running, _) = self.resources.workers.load(Workload::Hard);
        self.resources.queue.slots_taken().saturating_sub(running as usize)
    }

    pub fn working_memory(&self) -> usize {
        self.resources.memory.reserved()
    }

    pub fn workloads(&self) -> Vec<WorkloadStats> {
        let stats = |workload: Workload| {
            let (running, busy) = self.resources.workers.load(workload);
            WorkloadStats { name: workload.into(), running, busy }
        };
        Workload::iter().map(stats).collect()
    }

    pub fn callers(&self) -> Vec<CallerStats> {
        let stats = |(name, usage): (&Option<String>, &Arc<Usage>)| CallerStats {
            name: name.clone(),
            cpu: Duration::from_nanos(usage.cpu_nanos.load(Relaxed)),
            queued: usage.queue_slots.load(Relaxed),
            buffered: usage.buffered.load(Relaxed),
        };
        self.usage_by_name.lock().iter().map(stats).collect()
    }
}
