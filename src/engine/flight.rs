//! One computation for each hard target, shared by all who ask for it.
//!
//! It belongs to none of its callers, publishes each split, and stops when the last has left.
//! moka's `get_with` cannot serve: it starts over whenever the first caller is cancelled.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed, Ordering::SeqCst};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use futures_util::FutureExt;
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio_util::task::TaskTracker;

use super::lanes::Turn;
use super::{Engine, Source};
use crate::cache::Record;
use crate::factor::{Factorization, Number, Step, Stint};

/// What a flight tells its callers.
#[derive(Clone)]
pub struct News {
    pub known: Arc<Factorization>,
    /// Of the latest split.
    pub source: Source,
    pub phase: Phase,
    computed_before: Duration,
}

#[derive(Clone, Copy)]
pub enum Phase {
    /// For the store or for a thread.
    Waiting,
    /// The queue is full. The flight waits for a place on behalf of the callers who will.
    NoPlace,
    Computing {
        since: Instant,
    },
    Failed,
}

impl News {
    pub fn time_computed(&self) -> Duration {
        match self.phase {
            Phase::Computing { since } => self.computed_before + since.elapsed(),
            _ => self.computed_before,
        }
    }
}

#[derive(Default)]
pub struct Flights {
    by_target: Mutex<HashMap<Number, Arc<Flight>>>,
    /// Closed once the engine is.
    tasks: TaskTracker,
}

impl Flights {
    pub fn has(&self, target: &Number) -> bool {
        self.by_target.lock().contains_key(target)
    }

    /// Passes `known` on to its target's flight, if there is one.
    pub fn teach(&self, known: &Factorization) {
        let flight = self.by_target.lock().get(known.target()).cloned();
        if let Some(flight) = flight {
            flight.teach(known);
        }
    }

    pub async fn land_all(&self) {
        self.tasks.close();
        self.tasks.wait().await;
    }

    /// Callers join under the same lock, so none can join a flight that has decided to stop.
    fn land_if(&self, flight: &Flight, is_done: impl FnOnce() -> bool) -> bool {
        let mut by_target = self.by_target.lock();
        is_done() && by_target.remove(flight.known().target()).is_some()
    }
}

impl Engine {
    /// Returns the flight's news, which include `known`, and whether this caller started it.
    pub(super) fn join_flight(
        self: &Arc<Self>,
        known: &Arc<Factorization>,
    ) -> (watch::Receiver<News>, bool) {
        let mut by_target = self.flights.by_target.lock();
        if let Some(flight) = by_target.get(known.target()).cloned() {
            let feed = flight.news.subscribe();
            drop(by_target);
            flight.teach(known);
            return (feed, false);
        }
        let (news, feed) = watch::channel(News {
            known: Arc::clone(known),
            source: Source::Computed,
            phase: Phase::Waiting,
            computed_before: Duration::ZERO,
        });
        let flight =
            Arc::new(Flight { engine: Arc::clone(self), news, outdated: AtomicBool::new(false) });
        by_target.insert(known.target().clone(), Arc::clone(&flight));
        self.flights.tasks.spawn(flight.fly());
        (feed, true)
    }
}

struct Flight {
    engine: Arc<Engine>,
    /// Its receivers are the callers.
    news: watch::Sender<News>,
    /// A caller brought a split, so the composite being worked on may be gone.
    outdated: AtomicBool,
}

impl Flight {
    async fn fly(self: Arc<Self>) {
        if AssertUnwindSafe(self.work()).catch_unwind().await.is_err() {
            self.engine.flights.land_if(&self, || true);
            self.enter(Phase::Failed);
        }
    }

    async fn work(self: &Arc<Self>) {
        let Engine { cache, store, lanes, flights, .. } = &*self.engine;
        // An earlier flight may have landed since the first caller read the cache.
        if let Some(cached) = cache.big(self.known().target()) {
            self.teach(&cached);
        }
        if let Some(store) = store
            && let Some(record) = store.load(self.known().target()).await
        {
            self.compute(lanes.short.turn().await, move |flight| flight.verify(&record)).await;
        }
        while !flights.land_if(self, || self.is_done()) {
            tokio::select! {
                turn = self.hard_turn() => self.compute(turn, Self::split).await,
                () = self.news.closed() => {}
            }
        }
    }

    async fn hard_turn(&self) -> Turn {
        let lanes = &self.engine.lanes;
        let place = match lanes.free_place() {
            Some(place) => place,
            None => {
                self.enter(Phase::NoPlace);
                lanes.wait_for_place().await
            }
        };
        self.enter(Phase::Waiting);
        lanes.hard_turn(place).await
    }

    async fn compute(self: &Arc<Self>, turn: Turn, job: impl FnOnce(&Self) + Send + 'static) {
        let flight = Arc::clone(self);
        self.enter(Phase::Computing { since: Instant::now() });
        turn.run(move |_| job(&flight)).await;
        self.enter(Phase::Waiting);
    }

    /// A record is only a hint: its divisors go through gcds, and primality is decided afresh.
    fn verify(&self, record: &Record) {
        let mut known = Arc::unwrap_or_clone(self.known());
        let is_hit = record.teach(&mut known);
        self.engine.store_hits.fetch_add(is_hit.into(), Relaxed);
        while !self.is_unwanted() && known.test_one() {}
        self.publish(&known, is_hit.then_some(Source::Store));
    }

    fn split(&self) {
        let stop = || self.is_unwanted() || self.outdated.load(SeqCst);
        let mut stored = self.known();
        while !self.is_done() {
            self.outdated.store(false, SeqCst);
            let mut known = Arc::unwrap_or_clone(self.known());
            let step = known.advance(self.engine.config.kernel, Stint::Long, &stop);
            // In this order, so that whatever a caller has seen survives a crash.
            self.save(&known, &mut stored);
            self.publish(&known, (step == Step::Learned).then_some(Source::Computed));
        }
        // Callers may have brought splits of their own.
        self.save(&self.known(), &mut stored);
    }

    fn save(&self, known: &Factorization, stored: &mut Arc<Factorization>) {
        let Some(store) = &self.engine.store else { return };
        if known.effort() != stored.effort() || !same_bases(known, stored) {
            Handle::current().block_on(store.save(known));
            *stored = Arc::new(known.clone());
        }
    }

    fn publish(&self, known: &Factorization, source: Option<Source>) {
        self.engine.cache.remember_big(known);
        self.news.send_modify(|news| {
            Arc::make_mut(&mut news.known).merge(known);
            news.source = source.unwrap_or(news.source);
        });
    }

    fn teach(&self, known: &Factorization) {
        self.news.send_if_modified(|news| {
            let mut merged = Factorization::clone(&news.known);
            if !merged.merge(known) {
                return false;
            }
            self.outdated.fetch_or(!same_bases(&merged, &news.known), SeqCst);
            news.known = Arc::new(merged);
            true
        });
    }

    fn enter(&self, phase: Phase) {
        self.news.send_modify(|news| {
            news.computed_before = news.time_computed();
            news.phase = phase;
        });
    }

    fn known(&self) -> Arc<Factorization> {
        Arc::clone(&self.news.borrow().known)
    }

    fn is_unwanted(&self) -> bool {
        self.news.is_closed() || self.engine.flights.tasks.is_closed()
    }

    fn is_done(&self) -> bool {
        self.is_unwanted() || self.known().is_complete()
    }
}

fn same_bases(a: &Factorization, b: &Factorization) -> bool {
    a.parts().iter().map(|part| &part.base).eq(b.parts().iter().map(|part| &part.base))
}
