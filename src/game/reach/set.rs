//! Reach with any set of multipliers, by a sweep back from the end of the game.

use super::{Sweep, div_ceil};
use crate::factor::Number;
use crate::game::limits::Meter;
use crate::game::report::Report;
use crate::game::strategy::Strategy;
use crate::game::{Puzzle, Refusal, Run, Value, Verdict};

pub(in crate::game) fn solve_set(
    puzzle: &Puzzle,
    multipliers: &[u64],
    mut report: Report,
    meter: &mut Meter,
) -> Result<Verdict, Refusal> {
    let need = div_ceil(&puzzle.target, &puzzle.position);
    if report.wanted.grundy {
        // These states are freed before the next sweep, so they do not count against it.
        report.grundy = Sweep::up_to(&need, multipliers, 0, &mut meter.clone())?.label(&need);
    }
    let largest_need = if report.wanted.bands { &puzzle.target } else { &need };
    let finished = Value::decided_in(0, puzzle.rules.misere);
    let sweep = Sweep::up_to(largest_need, multipliers, finished, meter)?;
    if report.wanted.bands {
        for band in bands(&sweep, &puzzle.target) {
            meter.step()?;
            report.add_band(band)?;
        }
    }
    if puzzle.is_over() {
        return Ok(report.game_over(puzzle));
    }
    sweep.verdict(puzzle, need, report, meter)
}

/// The positions below `target`, in ascending order. Some runs may be empty.
fn bands(sweep: &Sweep<Value>, target: &Number) -> impl Iterator<Item = Run> {
    sweep.stretches.array_windows().rev().map(|[below, stretch]| Run {
        min: div_ceil(target, &stretch.top),
        max: div_ceil(target, &below.top) - 1u8,
        value: stretch.label,
    })
}

impl Strategy for Sweep<'_, Value> {
    fn multipliers(&self) -> &[u64] {
        self.multipliers
    }

    fn play(&self, need: &Number, multiplier: u64) -> Option<Number> {
        Some(div_ceil(need, &multiplier.into()))
    }

    fn value(&self, need: &Number) -> Value {
        self.label(need)
    }
}
