//! Many 64-bit targets under one set of rules, from position 1.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::budget::Budget;
use super::{CacheScope, Engine, Error, Reason, Source, WhenFull};
use crate::factor::{Number, WordFactors};
use crate::game::{self, Details, Game, Multipliers, Outcome, Puzzle, ReachTable, Verdict};

pub struct Batch {
    pub game: Game,
    pub multipliers: Multipliers,
    /// A target of 0 fails alone.
    pub targets: Vec<u64>,
    pub wants_best_moves: bool,
    pub budget: Option<Duration>,
}

impl Batch {
    pub fn needs_factors(&self) -> bool {
        self.game == Game::Exact && self.multipliers == Multipliers::Default
    }
}

#[derive(Debug, Default)]
pub struct BatchAnswer {
    /// One for each target; `None` where it failed.
    pub outcomes: Vec<Option<Outcome>>,
    /// If they were asked for: one for each target, 0 where there is none.
    pub best_moves: Vec<u64>,
    pub errors: Vec<(usize, Error)>,
    /// The outcomes that came from the cache, once more.
    pub cached: Vec<Outcome>,
}

impl BatchAnswer {
    fn blank(len: usize, wants_best_moves: bool) -> Self {
        let best_moves = vec![0; if wants_best_moves { len } else { 0 }];
        Self { outcomes: vec![None; len], best_moves, ..Self::default() }
    }

    fn failed(len: usize, wants_best_moves: bool, error: &Error) -> Self {
        let errors = (0..len).map(|index| (index, error.clone())).collect();
        Self { errors, ..Self::blank(len, wants_best_moves) }
    }

    fn set(&mut self, index: usize, outcome: Option<Outcome>, best_move: u64) {
        self.outcomes[index] = outcome;
        if let Some(slot) = self.best_moves.get_mut(index) {
            *slot = best_move;
        }
    }

    fn join(slices: impl IntoIterator<Item = Self>) -> Self {
        slices.into_iter().fold(Self::default(), |mut whole, slice| {
            let start = whole.outcomes.len();
            whole.outcomes.extend(slice.outcomes);
            whole.best_moves.extend(slice.best_moves);
            whole.cached.extend(slice.cached);
            whole.errors.extend(slice.errors.into_iter().map(|(at, error)| (start + at, error)));
            whole
        })
    }
}

impl Engine {
    pub async fn solve_batch(self: &Arc<Self>, batch: &mut Batch) -> BatchAnswer {
        // 1 stands in for 0, so that no solver has to skip anything.
        let mut zeros = Vec::new();
        if batch.targets.contains(&0) {
            zeros.extend((0..batch.targets.len()).filter(|&index| batch.targets[index] == 0));
            zeros.iter().for_each(|&index| batch.targets[index] = 1);
        }

        let mut answer = match (batch.game, &batch.multipliers) {
            _ if batch.needs_factors() => self.factor_batch(batch).await,
            (Game::Reach, rules) if let Some(table) = ReachTable::new(rules) => {
                reach_batch(batch, &table)
            }
            _ => self.search_batch(batch).await,
        };

        answer.errors.retain(|(index, _)| zeros.binary_search(index).is_err());
        for index in zeros {
            let error = format_args!("targets[{index}] is 0; a target must be at least 1");
            answer.errors.push((index, Reason::InvalidTarget.because(error)));
            answer.set(index, None, 0);
        }
        answer
    }

    async fn factor_batch(self: &Arc<Self>, batch: &Batch) -> BatchAnswer {
        let budget = Arc::new(Mutex::new(Budget::new(batch.budget, &self.config)));
        let wants_best_moves = batch.wants_best_moves;
        let slices = self.on_workers(&batch.targets, move |engine, targets| {
            let (left, start) = (*budget.lock(), Instant::now());
            if left.is_spent() {
                return BatchAnswer::failed(targets.len(), wants_best_moves, &left.exhausted());
            }
            let answer = engine.factor_slice(&targets, wants_best_moves);
            budget.lock().spend(start.elapsed());
            answer
        });
        BatchAnswer::join(slices.await)
    }

    fn factor_slice(&self, targets: &[u64], wants_best_moves: bool) -> BatchAnswer {
        let solve = || {
            let mut answer = BatchAnswer::blank(targets.len(), wants_best_moves);
            if wants_best_moves {
                let all: Vec<_> = (0..targets.len()).collect();
                self.settle_into(&mut answer, targets, &all, opening);
            } else {
                answer.outcomes.fill(Some(Outcome::Tie));
                let ask = |factors: &WordFactors| Some((game::exact_outcome(factors.parts())?, 0));
                self.settle_into(&mut answer, targets, &self.all_but_plain_ties(targets), ask);
            }
            answer
        };
        // Only the target that panics is to fail.
        catch_unwind(AssertUnwindSafe(solve)).unwrap_or_else(|_| match targets {
            [_] => BatchAnswer::failed(1, wants_best_moves, &Error::panicked()),
            _ => BatchAnswer::join(
                targets.chunks(1).map(|one| self.factor_slice(one, wants_best_moves)),
            ),
        })
    }

    /// The indices of the targets that a count of their small primes does not settle. It does
    /// settle two in five, so a branch on each would stall.
    fn all_but_plain_ties(&self, targets: &[u64]) -> Vec<usize> {
        let counts = self.with_factorer(|factorer| factorer.count_small_primes(targets));
        let (mut indices, mut len) = (vec![0; targets.len()], 0);
        for (index, count) in counts.into_iter().enumerate() {
            indices[len] = index;
            len += usize::from(count < game::PRIMES_THAT_TIE);
        }
        indices.truncate(len);
        indices
    }

    /// Fills in the outcomes and best moves of the targets at `indices`.
    fn settle_into(
        &self,
        answer: &mut BatchAnswer,
        targets: &[u64],
        indices: &[usize],
        ask: impl Fn(&WordFactors) -> Option<(Outcome, u64)>,
    ) {
        let targets: Vec<_> = indices.iter().map(|&index| targets[index]).collect();
        let mut work = Vec::new();
        self.with_factorer(|factorer| factorer.screen(&targets, &mut work));
        let done = |at: usize, (outcome, best_move), source| {
            answer.set(indices[at], Some(outcome), best_move);
            if source == Source::Cache {
                answer.cached.push(outcome);
            }
        };
        self.settle(&mut work, CacheScope::Costly, |_, factors| ask(factors), done);
    }

    async fn search_batch(self: &Arc<Self>, batch: &Batch) -> BatchAnswer {
        let (game, multipliers) = (batch.game, batch.multipliers.clone());
        let puzzle = move |target: u64| Puzzle {
            game,
            multipliers: multipliers.clone(),
            target: target.into(),
            position: Number::ONE,
        };
        let puzzles = Box::new(batch.targets.clone().into_iter().map(puzzle));
        let mut budget = Budget::new(batch.budget, &self.config);
        let results = self.search(puzzles, Details::default(), &mut budget, WhenFull::Fail).await;

        let mut answer = BatchAnswer::blank(results.len(), batch.wants_best_moves);
        for (index, result) in results.into_iter().enumerate() {
            match result {
                Ok(Verdict { value, best_move, .. }) => {
                    let best_move = best_move.and_then(|best| u64::try_from(best).ok());
                    answer.set(index, Some(value.outcome), best_move.unwrap_or(0));
                }
                Err(error) => answer.errors.push((index, error)),
            }
        }
        answer
    }
}

/// A few nanoseconds a target, so this runs inline.
fn reach_batch(batch: &Batch, table: &ReachTable) -> BatchAnswer {
    let targets = || batch.targets.iter().copied();
    let mut answer = BatchAnswer::default();
    answer.outcomes.extend(targets().map(|target| Some(table.outcome(target))));
    if batch.wants_best_moves {
        answer.best_moves.extend(targets().map(|target| table.best_move(target)));
    }
    answer
}

fn opening(factors: &WordFactors) -> Option<(Outcome, u64)> {
    match factors.target() {
        // The game is over, so there is no move.
        1 => Some((game::exact_outcome(factors.parts())?, 0)),
        target => {
            let (value, best_move) = game::exact_opening(target, 1, factors.parts())?;
            Some((value.outcome, best_move))
        }
    }
}
