//! Runs game searches: for a short stint at once, and what is left in the hard lane.

use std::iter::Peekable;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use super::budget::{Budget, SHORT_STINT};
use super::lanes::Turn;
use super::{Engine, Error, WhenFull};
use crate::game::{self, Details, Method, Puzzle, Refusal, Verdict};

/// Made as they are needed, so that a batch takes little memory while it waits.
pub type Puzzles = Box<dyn Iterator<Item = Puzzle> + Send>;

struct Searches {
    engine: Arc<Engine>,
    puzzles: Peekable<Puzzles>,
    details: Details,
    budget: Budget,
    results: Vec<Result<Verdict, Error>>,
}

impl Engine {
    /// One result for each puzzle, in order. They share the budget, and none needs factors.
    pub(super) async fn search(
        self: &Arc<Self>,
        puzzles: Puzzles,
        details: Details,
        budget: &mut Budget,
        when_full: WhenFull,
    ) -> Vec<Result<Verdict, Error>> {
        let (engine, puzzles) = (Arc::clone(self), puzzles.peekable());
        let searches = Searches { engine, puzzles, details, budget: *budget, results: Vec::new() };
        let mut searches = searches.run(self.lanes.short.turn().await, SHORT_STINT).await;
        if searches.puzzles.peek().is_some() && !searches.budget.is_spent() {
            match self.lanes.queue_up(when_full).await {
                Ok(place) => {
                    searches = searches.run(self.lanes.hard_turn(place).await, Duration::MAX).await;
                }
                Err(full) => searches.fail_the_rest(|| full.clone()),
            }
        }
        *budget = searches.budget;
        searches.fail_the_rest(|| budget.exhausted());
        searches.results
    }
}

impl Searches {
    async fn run(mut self, turn: Turn, stint: Duration) -> Self {
        turn.run(move |abandoned| {
            let mut budget = self.budget;
            budget
                .spend_on(stint, |over| self.search_until(&|| over() || abandoned.is_cancelled()));
            Self { budget, ..self }
        })
        .await
    }

    fn search_until(&mut self, stop: &dyn Fn() -> bool) {
        while let Some(puzzle) = self.puzzles.peek().filter(|_| !stop()) {
            let solve = || match puzzle.method() {
                Method::Search => game::by_search(puzzle, self.details, &self.engine.limits, stop),
                _ => game::by_formula(puzzle, self.details, &self.engine.limits),
            };
            self.results.push(match catch_unwind(AssertUnwindSafe(solve)) {
                Ok(Ok(verdict)) => Ok(verdict),
                Ok(Err(Refusal::Stopped)) => return,
                Ok(Err(refusal)) => Err(self.engine.explain(refusal)),
                Err(_) => Err(Error::panicked()),
            });
            self.puzzles.next();
        }
    }

    fn fail_the_rest(&mut self, error: impl Fn() -> Error) {
        self.results.extend(self.puzzles.by_ref().map(|_| Err(error())));
    }
}
