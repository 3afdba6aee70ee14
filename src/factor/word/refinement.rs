//! Drives entries through primality tests and splits.

use std::iter::successors;

use super::arith::set_bits;
use super::curves::SEEDS;
use super::dispatch::{Arithmetic, Width};
use super::ecm::Curves;
use super::factors::WordFactors;
use super::plan::Plan;
use super::plus_one::PlusOne;
use super::primality::{BaseTwoTest, LucasTest, is_lone_prime};
use super::pseudoprimes::is_proven_by_base_two;
use super::queues::{Group, Queues, Stage, Task};
use super::rho;
use super::ring::MAX_LANES;
use super::trial::LeastPrime;
use super::tuning::{
    CHEAPEST_CURVES, FIRST_ROUNDS, LEVELS, Method, PRODUCTS_PER_POLL, ROUNDS_FOR_SMALL_PRIMES,
    level_for, level_for_copies,
};

/// What small pieces of work cost, roughly, in products.
const PRODUCTS_PER_TEST: usize = 100;
const PRODUCTS_PER_SMALL_SPLIT: usize = 400;

/// How much work [`WordFactorer::refine`](super::WordFactorer::refine) may spend on an entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Primality tests, and no splitting.
    Primality,
    /// Also a short, fixed round of splitting.
    FirstRound,
    /// As much as it takes.
    Unlimited,
}

/// An entry has at most one task at a time, so the part that a task names cannot change while it
/// waits.
pub struct Refinement<'a, F> {
    pub arithmetic: &'a Arithmetic,
    pub queues: &'a mut Queues,
    pub work: &'a mut [WordFactors],
    pub depth: Depth,
    pub settled: F,
    /// The work since `stop` was last asked, in products.
    pub unpolled: usize,
}

impl<F: FnMut(usize, &WordFactors) -> bool> Refinement<'_, F> {
    pub fn run(mut self, group: &mut Group, stop: &dyn Fn() -> bool) {
        // Screening completes about half of the small targets, so a branch on each would stall.
        for start in (0..self.work.len()).step_by(u64::BITS as usize) {
            let entries = self.work[start..].iter().zip(0..u64::BITS);
            let open =
                entries.fold(0, |open, (entry, bit)| open | u64::from(!entry.is_complete()) << bit);
            set_bits(open).for_each(|offset| self.advance(start + offset));
            if self.is_stopped(stop) {
                return;
            }
        }
        let lanes = self.arithmetic.max_lanes;
        while !self.is_stopped(stop)
            && let Some((stage, width)) = self.queues.take(lanes, group)
        {
            match stage {
                Stage::BaseTwo | Stage::Lucas => self.test_primality(stage, width, group),
                Stage::Split { level } => self.run_round(level, width, group),
            }
        }
    }

    #[inline(always)]
    fn is_stopped(&mut self, stop: &dyn Fn() -> bool) -> bool {
        let is_due = self.unpolled >= PRODUCTS_PER_POLL;
        if is_due {
            self.unpolled = 0;
        }
        is_due && stop()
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
        self.queues.push(stage, self.arithmetic.width_of(task.n), task);
    }

    fn schedule_split(&mut self, task: Task) {
        let WordFactors { rounds, curves, .. } = self.work[task.entry];
        match (self.depth, u32::try_from(task.n)) {
            (Depth::Primality, _) => {}
            (_, Ok(small)) => {
                self.unpolled += PRODUCTS_PER_SMALL_SPLIT;
                self.split(task, self.arithmetic.divide(LeastPrime(small)));
            }
            (Depth::FirstRound, _) if rounds >= FIRST_ROUNDS => {}
            _ if usize::from(curves) >= SEEDS.len() => self.split_by_rho(task),
            _ => self.queue(Stage::Split { level: level_for(task.n, rounds) }, task),
        }
    }

    fn split_by_rho(&mut self, task: Task) {
        self.unpolled = PRODUCTS_PER_POLL;
        self.split(task, rho::find_divisor(task.n));
    }

    fn split(&mut self, task: Task, divisor: u64) {
        self.work[task.entry].split(task.part, divisor);
        self.advance(task.entry);
    }

    fn test_primality(&mut self, stage: Stage, width: Width, group: &mut Group) {
        let count = group.tasks.len();
        self.unpolled += count * PRODUCTS_PER_TEST;
        if let [task] = group.tasks[..] {
            return self.conclude(task, is_lone_prime(task.n));
        }
        let lanes = self.arithmetic.lanes_for(count, width);
        let moduli = group.spread(lanes);
        let passed = match stage {
            Stage::BaseTwo => self.arithmetic.run(lanes, width, moduli, BaseTwoTest),
            _ => self.arithmetic.run(lanes, width, moduli, LucasTest),
        };
        // Two loops, because a branch on each lane's result would be unpredictable.
        let all = u64::MAX >> (64 - count);
        for lane in set_bits(all & !u64::from(passed)) {
            self.conclude(group.tasks[lane], false);
        }
        for task in set_bits(all & u64::from(passed)).map(|lane| group.tasks[lane]) {
            match stage {
                Stage::BaseTwo if !is_proven_by_base_two(task.n) => self.queue(Stage::Lucas, task),
                _ => self.conclude(task, true),
            }
        }
    }

    #[inline(always)]
    fn conclude(&mut self, task: Task, is_prime: bool) {
        self.work[task.entry].set_primality(task.part, is_prime);
        self.advance(task.entry);
    }

    /// Runs a round of splitting. Spare lanes try further curves on the same numbers.
    fn run_round(&mut self, level: usize, width: Width, group: &mut Group) {
        let count = group.tasks.len();
        let lanes = self.arithmetic.lanes_for(count, width);
        let level = level_for_copies(level, lanes / count);
        // `step_by` would divide, which shows in a profile.
        let lanes_of = |first: usize| {
            successors(Some(first), move |lane| Some(lane + count).filter(|&next| next < lanes))
        };
        let (method, mut seeds) = (LEVELS[level].method, [0; MAX_LANES]);
        for (first_lane, task) in group.tasks.iter().enumerate() {
            let entry = &mut self.work[task.entry];
            for (copy, lane) in lanes_of(first_lane).enumerate() {
                seeds[lane] = match method {
                    Method::PlusOne { pass } => pass + copy as u64,
                    Method::Ecm => entry.curves.into(),
                };
                entry.curves = entry.curves.saturating_add((method == Method::Ecm).into());
            }
            entry.rounds = entry.rounds.saturating_add(1);
        }
        let (plan, moduli) = (Plan::of_level(level), group.spread(lanes));
        let divisors = match method {
            Method::PlusOne { .. } => {
                self.arithmetic.run(lanes, width, moduli, PlusOne { plan, passes: &seeds })
            }
            Method::Ecm => {
                self.arithmetic.run(lanes, width, moduli, Curves { plan, curves: &seeds })
            }
        };
        self.unpolled += lanes * plan.products;

        for (first_lane, &task) in group.tasks.iter().enumerate() {
            let mut found = lanes_of(first_lane).map(|lane| divisors[lane]);
            if let Some(divisor) = found.clone().find(|&divisor| 1 < divisor && divisor < task.n) {
                self.split(task, divisor);
            } else if !CHEAPEST_CURVES.contains(&level) || found.all(|divisor| divisor == 1) {
                self.schedule_split(task);
            } else if self.work[task.entry].rounds < ROUNDS_FOR_SMALL_PRIMES {
                // Even a cheap curve found every prime at once, so they are very likely all small.
                self.queue(Stage::Split { level: CHEAPEST_CURVES.start }, task);
            } else {
                self.split_by_rho(task);
            }
        }
    }
}
