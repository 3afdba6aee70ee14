//! Reach with a range or a dense set, from `min` to `max`, in closed form.
//!
//! Whatever one player does, the other can make the *round* of two moves worth at least
//! `min * max` by playing `max`, or at most that by playing `min`. So the game is whole rounds and
//! then a *rest*, more than 1 and at most one round, which takes one ply or two.

use super::{Stretch, div_ceil};
use crate::factor::Number;
use crate::game::explain::{self, Short};
use crate::game::report::Report;
use crate::game::rules::Choices;
use crate::game::{Details, Limits, Puzzle, Refusal, Run, Value, Verdict};

/// The rules of a game in which no multiplier is more than `min` times the one before.
#[derive(Clone, Copy, Debug)]
pub(in crate::game) struct Dense<'a> {
    pub choices: Choices<'a>,
    pub misere: bool,
}

impl Dense<'_> {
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
            _ => self.analyse(puzzle, Report::new(&puzzle.rules, details, limits)),
        }
    }

    /// The largest need that takes `plies`, divided by the largest that takes one ply less.
    #[inline]
    pub fn growth(self, plies: u32) -> u64 {
        if self.value(plies).is_win() { self.choices.max } else { self.choices.min }
    }

    /// Every need from 1 up, without end.
    pub fn stretches(self) -> impl Iterator<Item = Stretch<Value>> {
        (0..).scan(Number::ONE, move |top, plies| {
            let stretch = Stretch { top: top.clone(), label: self.value(plies) };
            *top *= self.growth(plies + 1);
            Some(stretch)
        })
    }

    #[inline]
    fn value(self, plies: u32) -> Value {
        Value::decided_in(plies, self.misere)
    }

    fn round(self) -> Number {
        Number::from(self.choices.min) * self.choices.max
    }

    /// The value and the best move, when the need is `rounds` whole rounds times `rest`.
    #[inline]
    fn opening(self, rounds: u32, rest: u128) -> (Value, u64) {
        let value = self.value(2 * rounds + if rest <= self.growth(1).into() { 1 } else { 2 });
        let enough = match (value.is_win(), self.misere) {
            (false, _) => 0,
            (true, false) => rest,
            (true, true) => rest.div_ceil(self.choices.min.into()),
        };
        (value, self.choices.at_least(enough as u64))
    }

    #[inline]
    fn small_opening(self, target: u64, mut position: u64) -> (Value, u64) {
        // A product that saturates is at least the target, as the true one is.
        let round = self.choices.min.saturating_mul(self.choices.max);
        let mut rounds = 0;
        while position.saturating_mul(round) < target {
            position *= round;
            rounds += 1;
        }
        self.opening(rounds, target.div_ceil(position).into())
    }

    fn rounds_and_rest(self, need: &Number) -> (u32, u128) {
        let rounds = (need - 1u8).ilog(&self.round());
        let rest = div_ceil(need, &self.round().pow(rounds));
        (rounds as u32, rest.try_into().expect("the rest is at most one round"))
    }

    fn analyse(self, puzzle: &Puzzle, mut report: Report) -> Result<Verdict, Refusal> {
        if report.wanted.bands {
            self.bands(&puzzle.target).try_for_each(|band| report.add_band(band))?;
        }
        if puzzle.is_over() {
            return Ok(report.game_over(puzzle));
        }
        let need = div_ceil(&puzzle.target, &puzzle.position);
        let (rounds, rest) = self.rounds_and_rest(&need);
        let (value, best_move) = self.opening(rounds, rest);
        if report.wanted.moves {
            self.moves(&need).try_for_each(|run| report.add_moves_among(self.choices, run))?;
        }
        if report.wanted.line {
            self.line(need, value.plies).try_for_each(|step| report.add_to_line(step.into()))?;
        }
        if report.wanted.grundy && value.is_win() {
            report.grundy = (rest - 1).ilog(self.choices.min.into()) + 1;
        }
        report.explain(|| self.explanation(puzzle, value, best_move));
        Ok(report.verdict(value, Some(best_move.into())))
    }

    /// The positions below `target`, in ascending order.
    fn bands(self, target: &Number) -> impl Iterator<Item = Run> {
        let mut bands = Vec::new();
        let mut above = target.clone();
        while !above.is_one() {
            let plies = bands.len() as u32 + 1;
            let min = div_ceil(&above, &self.growth(plies).into());
            bands.push(Run { min: min.clone(), max: above - 1u8, value: self.value(plies) });
            above = min;
        }
        bands.into_iter().rev()
    }

    /// A move is a position in the game whose target is the need, so its bands sort the moves.
    /// The runs cover illegal moves too.
    fn moves(self, need: &Number) -> impl Iterator<Item = Run> {
        let finishing =
            Run { min: need.clone(), max: self.choices.max.into(), value: self.value(0) };
        let bands = self.bands(need).chain([finishing]);
        bands.map(|band| Run { value: band.value.one_ply_earlier(), ..band })
    }

    /// The loser plays `min`. The winner plays just enough to leave a need of one ply less.
    fn line(self, mut need: Number, plies: u32) -> impl Iterator<Item = u64> {
        let mut largest_next: Number =
            (1..plies).map(|each| Number::from(self.growth(each))).product();
        (0..plies).rev().map(move |plies_after| {
            let enough = u64::try_from(div_ceil(&need, &largest_next));
            let multiplier = self.choices.at_least(enough.expect("`max` is enough"));
            largest_next /= self.growth(plies_after);
            need = div_ceil(&need, &multiplier.into());
            multiplier
        })
    }

    fn explanation(self, puzzle: &Puzzle, value: Value, best_move: u64) -> String {
        let plies = value.plies;
        if plies == 1 {
            return explain::last_move(puzzle, &best_move.into());
        }
        let losing_plies = plies - u32::from(value.is_win());
        let losing = self.bands(&puzzle.target).find(|band| band.value.plies == losing_plies);
        let losing = losing.expect("the loser moves from some position");
        let (low, high) = (Short(&losing.min), Short(&losing.max));
        let (position, target) = (Short(&puzzle.position), Short(&puzzle.target));
        let loses = if losing_plies == 1 {
            "at once, since every multiplier reaches the target".to_owned()
        } else {
            format!(
                "in {losing_plies} plies, since every multiplier leads to the winning band above it"
            )
        };
        let conclusion = if value.is_win() {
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
            "Dividing the target {target} by {} and {} in turn, rounding up, marks off bands of \
             positions that win and lose in turn. Whoever moves from the band {low} to {high} \
             loses {loses}. {conclusion}",
            self.growth(1),
            self.growth(2)
        )
    }
}
