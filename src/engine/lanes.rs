//! Where work runs. Each kind has threads of its own, so none waits behind a slower kind.

use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::JoinError;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::{Config, Error, LaneStats, Reason, WhenFull};

pub struct Lanes {
    /// A millisecond or so: a few 64-bit targets, or the screening of a big one.
    pub light: Lane,
    /// Tens of milliseconds: slices of many 64-bit targets.
    pub bulk: Lane,
    /// Up to a big primality test, and the first stint of work that may turn out to be hard.
    pub short: Lane,
    /// No useful bound: big splits and large searches.
    hard: Lane,
    /// The places in which jobs wait for the hard lane.
    queue: Arc<Semaphore>,
    max_queued: usize,
}

impl Lanes {
    pub fn new(config: &Config) -> Self {
        let lane = || Lane::new(config.workers.get());
        Self {
            light: lane(),
            bulk: lane(),
            short: lane(),
            hard: lane(),
            queue: Arc::new(Semaphore::new(config.max_queued)),
            max_queued: config.max_queued,
        }
    }

    pub async fn queue_up(&self, when_full: WhenFull) -> Result<Place, Error> {
        match when_full {
            WhenFull::Wait => Ok(self.wait_for_place().await),
            WhenFull::Fail => self.free_place().ok_or_else(|| self.queue_full()),
        }
    }

    pub fn free_place(&self) -> Option<Place> {
        Arc::clone(&self.queue).try_acquire_owned().ok().map(Place)
    }

    pub async fn wait_for_place(&self) -> Place {
        Place(acquire(&self.queue).await)
    }

    /// Keeps `place` until a thread of the hard lane is free.
    pub async fn hard_turn(&self, place: Place) -> Turn {
        let turn = self.hard.turn().await;
        drop(place.0);
        turn
    }

    pub fn queue_full(&self) -> Error {
        Reason::QueueFull.because(format_args!(
            "the queue for hard work is full at {} (--max-queued); retry later",
            self.max_queued
        ))
    }

    pub fn queue_depth(&self) -> usize {
        self.max_queued - self.queue.available_permits()
    }

    pub fn stats(&self) -> [LaneStats; 4] {
        [
            self.light.stats("light"),
            self.bulk.stats("bulk"),
            self.short.stats("short"),
            self.hard.stats("hard"),
        ]
    }
}

/// A place in the queue for the hard lane.
pub struct Place(OwnedSemaphorePermit);

/// Runs a fixed number of jobs at a time on tokio's blocking threads, first come first served.
#[derive(Clone)]
pub struct Lane {
    threads: Arc<Semaphore>,
    meter: Arc<Meter>,
}

#[derive(Default)]
struct Meter {
    running: AtomicU64,
    busy_nanos: AtomicU64,
}

impl Lane {
    fn new(threads: usize) -> Self {
        Self { threads: Arc::new(Semaphore::new(threads)), meter: Arc::default() }
    }

    /// The caller must go on polling this. A free thread is kept for the first in line, even if
    /// nobody is polling it any more.
    pub async fn turn(&self) -> Turn {
        self.begin(acquire(&self.threads).await)
    }

    /// Runs a job that is too brief to be worth stopping. The caller may pause, as a stream does
    /// when its client stops reading, so any wait is left to a task.
    pub async fn run<T: Send + 'static>(&self, job: impl FnOnce() -> T + Send + 'static) -> T {
        if let Ok(permit) = Arc::clone(&self.threads).try_acquire_owned() {
            return self.begin(permit).run(|_| job()).await;
        }
        let lane = self.clone();
        let task = tokio::spawn(async move { lane.turn().await.run(|_| job()).await });
        joined(AbortOnDropHandle::new(task).await).await
    }

    fn begin(&self, permit: OwnedSemaphorePermit) -> Turn {
        self.meter.running.fetch_add(1, Relaxed);
        Turn { _permit: permit, meter: Arc::clone(&self.meter), start: Instant::now() }
    }

    fn stats(&self, name: &'static str) -> LaneStats {
        let busy = Duration::from_nanos(self.meter.busy_nanos.load(Relaxed));
        LaneStats { name, running: self.meter.running.load(Relaxed), busy }
    }
}

/// The right to run one job.
pub struct Turn {
    _permit: OwnedSemaphorePermit,
    meter: Arc<Meter>,
    start: Instant,
}

impl Turn {
    /// The job's token is cancelled if this future is dropped. Its panic resumes in the caller.
    pub async fn run<T: Send + 'static>(
        self,
        job: impl FnOnce(&CancellationToken) -> T + Send + 'static,
    ) -> T {
        let abandoned = CancellationToken::new();
        let _on_drop = abandoned.clone().drop_guard();
        let thread = tokio::task::spawn_blocking(move || {
            // The turn ends when the job does, even if nobody waits for it any more.
            let _turn = self;
            job(&abandoned)
        });
        joined(thread.await).await
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.meter.running.fetch_sub(1, Relaxed);
        self.meter.busy_nanos.fetch_add(self.start.elapsed().as_nanos() as u64, Relaxed);
    }
}

async fn acquire(semaphore: &Arc<Semaphore>) -> OwnedSemaphorePermit {
    Arc::clone(semaphore).acquire_owned().await.expect("nothing closes a lane")
}

async fn joined<T>(result: Result<T, JoinError>) -> T {
    match result.map_err(JoinError::try_into_panic) {
        Ok(value) => value,
        Err(Ok(panic)) => resume_unwind(panic),
        // The runtime is shutting down, and is about to drop this future.
        Err(Err(_)) => std::future::pending().await,
    }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;

    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_caller_that_pauses_in_line_holds_up_nobody() {
        let lane = Lane::new(1);
        let busy = lane.turn().await;
        let mut paused = pin!(lane.run(|| 1));
        assert_eq!(paused.as_mut().now_or_never(), None);
        drop(busy);

        let next = tokio::time::timeout(Duration::from_secs(60), lane.run(|| 2));
        assert_eq!(next.await, Ok(2));
        assert_eq!(paused.await, 1);
    }
}
