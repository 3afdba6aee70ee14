//! Which solver a puzzle needs.

use super::limits::Meter;
use super::reach::Dense;
use super::report::Report;
use super::rules::Choices;
use super::{ByFactors, Details, Game, Limits, Puzzle, Refusal, Verdict, exact, reach};

/// A puzzle's solver, with its inputs. The variant tells the cost.
#[derive(Clone, Copy, Debug)]
pub enum Method<'a> {
    /// In bounded time: reach with dense multipliers, and an exact game that is over or is misère
    /// play with multipliers of its own.
    Formula(Formula<'a>),
    /// An unfinished exact game with default multipliers.
    Factors(ByFactors<'a>),
    /// The rest. Reach with sparse multipliers is here even when over, for the sake of its bands.
    Search(Search<'a>),
}

impl Puzzle {
    #[inline]
    pub fn method(&self) -> Method<'_> {
        let formula = |kind| Method::Formula(Formula { puzzle: self, kind });
        let search = |kind| Method::Search(Search { puzzle: self, kind });
        let misere = self.rules.misere;
        match (self.rules.game, self.rules.choices()) {
            (Game::Exact, _) if self.is_over() => formula(FormulaKind::ExactOver),
            (_, None) => Method::Factors(ByFactors { puzzle: self }),
            (Game::Exact, Some(choices)) if misere => formula(FormulaKind::ExactMisere(choices)),
            (Game::Exact, Some(choices)) => search(SearchKind::Exact(choices)),
            (Game::Reach, Some(choices)) => match choices.sparse_members() {
                None => formula(FormulaKind::Reach(Dense { choices, misere })),
                Some(members) => search(SearchKind::Reach(members)),
            },
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Formula<'a> {
    puzzle: &'a Puzzle,
    kind: FormulaKind<'a>,
}

#[derive(Clone, Copy, Debug)]
enum FormulaKind<'a> {
    Reach(Dense<'a>),
    ExactOver,
    ExactMisere(Choices<'a>),
}

impl Formula<'_> {
    #[inline]
    pub fn solve(self, details: Details, limits: &Limits) -> Result<Verdict, Refusal> {
        let puzzle = self.puzzle;
        let report = || Report::new(&puzzle.rules, details, limits);
        match self.kind {
            FormulaKind::Reach(dense) => dense.solve(puzzle, details, limits),
            FormulaKind::ExactOver => Ok(report().game_over(puzzle)),
            FormulaKind::ExactMisere(choices) => exact::solve_misere(puzzle, choices, report()),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Search<'a> {
    puzzle: &'a Puzzle,
    kind: SearchKind<'a>,
}

#[derive(Clone, Copy, Debug)]
enum SearchKind<'a> {
    Reach(&'a [u64]),
    Exact(Choices<'a>),
}

impl Search<'_> {
    /// Polls `stop` several times a millisecond.
    pub fn solve(
        self,
        details: Details,
        limits: &Limits,
        stop: &dyn Fn() -> bool,
    ) -> Result<Verdict, Refusal> {
        let puzzle = self.puzzle;
        let report = Report::new(&puzzle.rules, details, limits);
        let meter = &mut Meter::new(limits, stop);
        match self.kind {
            SearchKind::Reach(set) => reach::solve_set(puzzle, set, report, meter),
            SearchKind::Exact(Choices { members: Some(set), .. }) => {
                exact::solve_set(puzzle, set, report, meter)
            }
            SearchKind::Exact(Choices { min, max, members: None }) => {
                exact::solve_range(puzzle, min..=max, report, meter)
            }
        }
    }
}
