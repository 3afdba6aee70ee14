//! Counts the outcomes of every target in an interval, from position 1, without solving each.

mod counts;
mod prime_counts;
mod shapes;

use std::time::Duration;

use dashu_int::ops::BitTest;

pub use counts::Counts;
use prime_counts::PrimeCounts;

use super::limits::Meter;
use super::reach::{Dense, Stretch, Sweep};
use super::rules::Choices;
use super::{Game, Limits, Outcome, Refusal, Rules, Value, exact};
use crate::factor::Number;

/// The targets from `min` to `max`, with `1 <= min <= max`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Survey {
    pub rules: Rules,
    pub min: Number,
    pub max: Number,
}

impl Survey {
    /// The exact game with default multipliers has a formula up to this target.
    pub const MAX_BY_PRIME_COUNTS: u64 = 100_000_000_000_000;

    /// `None` only for the exact game with default multipliers, past
    /// [`MAX_BY_PRIME_COUNTS`](Self::MAX_BY_PRIME_COUNTS).
    pub fn formula(&self) -> Option<SurveyFormula<'_>> {
        let misere = self.rules.misere;
        let kind = match (self.rules.game, self.rules.choices()) {
            (_, None) => {
                let max = u64::try_from(&self.max).ok();
                let max = max.filter(|&max| max <= Self::MAX_BY_PRIME_COUNTS)?;
                Kind::Primes { below: u64::try_from(&self.min).ok()? - 1, max }
            }
            (Game::Reach, Some(choices)) => match choices.sparse_members() {
                None => Kind::Bands(Dense { choices, misere }),
                Some(members) => Kind::Sweep(members),
            },
            (Game::Exact, Some(choices)) => Kind::Exact(choices),
        };
        Some(SurveyFormula { survey: self, kind })
    }

    /// Counts those of the targets from `min` to `max` that lie in the survey.
    fn add(&self, counts: &mut Counts, min: &Number, max: &Number, outcome: Outcome) {
        let (min, max) = (min.max(&self.min), max.min(&self.max));
        if min <= max {
            counts.add(outcome, max - min + 1u8);
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct SurveyFormula<'a> {
    survey: &'a Survey,
    kind: Kind<'a>,
}

#[derive(Clone, Copy, Debug)]
enum Kind<'a> {
    Bands(Dense<'a>),
    Sweep(&'a [u64]),
    Exact(Choices<'a>),
    /// The targets above `below`, up to `max`.
    Primes {
        below: u64,
        max: u64,
    },
}

impl SurveyFormula<'_> {
    /// An estimate of the time. A search's time is not known beforehand, so this is the least that
    /// it takes; it costs about as much as solving the largest target alone.
    pub fn cost(&self) -> Duration {
        const PER_BIT: Duration = Duration::from_nanos(100);
        match self.kind {
            Kind::Primes { below, max } => PrimeCounts::cost(below) + PrimeCounts::cost(max),
            _ => PER_BIT * self.survey.max.bit_len() as u32,
        }
    }

    /// The most memory that it may hold, beyond a few numbers.
    pub fn bytes(&self, limits: &Limits) -> usize {
        match self.kind {
            Kind::Bands(_) => 0,
            Kind::Sweep(_) | Kind::Exact(_) => limits.search_bytes(),
            Kind::Primes { max, .. } => PrimeCounts::bytes(max),
        }
    }

    /// Polls `stop` several times a millisecond.
    pub fn count(&self, limits: &Limits, stop: &dyn Fn() -> bool) -> Result<Counts, Refusal> {
        let (survey, meter) = (self.survey, &mut Meter::new(limits, stop));
        let misere = survey.rules.misere;
        let mut counts = match self.kind {
            Kind::Bands(dense) => self.add_up(dense.stretches(), meter)?,
            Kind::Sweep(set) => {
                let sweep = Sweep::up_to(&survey.max, set, Value::decided_in(0, misere), meter)?;
                self.add_up(sweep.stretches, meter)?
            }
            Kind::Exact(choices) => self.count_exact(choices, meter)?,
            Kind::Primes { below, max } => {
                let [first_below, second_below] = shapes::wins_up_to(below, misere, meter)?;
                let [first, second] = shapes::wins_up_to(max, misere, meter)?;
                let (first, second) = (first - first_below, second - second_below);
                Counts { first: first.into(), second: second.into(), ties: Number::ZERO }
            }
        };
        counts.ties = &survey.max - &survey.min + 1u8 - &counts.first - &counts.second;
        Ok(counts)
    }

    /// From position 1, a target is its own need.
    fn add_up(
        &self,
        stretches: impl IntoIterator<Item = Stretch<Value>>,
        meter: &mut Meter,
    ) -> Result<Counts, Refusal> {
        let (mut counts, mut bottom) = (Counts::default(), Number::ONE);
        for Stretch { top, label } in stretches {
            meter.step()?;
            self.survey.add(&mut counts, &bottom, &top, label.outcome);
            if top >= self.survey.max {
                break;
            }
            bottom = top + 1u8;
        }
        Ok(counts)
    }

    /// Counts only the wins, which are few.
    fn count_exact(&self, choices: Choices, meter: &mut Meter) -> Result<Counts, Refusal> {
        let (survey, Choices { min, max, members }) = (self.survey, choices);
        let misere = survey.rules.misere;
        let mut counts = Counts::default();
        let mut add = |min: &Number, max: &Number, plies| {
            survey.add(&mut counts, min, max, Value::decided_in(plies, misere).outcome);
        };
        if misere && min < max {
            add(&Number::ONE, &Number::ONE, 0);
        } else if members.is_none() && exact::is_wide(min, max) {
            add(&Number::ONE, &Number::ONE, 0);
            add(&min.into(), &max.into(), 1);
        } else {
            // With one multiplier, misère play lasts as long as normal play.
            let set = members.map_or_else(|| Vec::from_iter(min..=max), Vec::from);
            for (target, value) in exact::decided_up_to(&survey.max, &set, meter)? {
                meter.step()?;
                add(&target, &target, value.plies);
            }
        }
        Ok(counts)
    }
}
