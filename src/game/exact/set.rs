//! Normal play of the exact game with any set, by a search back from the target.
//!
//! A player with any multiplier that does not divide the quotient can tie, so nearly every
//! quotient is a tie. The search visits only the others. A won quotient is a lost one times a
//! multiplier, and a lost one, other than 1, is a won one times the smallest multiplier. So each
//! lost quotient yields one suspect for each multiplier, and they are tried in ascending order.

use std::collections::{BTreeMap, BTreeSet};

use super::div_exact;
use crate::factor::Number;
use crate::game::limits::Meter;
use crate::game::report::Report;
use crate::game::strategy::Strategy;
use crate::game::{Outcome, Puzzle, Refusal, Value, Verdict, explain};

pub(in crate::game) fn solve_set(
    puzzle: &Puzzle,
    multipliers: &[u64],
    mut report: Report,
    meter: &mut Meter,
) -> Result<Verdict, Refusal> {
    if let Some(quotient) = div_exact(&puzzle.target, &puzzle.position) {
        let search = Search::below(&quotient, div_exact, multipliers, meter)?;
        return search.verdict(puzzle, quotient, report, meter);
    }
    if report.wanted.moves {
        multipliers.iter().try_for_each(|&each| report.add_move(each.into(), Value::TIE))?;
    }
    report.explain(|| explain::not_a_divisor(puzzle));
    Ok(report.verdict(Value::TIE, Some(multipliers[0].into())))
}

/// The targets from 1 to `max` that do not tie from position 1, with their values.
pub(in crate::game) fn decided_up_to(
    max: &Number,
    multipliers: &[u64],
    meter: &mut Meter,
) -> Result<BTreeMap<Number, Value>, Refusal> {
    let div_floor: Divide = |dividend, divisor| (dividend >= divisor).then(|| dividend / divisor);
    Ok(Search::below(max, div_floor, multipliers, meter)?.decided)
}

/// What is left of a root for further multipliers, or `None` if the divisor does not fit in it.
type Divide = fn(&Number, &Number) -> Option<Number>;

/// The value of every quotient that fits in one root.
struct Search<'a> {
    multipliers: &'a [u64],
    divide: Divide,
    /// Those that are not ties. A hash table could not poll `stop` while it grew.
    decided: BTreeMap<Number, Value>,
    /// Those that may yet prove lost.
    suspects: BTreeSet<Number>,
}

impl<'a> Search<'a> {
    fn below(
        root: &Number,
        divide: Divide,
        multipliers: &'a [u64],
        meter: &mut Meter,
    ) -> Result<Self, Refusal> {
        let mut search =
            Self { multipliers, divide, decided: BTreeMap::new(), suspects: BTreeSet::new() };
        search.record_loss(Number::ONE, 0, root, meter)?;
        while let Some(suspect) = search.suspects.pop_first() {
            if let Some(plies) = search.plies_to_lose(&suspect, meter)? {
                search.record_loss(suspect, plies, root, meter)?;
            }
        }
        Ok(search)
    }

    /// `None` if some move does not lose. Every smaller quotient already has its final value.
    fn plies_to_lose(&self, quotient: &Number, meter: &mut Meter) -> Result<Option<u32>, Refusal> {
        let mut longest = 0;
        for &multiplier in self.multipliers {
            meter.step()?;
            let value = self.move_value(quotient, multiplier);
            if value.outcome != Outcome::SecondPlayerWins {
                return Ok(None);
            }
            longest = longest.max(value.plies);
        }
        Ok(Some(longest))
    }

    /// Also records the wins and the suspects that follow from it, if they fit in `root`.
    fn record_loss(
        &mut self,
        lost: Number,
        plies: u32,
        root: &Number,
        meter: &mut Meter,
    ) -> Result<(), Refusal> {
        let (cofactor, win) = (root / &lost, Value::win(plies + 1));
        for &multiplier in self.multipliers {
            meter.step()?;
            let Some(cofactor) = (self.divide)(&cofactor, &multiplier.into()) else { continue };
            let won = &lost * multiplier;
            if let Some(known) = self.decided.get_mut(&won) {
                *known = win.max(*known);
                continue;
            }
            if (self.divide)(&cofactor, &self.multipliers[0].into()).is_some() {
                let suspect = &won * self.multipliers[0];
                meter.keep(&suspect)?;
                self.suspects.insert(suspect);
            }
            meter.keep(&won)?;
            self.decided.insert(won, win);
        }
        self.decided.insert(lost, Value::loss(plies));
        Ok(())
    }
}

impl Strategy for Search<'_> {
    fn multipliers(&self) -> &[u64] {
        self.multipliers
    }

    fn play(&self, quotient: &Number, multiplier: u64) -> Option<Number> {
        div_exact(quotient, &multiplier.into())
    }

    fn value(&self, quotient: &Number) -> Value {
        self.decided.get(quotient).copied().unwrap_or(Value::TIE)
    }
}
