//! Chooses and runs the next piece of work on a factorization.

use dashu_int::ops::BitTest;

use super::schedule::{self, Schedule};
use super::{Factorization, Stop, Stopped, ecm, poll, rho, sieve};
use crate::factor::{Kernel, Number, WordFactorer};

/// How long a caller of [`Factorization::advance`] can spare its thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stint {
    /// Only steps of a few milliseconds may run.
    Short,
    /// Any step may run, the sieve too.
    Long,
}

/// Why [`Factorization::advance`] returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// A base was split, or its kind was found.
    Learned,
    /// Every base was prime already.
    Complete,
    /// `stop` turned true.
    Stopped,
    /// The next step takes a [`Stint::Long`].
    NeedsLong,
}

/// Splits one composite completely, or fails with no divisors.
type Sieve = fn(&Number, Stop) -> Result<Vec<Number>, Stopped>;

impl Factorization {
    /// Works until it has learned something, and otherwise for as long as `stint` and `stop` allow.
    /// Every finished curve counts towards the [`effort`](Self::effort), whatever the result.
    pub fn advance(
        &mut self,
        kernel: Kernel,
        stint: Stint,
        stop: &(dyn Fn() -> bool + Sync),
    ) -> Step {
        self.advance_with(sieve::split, kernel, stint, stop).unwrap_or(Step::Stopped)
    }

    pub(super) fn advance_with(
        &mut self,
        sieve: Sieve,
        kernel: Kernel,
        stint: Stint,
        stop: Stop,
    ) -> Result<Step, Stopped> {
        while let Some(index) = self.least_searched(kernel) {
            poll(stop)?;
            if stint == Stint::Short && !self.is_next_step_short(index, kernel) {
                return Ok(Step::NeedsLong);
            }
            if self.test_one() || self.search(index, sieve, kernel, stop)? {
                return Ok(Step::Learned);
            }
        }
        Ok(Step::Complete)
    }

    /// The open part that will have had the least time after its next curve. Sharing time rather
    /// than curves keeps a small composite from waiting on a huge one.
    fn least_searched(&self, kernel: Kernel) -> Option<usize> {
        self.open().min_by_key(|&index| {
            let base = &self.parts()[index].base;
            let is_word = u64::try_from(base).is_ok();
            (!is_word, Schedule::new(base, kernel).time_for(self.progress[index].curves))
        })
    }

    fn is_next_step_short(&self, index: usize, kernel: Kernel) -> bool {
        if let Some(untested) = self.first_untested() {
            return self.parts()[untested].base.bit_len() <= schedule::SHORT_TEST_BITS;
        }
        let (base, progress) = (&self.parts()[index].base, self.progress[index]);
        let schedule = Schedule::new(base, kernel);
        u64::try_from(base).is_ok()
            || schedule.is_round_short(progress.curves) && !schedule.is_sieve_due(progress)
    }

    /// Takes one step on a composite part, and returns whether that split it.
    fn search(
        &mut self,
        index: usize,
        sieve: Sieve,
        kernel: Kernel,
        stop: Stop,
    ) -> Result<bool, Stopped> {
        let base = self.parts()[index].base.clone();
        if let Ok(word) = u64::try_from(&base) {
            return Ok(self.learn_all(word_primes(word, kernel)));
        }
        let before = self.progress[index];
        if before.curves == 0 && self.learn_all(rho::split(&base)) {
            return Ok(true);
        }

        // A round of curves comes before every sieve, so that a forged effort cannot hide a small
        // factor behind minutes of sieving.
        let schedule = Schedule::new(&base, kernel);
        let round = ecm::round(&base, kernel, schedule.level(before.curves), before.curves, stop)?;
        self.progress[index].curves = before.curves.saturating_add(round.curves);
        if self.learn_all(round.divisors) {
            return Ok(true);
        }

        if schedule.is_sieve_due(before) {
            if self.learn_all(sieve(&base, stop)?) {
                return Ok(true);
            }
            // A failure is nearly always the number's fault, but a lack of threads passes.
            self.progress[index].sieve_after = self.progress[index].curves.saturating_mul(4);
        }
        Ok(false)
    }

    fn learn_all(&mut self, divisors: impl IntoIterator<Item = Number>) -> bool {
        let mut changed = false;
        for divisor in divisors {
            changed |= self.learn(&divisor);
        }
        changed
    }
}

fn word_primes(word: u64, kernel: Kernel) -> Vec<Number> {
    let mut factored = Vec::new();
    WordFactorer::new(kernel).factor(&[word], &mut factored);
    factored.iter().flat_map(|factors| factors.parts()).map(|part| part.base.into()).collect()
}
