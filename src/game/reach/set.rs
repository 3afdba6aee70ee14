//! Reach with any set of multipliers, by a search back from the end of the game.
//!
//! The value is a step function of the need. The search sweeps the needs upwards and remembers one
//! state for each *stretch* of needs that share a value. A multiplier's worth changes only where
//! the need divided by it enters the next stretch, so the sweep jumps from one such point to the
//! next. It costs a multiplication and a heap operation for each stretch and multiplier.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use super::div_ceil;
use crate::factor::Number;
use crate::game::limits::Effort;
use crate::game::report::Report;
use crate::game::strategy::Strategy;
use crate::game::{Puzzle, Refusal, Run, Value, Verdict};

pub(in crate::game) fn solve_set(
    puzzle: &Puzzle,
    multipliers: &[u64],
    mut report: Report,
    effort: &mut Effort,
) -> Result<Verdict, Refusal> {
    let need = div_ceil(&puzzle.target, &puzzle.position);
    let largest_need = if report.wanted.bands { &puzzle.target } else { &need };
    let sweep = Sweep::up_to(largest_need, multipliers, effort)?;
    if report.wanted.bands {
        for band in sweep.bands(&puzzle.target) {
            effort.step()?;
            report.add_band(band)?;
        }
    }
    if puzzle.is_over() {
        return Ok(report.game_over(puzzle));
    }
    sweep.verdict(puzzle, need, report, effort)
}

/// The needs above the previous stretch's `top`, up to and including this one's.
struct Stretch {
    top: Number,
    plies: u32,
}

/// Where one multiplier leads from the need that the sweep has come to.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Cursor {
    /// The largest need from which it is known to lead to `stretch`.
    valid_until: Number,
    multiplier: u64,
    stretch: usize,
}

/// The value of every need from 1 to the top of the last stretch.
struct Sweep<'a> {
    multipliers: &'a [u64],
    stretches: Vec<Stretch>,
}

impl<'a> Sweep<'a> {
    /// Each turn of the loop fills in the needs for which every cursor still holds, then renews
    /// the cursor that expires first.
    fn up_to(need: &Number, multipliers: &'a [u64], effort: &mut Effort) -> Result<Self, Refusal> {
        let finished = Stretch { top: Number::ONE, plies: 0 };
        let mut sweep = Self { multipliers, stretches: vec![finished] };
        let mut cursors: BinaryHeap<_> =
            multipliers.iter().map(|&multiplier| Reverse(sweep.cursor(multiplier, 0))).collect();
        let mut replies = Replies::all_lost(multipliers.len());

        while sweep.last().top < *need {
            effort.step()?;
            let Reverse(soonest) = &mut *cursors.peek_mut().expect("a set is not empty");
            sweep.extend(&soonest.valid_until, replies.best() + 1, effort)?;

            // The cursor's stretch may have grown since the cursor was made.
            let mut renewed = sweep.cursor(soonest.multiplier, soonest.stretch);
            if renewed == *soonest {
                renewed = sweep.cursor(soonest.multiplier, soonest.stretch + 1);
                let plies = |cursor: &Cursor| sweep.stretches[cursor.stretch].plies;
                replies.replace(plies(soonest), plies(&renewed));
            }
            *soonest = renewed;
        }
        Ok(sweep)
    }

    fn cursor(&self, multiplier: u64, stretch: usize) -> Cursor {
        Cursor { valid_until: &self.stretches[stretch].top * multiplier, multiplier, stretch }
    }

    fn last(&self) -> &Stretch {
        &self.stretches[self.stretches.len() - 1]
    }

    /// Gives `plies` to the needs up to `top` that have no value yet, if there are any.
    fn extend(&mut self, top: &Number, plies: u32, effort: &mut Effort) -> Result<(), Refusal> {
        if *top <= self.last().top {
            return Ok(());
        }
        if self.stretches.pop_if(|last| last.plies == plies).is_none() {
            effort.keep(top)?;
        }
        self.stretches.push(Stretch { top: top.clone(), plies });
        Ok(())
    }

    /// The positions below `target`, in ascending order. Some runs may be empty.
    fn bands(&self, target: &Number) -> impl Iterator<Item = Run> {
        self.stretches.array_windows().rev().map(|[below, stretch]| Run {
            min: div_ceil(target, &stretch.top),
            max: div_ceil(target, &below.top) - 1u8,
            value: Value::decided_in(stretch.plies),
        })
    }
}

impl Strategy for Sweep<'_> {
    fn multipliers(&self) -> &[u64] {
        self.multipliers
    }

    fn play(&self, need: &Number, multiplier: u64) -> Option<Number> {
        Some(div_ceil(need, &multiplier.into()))
    }

    fn value(&self, need: &Number) -> Value {
        let index = self.stretches.partition_point(|stretch| stretch.top < *need);
        Value::decided_in(self.stretches[index].plies)
    }
}

/// How many multipliers leave the opponent a game of each length.
struct Replies(BTreeMap<u32, usize>);

impl Replies {
    fn all_lost(multipliers: usize) -> Self {
        Self(BTreeMap::from([(0, multipliers)]))
    }

    /// The opponent's quickest loss, or else the opponent's slowest win.
    fn best(&self) -> u32 {
        let quickest_loss = self.0.keys().find(|&plies| plies % 2 == 0);
        *quickest_loss.or_else(|| self.0.keys().next_back()).expect("a set is not empty")
    }

    fn replace(&mut self, old_plies: u32, new_plies: u32) {
        *self.0.entry(new_plies).or_default() += 1;
        self.0.entry(old_plies).and_modify(|count| *count -= 1);
        self.0.retain(|_, count| *count > 0);
    }
}
