//! One computation for each hard target, shared by all who ask for it.
//!
//! It belongs to none of its followers, reports each split, and stops when the last has left.
//! moka's `get_with` cannot serve: it starts over whenever the first caller is cancelled.

use std::collections::BTreeMap;
use std::mem::discriminant;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};
use std::time::Duration;

use foldhash::HashMap;
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tracing::{Span, info_span};

use crate::cache::{Cache, Store};
use crate::engine::query::Source;
use crate::engine::scheduler::{Call, Stopwatch};
use crate::factor::{Factorization, Kernel, Number, SieveProgress, Splitter};
use crate::game::Limits;

/// Everywhere that something may be known about a big target.
pub struct Knowledge {
    pub kernel: Kernel,
    pub limits: Limits,
    pub cache: Arc<Cache>,
    pub store: Option<Store>,
    pub store_hits: AtomicU64,
    pub computations: Mutex<HashMap<Number, Arc<Computation>>>,
    pub drivers: TaskTracker,
    pub closing: CancellationToken,
}

impl Knowledge {
    pub fn recall(&self, target: &Number) -> (Arc<Factorization>, Source) {
        match self.cache.big(target) {
            Some(cached) => (cached, Source::Cache),
            None => (Arc::new(Factorization::screen(target.clone())), Source::Computed),
        }
    }

    pub fn computation(&self, target: &Number) -> Option<Arc<Computation>> {
        self.computations.lock().get(target).cloned()
    }

    /// Passes what a query found on to later queries, and to those under way.
    pub fn share(&self, known: &Factorization) {
        self.cache.remember_big(known);
        if let Some(computation) = self.computation(known.target()) {
            computation.learn(known, Source::Computed);
        }
    }
}

pub struct Computation {
    /// All that threads, hints and the store have given. Followers see it once it is stored.
    pub found: watch::Sender<(Arc<Factorization>, Source)>,
    /// Counts the changes to its bases, each of which may make a thread's work pointless.
    pub splits: AtomicU64,
    pub followers: watch::Sender<Followers>,
    /// Runs while a worker, here or in another replica, is on the target.
    pub stopwatch: Arc<Stopwatch>,
    /// The work under way, and how many threads it has.
    pub work: Mutex<Option<(Arc<Splitter>, usize)>>,
    reports: watch::Receiver<Report>,
}

#[derive(Default)]
pub struct Followers {
    /// By the order in which they joined.
    pub calls: BTreeMap<u64, Call>,
    pub joined: u64,
}

/// What a computation tells its followers.
#[derive(Clone)]
pub struct Report {
    pub known: Arc<Factorization>,
    /// Of the latest split.
    pub source: Source,
    pub phase: Phase,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    ReadingStore,
    /// None of the first so many followers could get a queue slot. It goes on waiting for one.
    QueueFull {
        tried_for: u64,
    },
    /// For memory, or for another replica.
    Waiting,
    Curves,
    Sieve,
    Failed,
}

impl Computation {
    pub fn known(&self) -> Arc<Factorization> {
        Arc::clone(&self.found.borrow().0)
    }

    /// `source` counts only if `known` brings a split.
    pub fn learn(&self, known: &Factorization, source: Source) {
        self.found.send_if_modified(|(found, found_by)| {
            let mut merged = Factorization::clone(found);
            if !merged.merge(known) {
                return false;
            }
            if !same_bases(&merged, found) {
                self.splits.fetch_add(1, SeqCst);
                *found_by = source;
            }
            // More effort alone is not worth waking anyone for.
            std::mem::replace(found, Arc::new(merged)).parts() != found.parts()
        });
    }

    /// How far its sieve has got, and whether the cache could keep that.
    pub fn sieve(&self, cache: &Cache) -> Option<(SieveProgress, bool)> {
        let (splitter, threads) = self.work.lock().clone()?;
        let SieveProgress { done, time_left } = splitter.sieve_progress()?;
        let time_left = time_left / threads.max(1) as u32;
        Some((SieveProgress { done, time_left }, cache.can_keep(&splitter)))
    }
}

pub fn same_bases(a: &Factorization, b: &Factorization) -> bool {
    a.parts().iter().map(|part| &part.base).eq(b.parts().iter().map(|part| &part.base))
}

/// Keeps a computation going for as long as it exists.
pub struct Follower {
    computation: Arc<Computation>,
    knowledge: Arc<Knowledge>,
    number: u64,
    reports: watch::Receiver<Report>,
    charged: Duration,
    /// The follower's own span for the phase that it last saw.
    traced: Option<(Phase, Span)>,
}

impl Follower {
    /// Joins the target's computation, or makes one and has `start` run it.
    pub fn join(
        knowledge: &Arc<Knowledge>,
        call: &Call,
        known: &Arc<Factorization>,
        start: fn(&Arc<Knowledge>, &Arc<Computation>, watch::Sender<Report>),
    ) -> Self {
        // A computation is removed under this lock, so nobody joins one that has decided to stop.
        let mut computations = knowledge.computations.lock();
        let mut reporter = None;
        let computation = computations.entry(known.target().clone()).or_insert_with(|| {
            let (known, source) = (Arc::clone(known), Source::Computed);
            let report = Report { known: Arc::clone(&known), source, phase: Phase::Waiting };
            let (sender, reports) = watch::channel(report);
            reporter = Some(sender);
            Arc::new(Computation {
                found: watch::Sender::new((known, source)),
                splits: AtomicU64::new(0),
                followers: watch::Sender::default(),
                stopwatch: Arc::default(),
                work: Mutex::new(None),
                reports,
            })
        });
        let (computation, mut number) = (Arc::clone(computation), 0);
        computation.followers.send_modify(|followers| {
            number = followers.joined;
            followers.joined += 1;
            followers.calls.insert(number, call.clone());
        });
        drop(computations);

        let (reports, charged) = (computation.reports.clone(), computation.stopwatch.elapsed());
        reporter.into_iter().for_each(|reporter| start(knowledge, &computation, reporter));
        let knowledge = Arc::clone(knowledge);
        Self { computation, knowledge, number, reports, charged, traced: None }
    }

    pub fn read(&mut self) -> Report {
        let report = self.reports.borrow_and_update().clone();
        let is_new =
            |(phase, _): &(Phase, Span)| discriminant(phase) != discriminant(&report.phase);
        if self.traced.as_ref().is_none_or(is_new) {
            self.traced = Some((report.phase, span_of(report.phase)));
        }
        report
    }

    /// Waits for a new report. Returns false if there will be none.
    pub async fn changed(&mut self) -> bool {
        self.reports.changed().await.is_ok()
    }

    /// The time for which someone has worked on the target since this was last called.
    pub fn time_since_last_asked(&mut self) -> Duration {
        let total = self.computation.stopwatch.elapsed();
        total - std::mem::replace(&mut self.charged, total)
    }

    pub fn is_first(&self) -> bool {
        self.is_among_first(1)
    }

    pub fn is_among_first(&self, count: u64) -> bool {
        self.number < count
    }

    pub fn sieve(&self) -> Option<(SieveProgress, bool)> {
        self.computation.sieve(&self.knowledge.cache)
    }
}

impl Drop for Follower {
    fn drop(&mut self) {
        self.computation
            .followers
            .send_modify(|followers| _ = followers.calls.remove(&self.number));
    }
}

fn span_of(phase: Phase) -> Span {
    match phase {
        Phase::ReadingStore => info_span!(target: "mulgame::trace", "store"),
        Phase::QueueFull { .. } | Phase::Waiting => info_span!(target: "mulgame::trace", "wait"),
        Phase::Curves => info_span!(target: "mulgame::trace", "ecm"),
        Phase::Sieve => info_span!(target: "mulgame::trace", "sieve"),
        Phase::Failed => Span::none(),
    }
}
