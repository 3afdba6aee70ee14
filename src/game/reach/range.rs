//! Reach with every multiplier from `min` to `max`, in closed form.
//!
//! Whatever one player does, the other can make the *round* of two moves worth at least
//! `min * max` by playing `max`, or at most that by playing `min`. So the game is whole rounds and
//! then a rest, which the first player either covers in one move or does not.

use super::div_ceil;
use crate::factor::Number;
use crate::game::explain::{self, Short};
use crate::game::report::Report;
use crate::game::{Details, Limits, Multipliers, Outcome, Puzzle, Refusal, Run, Value, Verdict};

/// Multipliers with no gaps.
#[derive(Clone, Copy, Debug)]
pub(in crate::game) struct Range {
    pub min: u64,
    pub max: u64,
}

impl Range {
    /// `None` for a set with gaps.
    #[inline]
    pub fn of(multipliers: &Multipliers) -> Option<Self> {
        match *multipliers {
            Multipliers::Default => Some(Self { min: 2, max: 9 }),
            Multipliers::Range { min, max } => Some(Self { min, max }),
            Multipliers::Set(ref set) => {
                let (min, max) = (*set.first()?, *set.last()?);
                (max - min + 1 == set.len() as u64).then_some(Self { min, max })
            }
        }
    }

    #[inline]
    pub fn solve(
        self,
        puzzle: &Puzzle,
        details: Details,
        limits: &Limits,
    ) -> Result<Verdict, Refusal> {
        match (u64::try_from(&puzzle.target), u64::try_from(&puzzle.position)) {
            (Ok(target), Ok(position)) if position < target && !details.any() => {
                let (value, best_move) = self.small_opening(target, position);
                Ok(Verdict::plain(value, Some(best_move.into())))
            }
            _ => self.analyse(puzzle, Report::new(details, limits)),
        }
    }

    /// The value and the best move, when the need is `rounds` whole rounds times `rest`, which
    /// is more than 1 and at most one round.
    #[inline]
    fn opening(self, rounds: u32, rest: u128) -> (Value, u64) {
        if rest <= u128::from(self.max) {
            (Value::decided_in(2 * rounds + 1), self.min.max(rest as u64))
        } else {
            (Value::decided_in(2 * rounds + 2), self.min)
        }
    }

    #[inline]
    fn small_opening(self, target: u64, mut position: u64) -> (Value, u64) {
        // A product that saturates is at least the target, as the true one is.
        let round = self.min.saturating_mul(self.max);
        let mut rounds = 0;
        while position.saturating_mul(round) < target {
            position *= round;
            rounds += 1;
        }
        self.opening(rounds, target.div_ceil(position).into())
    }

    fn big_opening(self, need: &Number) -> (Value, u64) {
        let rounds = (need - 1u8).ilog(&self.round());
        let rest = div_ceil(need, &self.round().pow(rounds));
        self.opening(rounds as u32, rest.try_into().expect("the rest is at most one round"))
    }

    fn round(self) -> Number {
        Number::from(self.min) * self.max
    }

    fn analyse(self, puzzle: &Puzzle, mut report: Report) -> Result<Verdict, Refusal> {
        if report.wanted.bands {
            self.bands(&puzzle.target).try_for_each(|band| report.add_band(band))?;
        }
        if puzzle.is_over() {
            return Ok(report.game_over(puzzle));
        }
        let need = div_ceil(&puzzle.target, &puzzle.position);
        let (value, best_move) = self.big_opening(&need);
        if report.wanted.moves {
            self.moves(&need).try_for_each(|run| report.add_moves(run))?;
        }
        if report.wanted.line {
            self.line(need, value.plies).try_for_each(|step| report.add_to_line(step))?;
        }
        report.explain(|| self.explanation(puzzle, value, best_move));
        Ok(report.verdict(value, Some(best_move.into())))
    }

    /// The positions below `target`, in ascending order.
    fn bands(self, target: &Number) -> impl Iterator<Item = Run> {
        let mut bands = Vec::new();
        let mut above = target.clone();
        for (plies, divisor) in (1..).zip([self.max, self.min].into_iter().cycle()) {
            if above.is_one() {
                break;
            }
            let min = div_ceil(&above, &divisor.into());
            bands.push(Run { min: min.clone(), max: above - 1u8, value: Value::decided_in(plies) });
            above = min;
        }
        bands.into_iter().rev()
    }

    /// A move is a position in the game whose target is the need, so its bands sort the moves.
    /// The runs that lie outside the range come out empty.
    fn moves(self, need: &Number) -> impl Iterator<Item = Run> {
        let finishing =
            Run { min: need.clone(), max: self.max.into(), value: Value::decided_in(0) };
        self.bands(need).chain([finishing]).map(move |band| Run {
            min: band.min.max(self.min.into()),
            max: band.max.min(self.max.into()),
            value: band.value.one_ply_earlier(),
        })
    }

    /// The loser plays `min`. The winner plays just enough to leave only whole rounds.
    fn line(self, mut need: Number, plies: u32) -> impl Iterator<Item = Number> {
        let mut whole_rounds = self.round().pow((plies as usize - 1) / 2);
        (1..=plies).rev().map(move |plies_left| {
            let mut multiplier = Number::from(self.min);
            if plies_left % 2 == 1 {
                multiplier = multiplier.max(div_ceil(&need, &whole_rounds));
                whole_rounds /= self.round();
            }
            need = div_ceil(&need, &multiplier);
            multiplier
        })
    }

    fn explanation(self, puzzle: &Puzzle, value: Value, best_move: u64) -> String {
        let (Self { min, max }, plies) = (self, value.plies);
        if plies == 1 {
            return explain::immediate_win(puzzle, &best_move.into());
        }
        let losing_plies = plies - plies % 2;
        let losing = self.bands(&puzzle.target).find(|band| band.value.plies == losing_plies);
        let losing = losing.expect("the loser moves from some position");
        let (low, high) = (Short(&losing.min), Short(&losing.max));
        let (position, target) = (Short(&puzzle.position), Short(&puzzle.target));
        let conclusion = if value.outcome == Outcome::FirstPlayerWins {
            let next = &puzzle.position * best_move;
            format!(
                "Playing {best_move} takes the position from {position} to {}, inside that band, \
                 so the first player wins in {plies} plies.",
                Short(&next)
            )
        } else {
            format!("The position {position} is inside that band, so the second player wins.")
        };
        format!(
            "Dividing the target {target} by {max} and {min} in turn, rounding up, marks off bands \
             of positions that win and lose in turn. Whoever moves from the band {low} to {high} \
             loses in {losing_plies} plies, since every multiplier leads to the winning band above \
             it. {conclusion}"
        )
    }
}
