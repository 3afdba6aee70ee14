//! Labels every need up to some bound, under any set of multipliers.
//!
//! A *label*, which is a value or a Grundy value, is a step function of the need. The sweep goes
//! through the needs upwards and remembers one state for each *stretch* of needs that share a
//! label. What a multiplier leads to changes only where the need divided by it enters the next
//! stretch, so the sweep jumps from one such point to the next. It costs a multiplication and a
//! heap operation for each stretch and multiplier.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use crate::factor::Number;
use crate::game::limits::Meter;
use crate::game::{Refusal, Value};

/// What a need is worth, as a function of what its moves lead to.
pub(in crate::game) trait Label: Copy + Ord {
    /// Takes the labels that the moves lead to: ascending, distinct and at least one.
    fn before(next: impl Iterator<Item = Self>) -> Self;
}

impl Label for Value {
    fn before(mut next: impl Iterator<Item = Self>) -> Self {
        next.next().expect("a set is not empty").one_ply_earlier()
    }
}

/// A Grundy value is the least that no move leads to.
impl Label for u32 {
    fn before(next: impl Iterator<Item = Self>) -> Self {
        next.zip(0..).take_while(|(label, rank)| label == rank).count() as u32
    }
}

/// The needs above the previous stretch's `top`, up to and including this one's.
pub(in crate::game) struct Stretch<L> {
    pub top: Number,
    pub label: L,
}

/// Where one multiplier leads from the need that the sweep has come to.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Cursor {
    /// The largest need from which it is known to lead to `stretch`.
    valid_until: Number,
    multiplier: u64,
    stretch: usize,
}

/// The label of every need from 1 to the top of the last stretch.
pub(in crate::game) struct Sweep<'a, L> {
    pub multipliers: &'a [u64],
    pub stretches: Vec<Stretch<L>>,
}

impl<'a, L: Label> Sweep<'a, L> {
    /// `finished` is the label of need 1.
    ///
    /// Each turn of the loop fills in the needs for which every cursor still holds, then renews
    /// the cursor that expires first.
    pub fn up_to(
        need: &Number,
        multipliers: &'a [u64],
        finished: L,
        meter: &mut Meter,
    ) -> Result<Self, Refusal> {
        let stretches = vec![Stretch { top: Number::ONE, label: finished }];
        let mut sweep = Self { multipliers, stretches };
        let mut cursors: BinaryHeap<_> =
            multipliers.iter().map(|&multiplier| Reverse(sweep.cursor(multiplier, 0))).collect();
        let mut cursors_by_label = BTreeMap::from([(finished, multipliers.len())]);

        while sweep.last().top < *need {
            meter.step()?;
            let Reverse(soonest) = &mut *cursors.peek_mut().expect("a set is not empty");
            sweep.extend(
                &soonest.valid_until,
                L::before(cursors_by_label.keys().copied()),
                meter,
            )?;

            // The cursor's stretch may have grown since the cursor was made.
            let mut renewed = sweep.cursor(soonest.multiplier, soonest.stretch);
            if renewed == *soonest {
                renewed = sweep.cursor(soonest.multiplier, soonest.stretch + 1);
                let label = |cursor: &Cursor| sweep.stretches[cursor.stretch].label;
                *cursors_by_label.entry(label(&renewed)).or_default() += 1;
                cursors_by_label.entry(label(soonest)).and_modify(|count| *count -= 1);
                cursors_by_label.retain(|_, count| *count > 0);
            }
            *soonest = renewed;
        }
        Ok(sweep)
    }

    pub fn label(&self, need: &Number) -> L {
        self.stretches[self.stretches.partition_point(|stretch| stretch.top < *need)].label
    }

    fn cursor(&self, multiplier: u64, stretch: usize) -> Cursor {
        Cursor { valid_until: &self.stretches[stretch].top * multiplier, multiplier, stretch }
    }

    fn last(&self) -> &Stretch<L> {
        &self.stretches[self.stretches.len() - 1]
    }

    /// Gives `label` to the needs up to `top` that have none yet, if there are any.
    fn extend(&mut self, top: &Number, label: L, meter: &mut Meter) -> Result<(), Refusal> {
        if *top <= self.last().top {
            return Ok(());
        }
        if self.stretches.pop_if(|last| last.label == label).is_none() {
            meter.keep(top)?;
        }
        self.stretches.push(Stretch { top: top.clone(), label });
        Ok(())
    }
}
