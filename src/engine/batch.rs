//! Many 64-bit targets under one set of rules, from position 1.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use super::budget::Budget;
use super::error::{Error, Reason};
use super::query::Source;
use super::scheduler::Call;
use super::search;
use super::words::{Openings, Words};
use crate::factor::Number;
use crate::game::{
    BatchMethod, Game, Limits, Outcome, PrimeRules, Puzzle, ReachTable, Rules, Verdict,
};

pub struct Batch {
    pub rules: Rules,
    /// A target of 0 fails alone.
    pub targets: Vec<u64>,
    pub wants_best_moves: bool,
    pub budget: Option<Duration>,
}

#[derive(Debug)]
pub struct BatchAnswer {
    pub game: Game,
    /// One for each target; `None` where it failed.
    pub outcomes: Vec<Option<Outcome>>,
    /// If they were asked for: one for each target, 0 where there is none.
    pub best_moves: Option<Vec<u64>>,
    pub failures: Vec<(usize, Failure)>,
    /// Of the outcomes that did not come from the cache.
    pub source: Source,
    /// How many of each outcome did, for the metrics.
    pub cache_hits: [u64; 3],
}

/// Why one target of many failed. It is small, since they may all fail.
#[derive(Clone, Debug)]
pub enum Failure {
    ZeroTarget,
    Other(Arc<Error>),
}

impl Failure {
    pub fn reason(&self) -> Reason {
        match self {
            Self::ZeroTarget => Reason::InvalidTarget,
            Self::Other(error) => error.reason,
        }
    }

    pub fn message(&self, index: usize) -> impl fmt::Display {
        fmt::from_fn(move |f| match self {
            Self::ZeroTarget => write!(f, "targets[{index}] is 0; a target must be at least 1"),
            Self::Other(error) => f.write_str(&error.message),
        })
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Other(Arc::new(error))
    }
}

impl BatchAnswer {
    fn empty(batch: &Batch, source: Source) -> Self {
        Self {
            game: batch.rules.game,
            outcomes: Vec::with_capacity(batch.targets.len()),
            best_moves: batch.wants_best_moves.then(Vec::new),
            failures: Vec::new(),
            source,
            cache_hits: [0; 3],
        }
    }

    fn push(&mut self, result: Result<(Outcome, u64), Failure>) {
        let (outcome, best_move) = match result {
            Ok((outcome, best_move)) => (Some(outcome), best_move),
            Err(failure) => {
                self.failures.push((self.outcomes.len(), failure));
                (None, 0)
            }
        };
        self.outcomes.push(outcome);
        self.best_moves.iter_mut().for_each(|moves| moves.push(best_move));
    }

    fn fail_the_rest(&mut self, len: usize, error: Error) {
        let failure = Failure::from(error);
        (self.outcomes.len()..len).for_each(|_| self.push(Err(failure.clone())));
    }

    fn append(&mut self, slice: Self) {
        let start = self.outcomes.len();
        self.outcomes.extend(slice.outcomes);
        self.best_moves.iter_mut().zip(slice.best_moves).for_each(|(all, more)| all.extend(more));
        self.failures.extend(slice.failures.into_iter().map(|(at, why)| (start + at, why)));
        self.cache_hits.iter_mut().zip(slice.cache_hits).for_each(|(all, more)| *all += more);
    }
}

pub struct Batches {
    pub words: Words,
    pub limits: Limits,
}

impl Batches {
    pub async fn solve(
        &self,
        call: &Call,
        batch: Batch,
        budget: Budget,
    ) -> Result<BatchAnswer, Error> {
        if !batch.targets.contains(&0) {
            return self.solve_nonzero(call, batch, budget).await;
        }
        let targets = batch.targets.iter().copied().filter(|&target| target != 0).collect();
        let nonzero = Batch { rules: batch.rules.clone(), targets, ..batch };
        let answer = self.solve_nonzero(call, nonzero, budget).await?;
        call.run(move || with_zeros(&batch, answer)).await
    }

    async fn solve_nonzero(
        &self,
        call: &Call,
        batch: Batch,
        budget: Budget,
    ) -> Result<BatchAnswer, Error> {
        // A table takes a few nanoseconds a target.
        const MAX_INLINE: usize = 8192;
        match batch.rules.batch_method() {
            BatchMethod::Table(table) if batch.targets.len() <= MAX_INLINE => {
                Ok(by_table(&batch, &table))
            }
            BatchMethod::Table(table) => call.run(move || by_table(&batch, &table)).await,
            BatchMethod::Factors(rules) => self.by_factors(call, batch, rules, budget).await,
            BatchMethod::Search => self.by_search(call, batch, budget).await,
        }
    }

    async fn by_factors(
        &self,
        call: &Call,
        batch: Batch,
        rules: PrimeRules,
        mut budget: Budget,
    ) -> Result<BatchAnswer, Error> {
        let (len, mut answer) = (batch.targets.len(), BatchAnswer::empty(&batch, Source::Computed));
        let words = self.words.clone();
        let begin = move |range: Range<usize>| {
            let (len, wants_best_moves) = (range.len(), batch.wants_best_moves);
            let mut work = words.begin_openings(rules, &batch.targets[range], wants_best_moves);
            move |stop: &dyn Fn() -> bool| Some(among_ties(len, wants_best_moves, work(stop)?))
        };
        for slice in self.words.slices(len).run(call, &mut budget, begin).await? {
            answer.append(slice);
        }
        if answer.outcomes.len() < len {
            answer.fail_the_rest(len, budget.exhausted());
        }
        Ok(answer)
    }

    async fn by_search(
        &self,
        call: &Call,
        batch: Batch,
        mut budget: Budget,
    ) -> Result<BatchAnswer, Error> {
        let (len, answer) = (batch.targets.len(), BatchAnswer::empty(&batch, Source::NotNeeded));
        let Batch { rules, targets, .. } = batch;
        // Made as they are needed, so that a batch takes little memory while it waits.
        let puzzles = targets.into_iter().map(move |target| Puzzle {
            rules: rules.clone(),
            target: target.into(),
            position: Number::ONE,
        });
        let record = |answer: &mut BatchAnswer, result: Result<Verdict, Error>| {
            let opening = |Verdict { value, best_move, .. }| {
                (value.outcome, best_move.and_then(|best| u64::try_from(best).ok()).unwrap_or(0))
            };
            answer.push(result.map(opening).map_err(Failure::from));
            Ok(())
        };
        let (mut answer, ending) =
            search::run_all(call, self.limits, &mut budget, puzzles, answer, record).await?;
        if let Err(error) = ending {
            answer.fail_the_rest(len, error);
        }
        Ok(answer)
    }
}

fn by_table(batch: &Batch, table: &ReachTable) -> BatchAnswer {
    let targets = || batch.targets.iter().copied();
    let mut answer = BatchAnswer::empty(batch, Source::NotNeeded);
    answer.outcomes.extend(targets().map(|target| Some(table.outcome(target))));
    if let Some(best_moves) = &mut answer.best_moves {
        best_moves.extend(targets().map(|target| table.best_move(target)));
    }
    answer
}

/// The answer for a slice in which all but the targets at `indices` are ties.
fn among_ties(
    len: usize,
    wants_best_moves: bool,
    (indices, openings): (Vec<usize>, Openings),
) -> BatchAnswer {
    let mut answer = BatchAnswer {
        game: Game::Exact,
        outcomes: vec![Some(Outcome::Tie); len],
        best_moves: wants_best_moves.then(|| vec![0; len]),
        failures: Vec::new(),
        source: Source::Computed,
        cache_hits: [0; 3],
    };
    for (index, opening) in indices.into_iter().zip(openings) {
        answer.outcomes[index] = opening.map(|((outcome, _), _)| outcome);
        let Some(((outcome, best_move), source)) = opening else {
            answer.failures.push((index, Error::panicked().into()));
            continue;
        };
        answer.best_moves.iter_mut().for_each(|moves| moves[index] = best_move);
        answer.cache_hits[outcome as usize] += u64::from(source == Source::Cache);
    }
    answer
}

/// Puts the zeros of `batch` back among the answers for its other targets.
fn with_zeros(batch: &Batch, nonzero: BatchAnswer) -> BatchAnswer {
    let mut answer = BatchAnswer::empty(batch, nonzero.source);
    answer.cache_hits = nonzero.cache_hits;
    let mut outcomes = nonzero.outcomes.into_iter();
    let mut best_moves = nonzero.best_moves.into_iter().flatten();
    let mut failures = nonzero.failures.into_iter().map(|(_, failure)| failure);
    for &target in &batch.targets {
        answer.push(match (target != 0).then(|| (outcomes.next().flatten(), best_moves.next())) {
            None => Err(Failure::ZeroTarget),
            Some((Some(outcome), best_move)) => Ok((outcome, best_move.unwrap_or(0))),
            Some((None, _)) => Err(failures.next().unwrap_or_else(|| Error::panicked().into())),
        });
    }
    answer
}
