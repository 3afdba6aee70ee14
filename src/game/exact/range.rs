//! Normal play of the exact game, with a range of multipliers.
//!
//! With three or more of them, no quotient but 1 is lost. So the first player wins at once if the
//! quotient is a multiplier, and ties otherwise. A move loses if it leaves the opponent that win.

use std::ops::RangeInclusive;

use super::{div_exact, solve_set};
use crate::game::explain::{self, Short};
use crate::game::limits::Meter;
use crate::game::report::Report;
use crate::game::{Puzzle, Refusal, Run, Value, Verdict};

/// Whether a range has at least three multipliers.
pub(in crate::game) fn is_wide(min: u64, max: u64) -> bool {
    max - min >= 2
}

pub(in crate::game) fn solve_range(
    puzzle: &Puzzle,
    range: RangeInclusive<u64>,
    mut report: Report,
    meter: &mut Meter,
) -> Result<Verdict, Refusal> {
    let (min, max) = (*range.start(), *range.end());
    if !is_wide(min, max) {
        return solve_set(puzzle, &Vec::from_iter(range), report, meter);
    }
    let quotient = div_exact(&puzzle.target, &puzzle.position);
    let game = WideRange { min, max, quotient: quotient.as_ref().and_then(|q| q.try_into().ok()) };

    let (value, best_move) = game.opening();
    if report.wanted.moves {
        game.list_moves(&mut report, meter)?;
    }
    if report.wanted.line && value != Value::TIE {
        report.add_to_line(best_move.into())?;
    }
    report.explain(|| match &quotient {
        None => explain::not_a_divisor(puzzle),
        Some(quotient) if value != Value::TIE => explain::last_move(puzzle, quotient),
        Some(quotient) => format!(
            "Winning at once would take the multiplier {}, which is not from {min} to {max}. With \
             three or more consecutive multipliers there is no slower win, since some move always \
             denies the opponent a finish. Here {best_move} does, so the game is a tie.",
            Short(quotient)
        ),
    });
    Ok(report.verdict(value, Some(best_move.into())))
}

/// A game with at least three multipliers.
struct WideRange {
    min: u64,
    max: u64,
    /// `None` if there is none, or if it is too large for any two moves.
    quotient: Option<u128>,
}

impl WideRange {
    fn opening(&self) -> (Value, u64) {
        if let Some(winner) = self.winning_move() {
            return (Value::win(1), winner);
        }
        // This is short: no 128-bit number has a hundred consecutive divisors.
        let safe = (self.min..=self.max).find(|&each| self.winning_reply(each).is_none());
        (Value::TIE, safe.expect("some move of a wide range does not lose"))
    }

    fn as_multiplier(&self, number: u128) -> Option<u64> {
        u64::try_from(number).ok().filter(|number| (self.min..=self.max).contains(number))
    }

    fn winning_move(&self) -> Option<u64> {
        self.as_multiplier(self.quotient?)
    }

    fn winning_reply(&self, multiplier: u64) -> Option<u64> {
        let quotient =
            self.quotient.filter(|quotient| quotient.is_multiple_of(multiplier.into()))?;
        self.as_multiplier(quotient / u128::from(multiplier))
    }

    /// Losing moves come in pairs whose product is the quotient. These may be the smaller of one.
    fn suspects(&self) -> impl Iterator<Item = u64> {
        self.quotient.into_iter().flat_map(|quotient| {
            let low = quotient.div_ceil(self.max.into()).max(self.min.into());
            let high = quotient.isqrt().min(self.max.into());
            // An odd quotient has no even divisor.
            let odd = quotient % 2;
            (low | odd..=high).step_by(1 + odd as usize).map(|suspect| suspect as u64)
        })
    }

    fn list_moves(&self, report: &mut Report, meter: &mut Meter) -> Result<(), Refusal> {
        let loss = Value::loss(2);
        // The moves between two listed ones; an empty run if there are none.
        let ties = |above: u64, max: u64| Run {
            min: (u128::from(above) + 1).into(),
            max: max.into(),
            value: Value::TIE,
        };
        let mut listed_up_to = self.min - 1;
        let mut list = |multiplier: u64, value| {
            report.add_moves(ties(listed_up_to, multiplier - 1))?;
            listed_up_to = multiplier;
            report.add_move(multiplier.into(), value)
        };

        let mut larger_losers = Vec::new();
        for suspect in self.suspects() {
            meter.step()?;
            if let Some(partner) = self.winning_reply(suspect) {
                list(suspect, loss)?;
                larger_losers.extend((partner != suspect).then_some(partner));
            }
        }
        larger_losers.into_iter().rev().try_for_each(|loser| list(loser, loss))?;
        if let Some(winner) = self.winning_move() {
            list(winner, Value::win(1))?;
        }
        report.add_moves(ties(listed_up_to, self.max))
    }
}
