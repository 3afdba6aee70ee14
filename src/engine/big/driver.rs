//! The task that runs a shared computation: it reads the store, waits for what the work needs, keeps
//! threads on it, and stores and reports what they find.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::{Instant, interval_at, sleep};

use super::computation::{Computation, Knowledge, Phase, Report, same_bases};
use super::threads::Threads;
use crate::cache::{Claim, Lease};
use crate::engine::budget::SHORT_ATTEMPT;
use crate::engine::error::Error;
use crate::engine::query::Source;
use crate::engine::scheduler::{Call, QueueSlot, Reservation, Stopwatch, Workload};
use crate::factor::{Factorization, Splitter, Step};

/// How often the number of threads is fitted to the share of the workers.
const FIT_EVERY: Duration = Duration::from_millis(50);
/// How often a lease that another replica holds is asked for.
const CLAIM_EVERY: Duration = Duration::from_millis(200);
/// How often the store is read again, for what a replica without a lease may have put there.
const READ_EVERY: Duration = Duration::from_secs(2);

pub fn start(
    knowledge: &Arc<Knowledge>,
    computation: &Arc<Computation>,
    reporter: watch::Sender<Report>,
) {
    let driver = Driver {
        knowledge: Arc::clone(knowledge),
        computation: Arc::clone(computation),
        reporter,
        stored: Mutex::new(computation.known()),
    };
    knowledge.drivers.spawn(driver.run());
}

struct Driver {
    knowledge: Arc<Knowledge>,
    computation: Arc<Computation>,
    reporter: watch::Sender<Report>,
    /// What need not be saved.
    stored: Mutex<Arc<Factorization>>,
}

/// What the work holds. It is given up only after the work has stopped and been stored.
#[derive(Default)]
struct Holdings {
    threads: Option<Threads>,
    memory: Option<Reservation>,
    lease: Option<Lease>,
    slot: Option<QueueSlot>,
}

impl Driver {
    async fn run(self) {
        // An earlier computation may have ended since the first follower read the cache.
        if let Some(cached) = self.knowledge.cache.big(self.computation.known().target()) {
            self.computation.learn(&cached, Source::Cache);
        }
        if self.knowledge.store.is_some() {
            self.enter(Phase::ReadingStore);
            self.read_store().await;
        }
        loop {
            let mut holdings = Holdings::default();
            let result = tokio::select! {
                biased;
                () = self.report_until_done() => Ok(()),
                result = self.split(&mut holdings) => result,
            };
            self.wind_up(holdings, result.is_ok()).await;
            if result.is_err() {
                self.unregister_if(|| true);
                return self.enter(Phase::Failed);
            }
            if self.unregister_if(|| self.is_done() && self.is_all_reported()) {
                return;
            }
        }
    }

    /// Stores and reports each finding, until nobody wants more.
    async fn report_until_done(&self) {
        let mut found = self.computation.found.subscribe();
        let mut followers = self.computation.followers.subscribe();
        let mut reads = interval_at(Instant::now() + READ_EVERY, READ_EVERY);
        reads.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        let is_shared = self.knowledge.store.as_ref().is_some_and(|store| store.is_shared());
        while !self.is_done() {
            if !self.is_all_reported() {
                self.report().await;
            }
            tokio::select! {
                _ = found.changed() => {}
                _ = followers.changed() => {}
                () = self.knowledge.closing.cancelled() => {}
                _ = reads.tick(), if is_shared => self.read_store().await,
            }
        }
    }

    /// Gets what the work needs, and keeps threads on it until the queue slot is lost.
    async fn split(&self, holdings: &mut Holdings) -> Result<(), Error> {
        let Holdings { threads, memory, lease, slot } = holdings;
        let slot = &*slot.insert(self.queue_slot().await);
        let work = async {
            self.enter(Phase::Waiting);
            *lease = self.lease().await;
            loop {
                *memory = None;
                let (reservation, bytes) = self.memory().await;
                *memory = Some(reservation);
                let threads = threads.get_or_insert_with(|| self.resume_work());
                self.keep_threads_within(bytes, threads, slot).await?;
                threads.stop().await;
            }
        };
        tokio::select! {
            result = work => result,
            () = slot.lost() => Ok(()),
        }
    }

    async fn queue_slot(&self) -> QueueSlot {
        let mut followers = self.computation.followers.subscribe();
        loop {
            let tried_for = followers.borrow_and_update().joined;
            let call = self.payer().await;
            if let Some(slot) = call.try_queue_slot() {
                return slot;
            }
            self.enter(Phase::QueueFull { tried_for });
            tokio::select! {
                slot = call.wait_for_queue_slot() => return slot,
                _ = followers.changed() => {}
            }
        }
    }

    /// A follower who joins meanwhile may have room in its share, and a hint may lessen the need.
    async fn memory(&self) -> (Reservation, usize) {
        let mut followers = self.computation.followers.subscribe();
        let mut found = self.computation.found.subscribe();
        loop {
            let call = self.payer().await;
            let bytes = Splitter::peak_bytes(&self.computation.known(), call.workers());
            tokio::select! {
                reservation = call.reserve(bytes) => return (reservation, bytes),
                _ = followers.changed() => {}
                _ = found.changed() => {}
            }
        }
    }

    /// Waits while another replica has the target. That counts against the followers' budgets.
    async fn lease(&self) -> Option<Lease> {
        let store = self.knowledge.store.as_ref().filter(|store| store.is_shared())?;
        let (known, mut waiting) = (self.computation.known(), None);
        loop {
            let claim = store.claim(known.target()).await;
            self.read_store().await;
            if let Claim::Granted(lease) = claim {
                return Some(lease);
            }
            waiting.get_or_insert_with(|| Timing::start(&self.computation.stopwatch));
            sleep(CLAIM_EVERY).await;
        }
    }

    fn resume_work(&self) -> Threads {
        let paused = self.knowledge.cache.take_work(&self.computation.known());
        let splitter = paused.unwrap_or_else(|| Arc::new(Splitter::new(self.knowledge.kernel)));
        Threads::new(&self.computation, splitter)
    }

    /// Returns once a split has left pieces that may need more than `bytes`.
    async fn keep_threads_within(
        &self,
        bytes: usize,
        threads: &mut Threads,
        slot: &QueueSlot,
    ) -> Result<(), Error> {
        let mut followers = self.computation.followers.subscribe();
        let mut found = self.computation.found.subscribe();
        loop {
            let call = self.payer().await;
            if Splitter::peak_bytes(&self.computation.known(), call.workers()) > bytes {
                return Ok(());
            }
            threads.fit(&call, slot);
            let is_sieving = threads.splitter().sieve_progress().is_some();
            self.enter(if is_sieving { Phase::Sieve } else { Phase::Curves });
            // A thread that found nothing to do is not replaced at once.
            let one_left = async {
                while matches!(threads.one_ended().await?, Step::Busy | Step::Complete) {}
                Ok::<_, Error>(())
            };
            tokio::select! {
                result = one_left => result?,
                _ = followers.changed() => {}
                _ = found.changed() => {}
                () = sleep(FIT_EVERY) => {}
            }
        }
    }

    async fn wind_up(&self, holdings: Holdings, is_sound: bool) {
        let Holdings { threads, memory, lease, slot } = holdings;
        if let Some(mut threads) = threads {
            threads.stop().await;
            let known = self.computation.known();
            if is_sound && !known.is_complete() {
                self.knowledge.cache.keep_work(&known, Arc::clone(threads.splitter()));
            }
        }
        *self.computation.work.lock() = None;
        drop((memory, slot));
        self.report().await;
        if let Some(lease) = lease {
            lease.release().await;
        }
    }

    /// A record is only a hint: its divisors go through gcds, and primality is decided afresh.
    async fn read_store(&self) {
        let (Some(store), before) = (&self.knowledge.store, self.computation.known()) else {
            return;
        };
        let Some(record) = store.load(before.target()).await else { return };
        let Some(call) = self.least_busy_follower() else { return };
        let computation = Arc::clone(&self.computation);
        let check = call.run_as(Workload::Short, move |worker| {
            let mut known = Arc::unwrap_or_clone(computation.known());
            let is_hit = record.teach(&mut known);
            while known.test_next(&|| worker.time_used() > SHORT_ATTEMPT) == Step::Learned {}
            computation.learn(&known, Source::Store);
            is_hit
        });
        self.knowledge.store_hits.fetch_add((check.await == Ok(true)).into(), Relaxed);
    }

    /// Saves first, so that whatever a follower has seen survives a crash.
    async fn report(&self) {
        let (known, source) = self.computation.found.borrow().clone();
        let stored = Arc::clone(&self.stored.lock());
        if let Some(store) = &self.knowledge.store
            && (known.effort() != stored.effort() || !same_bases(&known, &stored))
        {
            store.save(&known).await;
            *self.stored.lock() = Arc::clone(&known);
        }
        self.knowledge.cache.remember_big(&known);
        self.reporter.send_modify(|report| (report.known, report.source) = (known, source));
    }

    fn enter(&self, phase: Phase) {
        self.reporter
            .send_if_modified(|report| std::mem::replace(&mut report.phase, phase) != phase);
    }

    /// The follower in whose share the work runs, so that a greedy caller who asks for the same
    /// target slows nobody down. With no follower this waits, and the task is about to end.
    async fn payer(&self) -> Call {
        let mut followers = self.computation.followers.subscribe();
        loop {
            if let Some(call) = self.least_busy_follower() {
                return call;
            }
            let _ = followers.changed().await;
        }
    }

    fn least_busy_follower(&self) -> Option<Call> {
        let followers = self.computation.followers.borrow();
        followers.calls.values().min_by_key(|call| call.queue_slots()).cloned()
    }

    fn is_done(&self) -> bool {
        let is_unwanted = self.computation.followers.borrow().calls.is_empty();
        is_unwanted
            || self.knowledge.closing.is_cancelled()
            || self.computation.known().is_complete()
    }

    fn is_all_reported(&self) -> bool {
        let known = self.computation.known();
        known.parts() == self.reporter.borrow().known.parts()
    }

    /// Followers join under the same lock.
    fn unregister_if(&self, condition: impl FnOnce() -> bool) -> bool {
        let (known, mut computations) =
            (self.computation.known(), self.knowledge.computations.lock());
        let is_this = |listed: &Arc<Computation>| Arc::ptr_eq(listed, &self.computation);
        let is_listed = computations.get(known.target()).is_some_and(is_this);
        is_listed && condition() && computations.remove(known.target()).is_some()
    }
}

impl Drop for Driver {
    /// The task's runtime may go away, and later queries must not wait for the task then.
    fn drop(&mut self) {
        self.unregister_if(|| true);
    }
}

/// Keeps a stopwatch running for as long as it exists.
struct Timing<'a>(&'a Stopwatch);

impl<'a> Timing<'a> {
    fn start(stopwatch: &'a Stopwatch) -> Self {
        stopwatch.start();
        Self(stopwatch)
    }
}

impl Drop for Timing<'_> {
    fn drop(&mut self) {
        self.0.stop();
    }
}
