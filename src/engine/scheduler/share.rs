//! What each caller, and each of its calls, has used and holds.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use tokio::sync::Notify;

/// What the metrics show for a name, or for all the callers that have none.
#[derive(Default)]
pub struct Usage {
    pub cpu_nanos: AtomicU64,
    pub queue_slots: AtomicUsize,
    pub buffered: AtomicUsize,
}

#[derive(Default)]
pub struct CallerShare {
    pub usage: Arc<Usage>,
    /// Worker time in nanoseconds, on the clock of the fair queue.
    pub served: AtomicU64,
    /// The clock on which its calls' time is counted.
    pub calls_clock: AtomicU64,
    pub queue_slots: AtomicUsize,
    /// How many of its jobs have working memory.
    pub reservations: AtomicUsize,
    pub buffered: AtomicUsize,
}

pub struct CallShare {
    pub caller: Arc<CallerShare>,
    /// Worker time in nanoseconds, on its caller's `calls_clock`.
    pub served: AtomicU64,
    pub buffered: AtomicUsize,
    /// It is among the calls that may be ended to free memory.
    pub is_listed: AtomicBool,
    pub evicted: Signal,
}

impl CallShare {
    pub fn new(caller: Arc<CallerShare>) -> Self {
        Self {
            caller,
            served: AtomicU64::new(0),
            buffered: AtomicUsize::new(0),
            is_listed: AtomicBool::new(false),
            evicted: Signal::default(),
        }
    }
}

/// A map key that no other value has while a reference to this one, strong or weak, exists.
pub fn id<T>(share: &Arc<T>) -> usize {
    Arc::as_ptr(share).addr()
}

/// A flag that is set once, and can be waited for. Unlike a `CancellationToken`, it does not allocate.
#[derive(Default)]
pub struct Signal {
    is_set: AtomicBool,
    waiters: Notify,
}

impl Signal {
    pub fn set(&self) {
        self.is_set.store(true, SeqCst);
        self.waiters.notify_waiters();
    }

    pub fn is_set(&self) -> bool {
        self.is_set.load(SeqCst)
    }

    pub async fn wait(&self) {
        // Made before the check, so that a `set` in between is not missed.
        let notified = self.waiters.notified();
        if !self.is_set() {
            notified.await;
        }
    }
}
