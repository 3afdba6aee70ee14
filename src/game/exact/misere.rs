//! Misère play of the exact game, with a range or a set.
//!
//! With one multiplier every move is forced. With more, at most one move lands on the target, so
//! nobody has to, and the game is a tie.

use super::div_exact;
use crate::factor::Number;
use crate::game::explain::{self, Short};
use crate::game::report::Report;
use crate::game::rules::Choices;
use crate::game::{Puzzle, Refusal, Run, Value, Verdict};

/// The game is not over.
pub(in crate::game) fn solve_misere(
    puzzle: &Puzzle,
    choices: Choices,
    mut report: Report,
) -> Result<Verdict, Refusal> {
    let quotient = div_exact(&puzzle.target, &puzzle.position);
    if choices.min == choices.max {
        return solve_forced(puzzle, quotient, choices.min, report);
    }
    let smallest_lands = quotient == Some(choices.min.into());
    let best_move = choices.at_least(choices.min + u64::from(smallest_lands));
    if report.wanted.moves {
        let past_max = || Number::from(choices.max) + 1u8;
        let lands = quotient.clone().unwrap_or_else(past_max);
        let runs = [
            Run { min: Number::ONE, max: &lands - 1u8, value: Value::TIE },
            Run { min: lands.clone(), max: lands.clone(), value: Value::loss(1) },
            Run { min: lands + 1u8, max: past_max(), value: Value::TIE },
        ];
        runs.into_iter().try_for_each(|run| report.add_moves_among(choices, run))?;
    }
    report.explain(|| match quotient {
        None => explain::not_a_divisor(puzzle),
        Some(_) => format!("{} Playing {best_move} keeps the tie.", explain::NOBODY_HAS_TO_LAND),
    });
    Ok(report.verdict(Value::TIE, Some(best_move.into())))
}

fn solve_forced(
    puzzle: &Puzzle,
    quotient: Option<Number>,
    only_move: u64,
    mut report: Report,
) -> Result<Verdict, Refusal> {
    let only_move = Number::from(only_move);
    let plies = quotient.and_then(|mut rest| rest.remove(&only_move).filter(|_| rest.is_one()));
    let value = plies.map_or(Value::TIE, |plies| Value::decided_in(plies as u32, true));
    if report.wanted.moves {
        report.add_move(only_move.clone(), value)?;
    }
    if report.wanted.line {
        (0..value.plies).try_for_each(|_| report.add_to_line(only_move.clone()))?;
    }
    report.explain(|| {
        let ending = match value.plies {
            0 => "The position passes the target without landing on it: a tie.".to_owned(),
            1 => explain::last_move(puzzle, &only_move),
            _ => explain::forced_moves(value),
        };
        format!("The only multiplier is {}, so every move is forced. {ending}", Short(&only_move))
    });
    Ok(report.verdict(value, Some(only_move)))
}
