//! The work on one target, cut into small units that any thread can take.
//!
//! A unit is taken under the lock, runs without it, and is handed back under it with whatever it
//! reached. So a thread may wait inside `stop` for as long as it likes.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use dashu_int::ops::BitTest;
use parking_lot::Mutex;

use super::search::{Search, Stint, Unit};
use super::sieve::SieveProgress;
use super::structured::Methods;
use super::{Factorization, Step, Stop, Stopped};
use crate::factor::{Kernel, Kind};

/// The work on one target that threads share and that outlives them: the curves handed out, the
/// structured methods' state, and the sieve's relations and matrix.
///
/// A unit that panics is never handed back, so drop the splitter after a panic.
pub struct Splitter {
    kernel: Kernel,
    /// Empty until the first step.
    shared: Mutex<Option<Shared>>,
}

struct Shared {
    /// All that any thread has brought or found.
    known: Factorization,
    /// One for each base of `known` that is not known to be prime.
    searches: Vec<Search>,
}

impl Splitter {
    /// A splitter for the target of its first step.
    pub fn new(kernel: Kernel) -> Self {
        Self { kernel, shared: Mutex::new(None) }
    }

    /// Takes and runs one small unit. `known` is the calling thread's own copy, and ends up with
    /// all that other threads have found too. Any number of threads may call this at once.
    ///
    /// # Panics
    /// If `known` has another target than at the first step.
    pub fn step(&self, known: &mut Factorization, stop: &(dyn Fn() -> bool + Sync)) -> Step {
        self.step_within(Stint::Long, known, stop)
    }

    /// The bytes that it holds between steps.
    pub fn bytes(&self) -> usize {
        let held = |shared: &Shared| {
            let methods = Methods::heap_bytes(shared.known.target().bit_len());
            shared.known.bytes()
                + shared.searches.iter().map(|it| it.bytes() + methods).sum::<usize>()
        };
        size_of::<Self>() + self.shared.lock().as_ref().map_or(0, held)
    }

    /// A bound on what so many threads may come to hold while they work on the bases of `known`.
    /// A split can raise it, by bringing a piece within the sieve's reach.
    pub fn peak_bytes(known: &Factorization, threads: usize) -> usize {
        let peak = |index: usize| {
            Search::peak_bytes(&known.parts()[index].base, threads)
                + Methods::heap_bytes(known.target().bit_len())
        };
        size_of::<Self>() + known.bytes() + known.open().map(peak).sum::<usize>()
    }

    /// How far the sieve with most time left has got, if any has begun.
    pub fn sieve_progress(&self) -> Option<SieveProgress> {
        let shared = self.shared.lock();
        let sieves = shared.as_ref()?.searches.iter().filter_map(Search::sieve_progress);
        sieves.max_by_key(|progress| progress.time_left)
    }

    fn step_within(&self, stint: Stint, known: &mut Factorization, stop: Stop) -> Step {
        if known.is_complete() {
            return Step::Complete;
        }
        if stop() {
            return Step::Stopped;
        }
        let mut guard = self.shared.lock();
        let shared = guard.get_or_insert_with(|| Shared::new(known.clone(), self.kernel));
        assert!(shared.known.target() == known.target(), "a splitter serves one target");
        if shared.known.merge(known) {
            shared.match_searches(self.kernel);
        }
        if shared.copy_to(known) {
            return Step::Learned;
        }
        let mut unit = match shared.take(stint) {
            Ok(unit) => unit,
            Err(step) => return step,
        };
        drop(guard);

        let is_stale = Arc::clone(&unit.is_stale);
        let result = unit.run(self.kernel, &|| stop() || is_stale.load(Ordering::Relaxed));

        let mut guard = self.shared.lock();
        let shared = guard.as_mut().expect("it was filled above");
        shared.hand_back(unit, self.kernel);
        match result {
            _ if shared.copy_to(known) => Step::Learned,
            Ok(()) => Step::Worked,
            Err(Stopped) => Step::Stopped,
        }
    }
}

impl Shared {
    fn new(known: Factorization, kernel: Kernel) -> Self {
        let mut shared = Self { known, searches: Vec::new() };
        shared.match_searches(kernel);
        shared
    }

    /// Gives each open base a search, and drops those of bases that are split or prime.
    fn match_searches(&mut self, kernel: Kernel) {
        let mut old = std::mem::take(&mut self.searches);
        for index in self.known.open() {
            let part = &self.known.parts()[index];
            let mut search = match old.iter().position(|search| *search.base() == part.base) {
                Some(same) => old.swap_remove(same),
                None => {
                    let parent = old.iter().find(|search| search.base().is_multiple_of(&part.base));
                    Search::new(&part.base, self.known.target(), parent, kernel)
                }
            };
            search.catch_up(part.kind, self.known.efforts[index]);
            self.searches.push(search);
        }
    }

    /// Returns whether the parts of `known` changed.
    fn copy_to(&self, known: &mut Factorization) -> bool {
        let is_behind = known.parts() != self.known.parts();
        if is_behind {
            known.clone_from(&self.known);
        } else {
            known.efforts.copy_from_slice(&self.known.efforts);
        }
        is_behind
    }

    /// Tests come first, and then the composite that has had least time. Sharing time rather than
    /// curves keeps a small composite from waiting on a huge one.
    fn take(&mut self, stint: Stint) -> Result<Unit, Step> {
        let free = self.searches.iter_mut().filter(|search| !search.is_busy());
        let search = free.min_by_key(|search| search.priority());
        search.ok_or(Step::Busy)?.take(stint).ok_or(Step::NeedsLong)
    }

    fn hand_back(&mut self, mut unit: Unit, kernel: Kernel) {
        let (base, kind, divisors) = (unit.base.clone(), unit.kind, unit.take_divisors());
        if let Some(search) = self.searches.iter_mut().find(|search| *search.base() == base) {
            search.hand_back(unit);
            self.known.raise_effort(search.effort(), |other| *other == base);
        }
        let mut changed = kind != Kind::Untested && self.known.learn_kind(&base, kind);
        for divisor in &divisors {
            changed |= self.known.learn(divisor);
        }
        if changed {
            self.match_searches(kernel);
        }
    }
}

impl Factorization {
    /// A caller's own attempt, before it shares the work. It runs until it has learned something,
    /// but takes only units of a few milliseconds: small tests, the first curves and a tiny sieve.
    pub fn advance_briefly(&mut self, kernel: Kernel, stop: &(dyn Fn() -> bool + Sync)) -> Step {
        let splitter = Splitter::new(kernel);
        loop {
            match splitter.step_within(Stint::Short, self, stop) {
                Step::Worked => {}
                step => return step,
            }
        }
    }
}
