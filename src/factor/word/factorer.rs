//! Drives entries through primality tests and splits.

use std::iter::successors;

use super::arith::set_bits;
use super::ecm::Curves;
use super::factors::WordFactors;
use super::plan::Plan;
use super::primality::{BaseTwoTest, LucasTest, is_lone_prime};
use super::queues::{Group, Queues, Stage, Task};
use super::rho;
use super::ring::{MAX_LANES, Width};
use super::trial::{self, CountPrimes, LeastPrime, Screen};
use super::tuning::{FIRST_ROUNDS, LEVEL_BY_ROUND, LEVELS, MAX_ROUNDS, ROUNDS_FOR_SMALL_PRIMES};
use crate::factor::Kernel;

/// How much work [`WordFactorer::refine`] may spend on an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Primality tests, and no splitting.
    Primality,
    /// Also a short, fixed round of splitting.
    FirstRound,
    /// As much as it takes.
    Unlimited,
}

/// Factors words. It holds working memory, so keep one for each thread.
pub struct WordFactorer {
    kernel: Kernel,
    scratch: Box<trial::Scratch>,
    queues: Queues,
    group: Group,
}

impl WordFactorer {
    /// A factorer that computes with `kernel`.
    pub fn new(kernel: Kernel) -> Self {
        Self { kernel, scratch: Box::default(), queues: Queues::default(), group: Group::default() }
    }

    /// How many distinct primes [`Self::screen`] would divide out of each nonzero target.
    pub fn count_small_primes(&self, targets: &[u64]) -> Vec<u32> {
        self.kernel.divide(CountPrimes(targets))
    }

    /// Appends an entry for each nonzero target, after trial division and a test for powers.
    pub fn screen(&mut self, targets: &[u64], out: &mut Vec<WordFactors>) {
        self.kernel.divide(Screen { targets, deep: false, scratch: &mut self.scratch, out });
    }

    /// Like [`Self::screen`], but leaves out each target that has `limit` or more distinct small
    /// primes. The indices of the others are appended to `kept`.
    pub fn screen_with_fewer_primes(
        &mut self,
        targets: &[u64],
        limit: u32,
        kept: &mut Vec<usize>,
        out: &mut Vec<WordFactors>,
    ) {
        let (counts, start) = (self.count_small_primes(targets), kept.len());
        kept.extend((0..targets.len()).filter(|&index| counts[index] < limit));
        self.screen(&kept[start..].iter().map(|&index| targets[index]).collect::<Vec<_>>(), out);
    }

    /// Refines each entry until it is `settled` or complete, or `depth` is reached.
    ///
    /// `settled` gets an entry's index, and is asked before any work and after each thing learned.
    pub fn refine(
        &mut self,
        work: &mut [WordFactors],
        depth: Depth,
        settled: impl FnMut(usize, &WordFactors) -> bool,
    ) {
        self.refine_until(work, depth, settled, &|| false);
    }

    /// Like [`Self::refine`], but asks `stop` a few times a millisecond, and returns once it is true.
    pub fn refine_until(
        &mut self,
        work: &mut [WordFactors],
        depth: Depth,
        settled: impl FnMut(usize, &WordFactors) -> bool,
        stop: &dyn Fn() -> bool,
    ) {
        // A call that was stopped, or that panicked, may have left tasks behind.
        self.queues.clear();
        let Self { kernel, queues, group, .. } = self;
        Refinement { kernel: *kernel, queues, work, effort: depth, settled }.run(group, stop);
    }

    /// Appends the complete factorization of each nonzero target.
    pub fn factor(&mut self, targets: &[u64], out: &mut Vec<WordFactors>) {
        self.factor_until(targets, out, &|| false);
    }

    /// Like [`Self::factor`], but asks `stop` a few times a millisecond. Once it is true, each
    /// target still has its entry, which may be incomplete.
    pub fn factor_until(
        &mut self,
        targets: &[u64],
        out: &mut Vec<WordFactors>,
        stop: &dyn Fn() -> bool,
    ) {
        let start = out.len();
        self.kernel.divide(Screen { targets, deep: true, scratch: &mut self.scratch, out });
        self.refine_until(&mut out[start..], Depth::Unlimited, |_, _| false, stop);
    }
}

/// One call of [`WordFactorer::refine`]. An entry has at most one task at a time, so the part that a
/// task names cannot change while it waits.
struct Refinement<'a, F> {
    kernel: Kernel,
    queues: &'a mut Queues,
    work: &'a mut [WordFactors],
    effort: Depth,
    settled: F,
}

impl<F: FnMut(usize, &WordFactors) -> bool> Refinement<'_, F> {
    fn run(mut self, group: &mut Group, stop: &dyn Fn() -> bool) {
        // Screening completes about half of the small targets, so a branch on each would stall.
        for start in (0..self.work.len()).step_by(u64::BITS as usize) {
            let entries = self.work[start..].iter().zip(0..u64::BITS);
            let open =
                entries.fold(0, |open, (entry, bit)| open | u64::from(!entry.is_complete()) << bit);
            set_bits(open).for_each(|offset| self.advance(start + offset));
        }
        let lanes = Width::ALL.map(|width| self.kernel.max_lanes(width));
        let mut microseconds = 0;
        while let Some(stage) = self.queues.take(lanes, group) {
            microseconds += if matches!(stage, Stage::Ecm { .. }) { 40 } else { 2 };
            if microseconds >= 200 {
                microseconds = 0;
                if stop() {
                    return;
                }
            }
            match stage {
                Stage::BaseTwo | Stage::Lucas => self.test_primality(stage, group),
                Stage::Ecm { level } => self.run_curves(level, group),
            }
        }
    }

    /// Queues the next task of an entry that is new or has changed, unless it is settled.
    #[inline(always)]
    fn advance(&mut self, entry: usize) {
        let factors = &self.work[entry];
        if (self.settled)(entry, factors) {
            return;
        }
        if let Some(part) = factors.first_untested() {
            self.queue(Stage::BaseTwo, Task { n: factors.part(part).base, entry, part });
        } else if let Some(part) = factors.first_composite() {
            self.schedule_split(Task { n: factors.part(part).base, entry, part });
        }
    }

    #[inline(always)]
    fn queue(&mut self, stage: Stage, task: Task) {
        self.queues.push(stage, self.kernel.width_of(task.n), task);
    }

    fn lanes_for(&self, Group { tasks, .. }: &Group) -> usize {
        self.kernel.lanes_for(tasks.len(), self.kernel.width_of(tasks[0].n))
    }

    fn schedule_split(&mut self, task: Task) {
        let rounds = self.work[task.entry].rounds;
        match (self.effort, u32::try_from(task.n)) {
            (Depth::Primality, _) => {}
            (_, Ok(small)) => self.split(task, self.kernel.divide(LeastPrime(small))),
            (Depth::FirstRound, _) if rounds >= FIRST_ROUNDS => {}
            _ if rounds >= MAX_ROUNDS => self.split(task, rho::find_divisor(task.n)),
            _ => self.queue(Stage::Ecm { level: level(task.n, rounds) }, task),
        }
    }

    fn split(&mut self, task: Task, divisor: u64) {
        self.work[task.entry].split(task.part, divisor);
        self.advance(task.entry);
    }

    fn test_primality(&mut self, stage: Stage, group: &mut Group) {
        if let [task] = group.tasks[..] {
            return self.conclude(task, is_lone_prime(task.n));
        }
        let lanes = self.lanes_for(group);
        let moduli = group.spread(lanes);
        let passed = match stage {
            Stage::BaseTwo => self.kernel.run(lanes, moduli, BaseTwoTest),
            _ => self.kernel.run(lanes, moduli, LucasTest),
        };
        // Two loops, because a branch on each lane's result would be unpredictable.
        let all = u64::MAX >> (64 - group.tasks.len());
        for lane in set_bits(all & !u64::from(passed)) {
            self.conclude(group.tasks[lane], false);
        }
        for lane in set_bits(all & u64::from(passed)) {
            match stage {
                Stage::BaseTwo => self.queue(Stage::Lucas, group.tasks[lane]),
                _ => self.conclude(group.tasks[lane], true),
            }
        }
    }

    #[inline(always)]
    fn conclude(&mut self, task: Task, is_prime: bool) {
        self.work[task.entry].set_primality(task.part, is_prime);
        self.advance(task.entry);
    }

    /// Runs a round of ECM. Spare lanes try further curves on the same numbers.
    fn run_curves(&mut self, level: usize, group: &mut Group) {
        let count = group.tasks.len();
        let lanes = self.lanes_for(group);
        // `step_by` would divide, which shows in a profile.
        let lanes_of = |first: usize| {
            successors(Some(first), move |lane| Some(lane + count).filter(|&next| next < lanes))
        };
        let mut sigmas = [0; MAX_LANES];
        for (first_lane, task) in group.tasks.iter().enumerate() {
            for (copy, lane) in lanes_of(first_lane).enumerate() {
                sigmas[lane] = sigma(self.work[task.entry].rounds, copy);
            }
        }
        let curves = Curves { plan: Plan::of_level(level), sigmas: &sigmas };
        let divisors = self.kernel.run(lanes, group.spread(lanes), curves);

        for (first_lane, &task) in group.tasks.iter().enumerate() {
            self.work[task.entry].rounds += 1;
            let mut found = lanes_of(first_lane).map(|lane| &divisors[lane]);
            if let Some(&divisor) = found.clone().find(|&&divisor| 1 < divisor && divisor < task.n)
            {
                self.split(task, divisor);
            } else if level > LEVEL_BY_ROUND[0] || found.all(|&divisor| divisor == 1) {
                self.schedule_split(task);
            } else if self.work[task.entry].rounds < ROUNDS_FOR_SMALL_PRIMES {
                // Even a cheap curve found every prime at once, so they are very likely all small.
                self.queue(Stage::Ecm { level: 0 }, task);
            } else {
                self.split(task, rho::find_divisor(task.n));
            }
        }
    }
}

/// The level of the next curve on `n`.
fn level(n: u64, rounds: u8) -> usize {
    let scheduled = LEVEL_BY_ROUND[usize::from(rounds).min(LEVEL_BY_ROUND.len() - 1)];
    scheduled.min(LEVELS.iter().filter(|level| level.enough_for_bits <= n.ilog2()).count())
}

/// A curve of its own for each round and each copy of a number within it. The very first, 11, has
/// orders with more factors of 2 than the others.
fn sigma(round: u8, copy: usize) -> u64 {
    11 + u64::from(round) + u64::from(MAX_ROUNDS) * copy as u64
}
