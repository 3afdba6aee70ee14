//! Which solver a puzzle needs, and the way in to those that take no factorization.

use super::limits::Effort;
use super::reach::Range;
use super::report::Report;
use super::{Details, Game, Limits, Multipliers, Puzzle, Refusal, Value, Verdict};
use super::{exact, explain, reach};

/// How a puzzle is solved, which tells its cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// [`by_formula`], in bounded time: reach with no gaps in its multipliers, and an exact game
    /// that is over.
    Formula,
    /// [`by_factors`](super::by_factors): an unfinished exact game with default multipliers.
    Factors,
    /// [`by_search`]: the rest. Reach with gaps is here even when over, for the sake of its bands.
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
        (Game::Exact, _) if puzzle.is_over() => Ok(game_over(puzzle, Report::new(details, limits))),
        _ => panic!("no formula solves this puzzle"),
    }
}

/// Solves a puzzle whose method is [`Method::Search`], and panics on any other.
///
/// It gives up within about a millisecond of `stop` turning true.
pub fn by_search(
    puzzle: &Puzzle,
    details: Details,
    limits: &Limits,
    stop: &dyn Fn() -> bool,
) -> Result<Verdict, Refusal> {
    assert_eq!(puzzle.method(), Method::Search);
    let report = Report::new(details, limits);
    let effort = &mut Effort::new(limits, stop);
    match (puzzle.game, &puzzle.multipliers) {
        (Game::Reach, Multipliers::Set(set)) => reach::solve_set(puzzle, set, report, effort),
        (Game::Exact, Multipliers::Set(set)) => exact::solve_set(puzzle, set, report, effort),
        (Game::Exact, &Multipliers::Range { min, max }) => {
            exact::solve_range(puzzle, min..=max, report, effort)
        }
        _ => unreachable!("these rules need no search"),
    }
}

/// The verdict on a position that is at least the target.
pub(super) fn game_over(puzzle: &Puzzle, mut report: Report) -> Verdict {
    let overshot = puzzle.game == Game::Exact && puzzle.position != puzzle.target;
    let value = if overshot { Value::TIE } else { Value::decided_in(0) };
    report.explain(|| explain::game_over(puzzle, value));
    Verdict { game_over: true, ..report.verdict(value, None) }
}
