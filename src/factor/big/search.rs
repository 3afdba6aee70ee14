//! The search for a divisor of one base: which unit of work comes next, and which are out.

use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use dashu_int::ops::BitTest;

use super::ecm::Round;
use super::schedule::{SHORT_TEST_BITS, Schedule};
use super::sieve::{Sieve, SieveProgress};
use super::structured::{MethodStep, Methods};
use super::{Stop, Stopped, primality, rho};
use crate::factor::{Kernel, Kind, Number, WordFactorer};

/// How long a caller can spare its thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stint {
    /// Only units of a few milliseconds may run.
    Short,
    /// Any unit may run.
    Long,
}

pub struct Search {
    base: Number,
    kind: Kind,
    kernel: Kernel,
    schedule: Schedule,
    /// Set when the search is dropped, which stops the units that are out.
    is_stale: Arc<AtomicBool>,
    /// Whether the primality test is out, or the one unit that factors a word.
    is_only_unit_out: bool,
    /// The first curve that has not been handed out.
    next_curve: u32,
    /// The first curve of each round that is out.
    rounds_out: Vec<u32>,
    stopped_rounds: Vec<Round>,
    has_finished_a_round: bool,
    methods: Methods,
    sieve: Option<Arc<Sieve>>,
}

/// A piece of work on one base, and what it has found.
pub struct Unit {
    pub base: Number,
    pub kind: Kind,
    pub is_stale: Arc<AtomicBool>,
    divisors: Vec<Number>,
    work: Work,
}

enum Work {
    Test,
    Word(u64),
    Structured(MethodStep),
    Curves(Round),
    Sieve(Arc<Sieve>),
}

impl Search {
    /// `parent` is the search of a multiple of `base`.
    pub fn new(base: &Number, target: &Number, parent: Option<&Self>, kernel: Kernel) -> Self {
        Self {
            base: base.clone(),
            kind: Kind::Untested,
            kernel,
            schedule: Schedule::new(base, kernel),
            is_stale: Arc::default(),
            is_only_unit_out: false,
            next_curve: 0,
            rounds_out: Vec::new(),
            stopped_rounds: Vec::new(),
            has_finished_a_round: false,
            methods: parent
                .map_or_else(|| Methods::new(base, target), |it| it.methods.for_piece(base)),
            sieve: None,
        }
    }

    pub fn base(&self) -> &Number {
        &self.base
    }

    /// Takes in what is known from elsewhere.
    pub fn catch_up(&mut self, kind: Kind, effort: u32) {
        if kind != self.kind {
            (self.kind, self.is_only_unit_out) = (kind, false);
        }
        self.next_curve = self.next_curve.max(effort);
        self.stopped_rounds.retain(|round| round.curves().end > effort);
    }

    /// Every curve before this one has run, in whatever order the rounds finished.
    pub fn effort(&self) -> u32 {
        let stopped = self.stopped_rounds.iter().map(|round| round.curves().start);
        stopped.chain(self.rounds_out.iter().copied()).fold(self.next_curve, u32::min)
    }

    /// The least goes first: tests, from the smallest, then words, then the least searched.
    pub fn priority(&self) -> (bool, Duration, usize) {
        let is_tested = self.kind != Kind::Untested;
        let has_curves = is_tested && u64::try_from(&self.base).is_err();
        let time = has_curves.then(|| self.schedule.time_for(self.next_curve));
        (is_tested, time.unwrap_or_default(), self.base.bit_len())
    }

    pub fn is_busy(&self) -> bool {
        self.is_only_unit_out || self.sieve.as_ref().is_some_and(|sieve| sieve.is_busy())
    }

    /// The next unit, unless it is too long for the stint.
    pub fn take(&mut self, stint: Stint) -> Option<Unit> {
        let work = self.next_work(stint)?;
        match &work {
            Work::Test | Work::Word(_) => self.is_only_unit_out = true,
            Work::Curves(round) => self.rounds_out.push(round.curves().start),
            Work::Structured(_) | Work::Sieve(_) => {}
        }
        let (base, is_stale) = (self.base.clone(), Arc::clone(&self.is_stale));
        Some(Unit { base, kind: self.kind, is_stale, divisors: Vec::new(), work })
    }

    fn next_work(&mut self, stint: Stint) -> Option<Work> {
        let is_long = stint == Stint::Long;
        if self.kind == Kind::Untested {
            return (is_long || self.base.bit_len() <= SHORT_TEST_BITS).then_some(Work::Test);
        }
        if let Ok(word) = u64::try_from(&self.base) {
            return Some(Work::Word(word));
        }
        if is_long
            && let Some(step) =
                self.methods.take(self.schedule.structured_products(self.next_curve))
        {
            return Some(Work::Structured(step));
        }
        if let Some(round) = self.stopped_rounds.pop() {
            return Some(Work::Curves(round));
        }
        // A round of curves comes before every sieve, so that a forged effort cannot hide a small
        // factor behind minutes of sieving.
        let is_sieve_starting = self.sieve.as_ref().is_some_and(|sieve| sieve.is_starting());
        if self.has_finished_a_round
            && !is_sieve_starting
            && self.schedule.is_sieve_due(self.next_curve)
        {
            let start = || Arc::new(Sieve::new(&self.base, self.kernel));
            return (is_long || self.schedule.is_sieve_short())
                .then(|| Work::Sieve(Arc::clone(self.sieve.get_or_insert_with(start))));
        }
        (is_long || self.schedule.is_round_short(self.next_curve)).then(|| {
            let round = Round::new(&self.schedule, self.next_curve);
            self.next_curve = round.curves().end;
            Work::Curves(round)
        })
    }

    pub fn hand_back(&mut self, unit: Unit) {
        match unit.work {
            Work::Test | Work::Word(_) => self.is_only_unit_out = false,
            Work::Structured(step) => self.methods.hand_back(step),
            Work::Curves(round) => {
                self.rounds_out.retain(|&first| first != round.curves().start);
                if round.is_finished() {
                    self.has_finished_a_round = true;
                } else {
                    self.stopped_rounds.push(round);
                }
            }
            Work::Sieve(_) => {}
        }
    }

    pub fn sieve_progress(&self) -> Option<SieveProgress> {
        self.sieve.as_ref().map(|sieve| sieve.progress())
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(self.base.as_words())
            + self.stopped_rounds.iter().map(Round::bytes).sum::<usize>()
            + self.sieve.as_ref().map_or(0, |sieve| sieve.bytes())
    }

    pub fn peak_bytes(base: &Number, threads: usize) -> usize {
        let bits = base.bit_len();
        size_of::<Self>() + threads * Round::peak_bytes(bits) + Sieve::peak_bytes(bits, threads)
    }
}

impl Drop for Search {
    fn drop(&mut self) {
        self.is_stale.store(true, Ordering::Relaxed);
    }
}

impl Unit {
    pub fn run(&mut self, kernel: Kernel, stop: Stop) -> Result<(), Stopped> {
        let Self { base, divisors, .. } = self;
        match &mut self.work {
            Work::Test => self.kind = primality::kind_of(base, stop)?,
            Work::Word(word) => *divisors = word_primes(*word, kernel),
            Work::Structured(step) => *divisors = step.run(base, stop)?,
            Work::Curves(round) => {
                let is_proper = |divisor: &Number| !divisor.is_one() && divisor != base;
                if round.curves().start == 0 {
                    divisors.extend(rho::split(base).filter(is_proper));
                }
                if divisors.is_empty() {
                    *divisors = round.run(base, kernel, stop)?;
                }
            }
            Work::Sieve(sieve) => divisors.extend(sieve.step(stop)?),
        }
        Ok(())
    }

    pub fn take_divisors(&mut self) -> Vec<Number> {
        mem::take(&mut self.divisors)
    }
}

fn word_primes(word: u64, kernel: Kernel) -> Vec<Number> {
    let mut factored = Vec::new();
    WordFactorer::new(kernel).factor(&[word], &mut factored);
    factored.iter().flat_map(|factors| factors.parts()).map(|part| part.base.into()).collect()
}
