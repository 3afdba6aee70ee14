//! Which solver a puzzle needs, and the way in to those that take no factorization.

use super::limits::Effort;
use super::reach::Range;
use super::report::Report;
use super::{Details, Game, Limits, Multipliers, Puzzle, Refusal, Verdict};
use super::{exact, reach};

/// How a puzzle is solved, which tells its cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// `by_formula`, in bounded time: reach with no gaps in its multipliers, and an exact game
    /// that is over.
    Formula,
    /// `by_factors`: an unfinished exact game with default multipliers.
    Factors,
    /// `by_search`: the rest. Reach with gaps is here even when over, for the sake of its bands.
    Search,
}

impl Puzzle {
    /// Which solver to call.
    #[inline]
    pub fn method(&self) -> Method {
        match self.game {
            Game::Reach if Range::of(&self.multipliers).is_some() => Method::Formula,
            Game::Exact if self.is_over() => Method::Formula,
            Game::Exact if matches!(self.multipliers, Multipliers::Default) => Method::Factors,
            Game::Reach | Game::Exact => Method::Search,
        }
    }
}

/// Solves a puzzle whose method is [`Method::Formula`], and panics on any other.
#[inline]
pub fn by_formula(puzzle: &Puzzle, details: Details, limits: &Limits) -> Result<Verdict, Refusal> {
    match (puzzle.game, Range::of(&puzzle.multipliers)) {
        (Game::Reach, Some(range)) => range.solve(puzzle, details, limits),
        (Game::Exact, _) if puzzle.is_over() => Ok(Report::new(details, limits).game_over(puzzle)),
        _ => panic!("no formula solves this puzzle"),
    }
}

/// Solves a puzzle whose method is [`Method::Search`] or [`Method::Formula`], and panics on one
/// that needs factors.
///
/// It polls `stop` several times a millisecond, except while its table of states grows.
pub fn by_search(
    puzzle: &Puzzle,
    details: Details,
    limits: &Limits,
    stop: &dyn Fn() -> bool,
) -> Result<Verdict, Refusal> {
    if puzzle.method() == Method::Formula {
        return by_formula(puzzle, details, limits);
    }
    let report = Report::new(details, limits);
    let effort = &mut Effort::new(limits, stop);
    match (puzzle.game, &puzzle.multipliers) {
        (Game::Reach, Multipliers::Set(set)) => reach::solve_set(puzzle, set, report, effort),
        (Game::Exact, Multipliers::Set(set)) => exact::solve_set(puzzle, set, report, effort),
        (Game::Exact, &Multipliers::Range { min, max }) => {
            exact::solve_range(puzzle, min..=max, report, effort)
        }
        _ => panic!("this puzzle needs factors"),
    }
}
