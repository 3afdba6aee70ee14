//! Runs work that needs no factors but has no useful bound: game searches and survey formulas.
//!
//! Each is tried for a few milliseconds with few states, which is all that most need. Once one needs
//! more, the rest are a hard job, whose cap on states grows as its memory is reserved.

use std::iter::Peekable;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tracing::{Instrument, info_span};

use super::budget::{Budget, SHORT_ATTEMPT};
use super::error::Error;
use super::query::Query;
use super::scheduler::{Call, QueueSlot, Worker, Workload};
use crate::game::{Details, Limits, Method, Puzzle, Refusal, Verdict};

/// A mebibyte, which needs no reservation.
const FIRST_STATES: usize = 1 << 13;
/// Starting over with this many times the states wastes at most a seventh of the time.
const GROWTH: usize = 8;

pub trait Task: Send + 'static {
    type Output;

    fn solve(&self, limits: &Limits, stop: &dyn Fn() -> bool) -> Result<Self::Output, Refusal>;

    /// The most memory that `solve` may hold.
    fn bytes(&self, limits: &Limits) -> usize {
        limits.search_bytes()
    }
}

fn solve_puzzle(
    puzzle: &Puzzle,
    details: Details,
    limits: &Limits,
    stop: &dyn Fn() -> bool,
) -> Result<Verdict, Refusal> {
    match puzzle.method() {
        Method::Formula(formula) => formula.solve(details, limits),
        Method::Search(search) => search.solve(details, limits, stop),
        Method::Factors(_) => unreachable!("a puzzle that needs factors takes another route"),
    }
}

impl Task for Puzzle {
    type Output = Verdict;

    fn solve(&self, limits: &Limits, stop: &dyn Fn() -> bool) -> Result<Verdict, Refusal> {
        solve_puzzle(self, Details::default(), limits, stop)
    }
}

impl Task for Arc<Query> {
    type Output = Verdict;

    fn solve(&self, limits: &Limits, stop: &dyn Fn() -> bool) -> Result<Verdict, Refusal> {
        solve_puzzle(&self.puzzle, self.details, limits, stop)
    }

    fn bytes(&self, limits: &Limits) -> usize {
        let details = if self.details.any() { limits.max_bytes } else { 0 };
        limits.search_bytes().saturating_add(details)
    }
}

/// Runs one task within `budget`.
pub async fn run_one<T: Task<Output: Send>>(
    call: &Call,
    limits: Limits,
    budget: &mut Budget,
    task: T,
) -> Result<T::Output, Error> {
    let keep = |found: &mut Option<_>, result| {
        *found = Some(result?);
        Ok(())
    };
    let (found, ending) = run_all(call, limits, budget, std::iter::once(task), None, keep).await?;
    ending.and_then(|()| found.ok_or_else(Error::panicked))
}

/// Runs tasks in order within one `budget`, and lets `record` add each result to `results`. Also
/// returns why the rest were not run, if any were not. An error from `record` is such a reason.
pub async fn run_all<I, R>(
    call: &Call,
    limits: Limits,
    budget: &mut Budget,
    tasks: I,
    results: R,
    record: Record<R, I::Item>,
) -> Result<(R, Result<(), Error>), Error>
where
    I: Iterator<Item: Task> + Send + 'static,
    R: Send + 'static,
{
    let max_states = FIRST_STATES.min(limits.max_states);
    let searches = Arc::new(Mutex::new(Searches {
        tasks: tasks.peekable(),
        results: Some(results),
        record,
        budget: *budget,
        limits,
        current_limits: Limits { max_states, ..limits },
    }));
    let ending = drive(call, &searches).await;
    let mut searches = searches.lock();
    *budget = searches.budget;
    Ok((searches.results.take().ok_or_else(Error::panicked)?, ending))
}

type Record<R, T> = fn(&mut R, Result<<T as Task>::Output, Error>) -> Result<(), Error>;

/// A job has this locked for as long as it runs, and `drive` looks only between jobs.
struct Searches<I: Iterator<Item: Task>, R> {
    tasks: Peekable<I>,
    /// Taken at the end.
    results: Option<R>,
    record: Record<R, I::Item>,
    budget: Budget,
    limits: Limits,
    current_limits: Limits,
}

/// What follows one try at a task.
enum Next {
    Continue,
    /// The same task, as a hard job and with the memory for `current_limits`.
    HardJob,
    End(Result<(), Error>),
}

async fn drive<I, R>(call: &Call, searches: &Arc<Mutex<Searches<I, R>>>) -> Result<(), Error>
where
    I: Iterator<Item: Task> + Send + 'static,
    R: Send + 'static,
{
    let shared = Arc::clone(searches);
    let attempt = call.run_in_steps(Workload::Short, move |worker| {
        let mut searches = shared.lock();
        while !worker.should_yield() {
            match searches.try_next(worker, SHORT_ATTEMPT, &|| false) {
                Next::Continue => {}
                next => return Some(next),
            }
        }
        None
    });
    let mut next = attempt.await?;
    let mut slot = None;
    loop {
        if let Next::End(ending) = next {
            return ending;
        }
        let held = match slot.take() {
            Some(held) => held,
            None => queue_slot(call).await?,
        };
        next = run_hard(call, searches, &held).await?;
        slot = (!held.is_lost()).then_some(held);
    }
}

async fn queue_slot(call: &Call) -> Result<QueueSlot, Error> {
    if let Some(slot) = call.try_queue_slot() {
        return Ok(slot);
    }
    call.accept_full_queue()?;
    Ok(call.wait_for_queue_slot().instrument(info_span!(target: "mulgame::trace", "wait")).await)
}

/// Runs tasks until they end, one needs more states, or the slot is lost.
async fn run_hard<I, R>(
    call: &Call,
    searches: &Arc<Mutex<Searches<I, R>>>,
    slot: &QueueSlot,
) -> Result<Next, Error>
where
    I: Iterator<Item: Task> + Send + 'static,
    R: Send + 'static,
{
    let bytes = searches.lock().bytes_for_next();
    let reserve = call.reserve(bytes).instrument(info_span!(target: "mulgame::trace", "wait"));
    let memory = tokio::select! {
        memory = reserve => memory,
        () = slot.lost() => return Ok(Next::HardJob),
    };
    let shared = Arc::clone(searches);
    let mut job = call.run_as(Workload::Hard, move |worker| {
        let (_memory, mut searches) = (memory, shared.lock());
        while !worker.pause_if_due() {
            match searches.try_next(worker, Duration::MAX, &|| worker.pause_if_due()) {
                Next::Continue => {}
                next => return next,
            }
        }
        Next::HardJob
    });
    tokio::select! {
        next = (&mut job).instrument(info_span!(target: "mulgame::trace", "search")) => next,
        () = slot.lost() => {
            job.stop();
            Ok(job.await.unwrap_or(Next::HardJob))
        }
    }
}

impl<I: Iterator<Item: Task>, R> Searches<I, R> {
    fn bytes_for_next(&mut self) -> usize {
        self.tasks.peek().map_or(0, |task| task.bytes(&self.current_limits))
    }

    fn try_next(&mut self, worker: &Worker, allowed: Duration, stop: &dyn Fn() -> bool) -> Next {
        let Some(task) = self.tasks.peek() else { return Next::End(Ok(())) };
        if self.budget.is_spent() {
            return Next::End(Err(self.budget.exhausted()));
        }
        let (start, allowed) = (worker.time_used(), allowed.min(self.budget.left()));
        let stop = || stop() || worker.time_used() - start >= allowed;
        let solved = catch_unwind(AssertUnwindSafe(|| task.solve(&self.current_limits, &stop)));
        self.budget.spend(worker.time_used() - start);

        let states = &mut self.current_limits.max_states;
        let result = match solved {
            Ok(Err(Refusal::Stopped)) if self.budget.is_spent() => return Next::Continue,
            Ok(Err(Refusal::Stopped)) => return Next::HardJob,
            Ok(Err(Refusal::TooManyStates)) if *states < self.limits.max_states => {
                *states = states.saturating_mul(GROWTH).min(self.limits.max_states);
                return Next::HardJob;
            }
            Ok(result) => result.map_err(|why| Error::refused(why, &self.limits)),
            Err(_) => Err(Error::panicked()),
        };
        self.tasks.next();
        match self.results.as_mut().map_or(Ok(()), |results| (self.record)(results, result)) {
            Ok(()) => Next::Continue,
            Err(error) => Next::End(Err(error)),
        }
    }
}
