//! Reads the best move, every move's value and the best line out of a finished search.

use super::limits::Meter;
use super::report::Report;
use super::{Puzzle, Refusal, Value, Verdict, explain};
use crate::factor::Number;

/// A solved game. Its state is the factor by which the position has yet to grow.
pub(super) trait Strategy {
    /// In ascending order.
    fn multipliers(&self) -> &[u64];

    /// The state after a move, or `None` if the move puts the target out of reach.
    fn play(&self, state: &Number, multiplier: u64) -> Option<Number>;

    /// The value for the player to move.
    fn value(&self, state: &Number) -> Value;

    fn move_value(&self, state: &Number, multiplier: u64) -> Value {
        self.play(state, multiplier).map_or(Value::TIE, |next| self.value(&next).one_ply_earlier())
    }

    /// The smallest move that keeps the value of an unfinished game.
    fn best_move(&self, state: &Number, meter: &mut Meter) -> Result<u64, Refusal> {
        let value = self.value(state);
        for &multiplier in self.multipliers() {
            meter.step()?;
            if self.move_value(state, multiplier) == value {
                return Ok(multiplier);
            }
        }
        unreachable!("a state's value is that of its best move")
    }

    /// The verdict on an unfinished `puzzle`, which is at `state`.
    fn verdict(
        &self,
        puzzle: &Puzzle,
        mut state: Number,
        mut report: Report,
        meter: &mut Meter,
    ) -> Result<Verdict, Refusal> {
        let value = self.value(&state);
        let best_move = self.best_move(&state, meter)?;
        if report.wanted.moves {
            for &multiplier in self.multipliers() {
                meter.step()?;
                report.add_move(multiplier.into(), self.move_value(&state, multiplier))?;
            }
        }
        if report.wanted.line {
            for _ in 0..value.plies {
                let multiplier = self.best_move(&state, meter)?;
                report.add_to_line(multiplier.into())?;
                state = self.play(&state, multiplier).expect("a decided game ends at the target");
            }
        }
        report.explain(|| explain::searched(puzzle, value, best_move));
        Ok(report.verdict(value, Some(best_move.into())))
    }
}
