//! The exact game with any set of multipliers, by a search back from the target.
//!
//! A player with any multiplier that does not divide the quotient can tie, so nearly every
//! quotient is a tie. The search visits only the others. A won quotient is a lost one times a
//! multiplier, and a lost one, other than 1, is a won one times the smallest multiplier. So each
//! lost quotient yields one suspect for each multiplier, and they are tried in ascending order.

use std::collections::{BTreeSet, HashMap};

use super::div_exact;
use crate::factor::Number;
use crate::game::limits::Effort;
use crate::game::report::Report;
use crate::game::strategy::Strategy;
use crate::game::{Outcome, Puzzle, Refusal, Value, Verdict, explain};

pub(in crate::game) fn solve_set(
    puzzle: &Puzzle,
    multipliers: &[u64],
    mut report: Report,
    effort: &mut Effort,
) -> Result<Verdict, Refusal> {
    if let Some(quotient) = div_exact(&puzzle.target, &puzzle.position) {
        let search = Search::below(&quotient, multipliers, effort)?;
        return search.verdict(puzzle, quotient, report, effort);
    }
    if report.wanted.moves {
        multipliers.iter().try_for_each(|&each| report.add_move(each.into(), Value::TIE))?;
    }
    report.explain(|| explain::not_a_divisor(puzzle));
    Ok(report.verdict(Value::TIE, Some(multipliers[0].into())))
}

/// The value of every divisor of one quotient.
struct Search<'a> {
    multipliers: &'a [u64],
    /// The plies of those that are not ties.
    decided: HashMap<Number, u32>,
    /// Those that may yet prove lost.
    suspects: BTreeSet<Number>,
}

impl<'a> Search<'a> {
    fn below(root: &Number, multipliers: &'a [u64], effort: &mut Effort) -> Result<Self, Refusal> {
        let mut search = Self { multipliers, decided: HashMap::new(), suspects: BTreeSet::new() };
        search.record_loss(Number::ONE, 0, root, effort)?;
        while let Some(suspect) = search.suspects.pop_first() {
            if let Some(plies) = search.plies_to_lose(&suspect, effort)? {
                search.record_loss(suspect, plies, root, effort)?;
            }
        }
        Ok(search)
    }

    /// `None` if some move does not lose. Every smaller quotient already has its final value.
    fn plies_to_lose(
        &self,
        quotient: &Number,
        effort: &mut Effort,
    ) -> Result<Option<u32>, Refusal> {
        let mut longest = 0;
        for &multiplier in self.multipliers {
            effort.step()?;
            let value = self.move_value(quotient, multiplier);
            if value.outcome != Outcome::SecondPlayerWins {
                return Ok(None);
            }
            longest = longest.max(value.plies);
        }
        Ok(Some(longest))
    }

    /// Also records the wins and the suspects that follow from it, if they divide `root`.
    fn record_loss(
        &mut self,
        lost: Number,
        plies: u32,
        root: &Number,
        effort: &mut Effort,
    ) -> Result<(), Refusal> {
        let cofactor = root / &lost;
        for &multiplier in self.multipliers {
            effort.step()?;
            let Some(cofactor) = self.play(&cofactor, multiplier) else { continue };
            let won = &lost * multiplier;
            if let Some(known) = self.decided.get_mut(&won) {
                *known = (plies + 1).min(*known);
                continue;
            }
            if self.play(&cofactor, self.multipliers[0]).is_some() {
                let suspect = &won * self.multipliers[0];
                effort.keep(&suspect)?;
                self.suspects.insert(suspect);
            }
            effort.keep(&won)?;
            self.decided.insert(won, plies + 1);
        }
        self.decided.insert(lost, plies);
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
        self.decided.get(quotient).map_or(Value::TIE, |&plies| Value::decided_in(plies))
    }
}
