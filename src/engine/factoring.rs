//! Factors a list of targets of any size within one budget, the easy ones first.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, stream};
use parking_lot::Mutex;

use super::big::{Big, Need};
use super::budget::{Budget, SHORT_ATTEMPT};
use super::error::Error;
use super::refine::Answers;
use super::scheduler::Call;
use super::words::Words;
use crate::factor::{Factorization, Number, WordFactors};

/// Each round gives a big target this many times as long as the round before.
const GROWTH: u32 = 4;
/// Less would all go on starting and stopping.
const MIN_TIME: Duration = Duration::from_micros(500);

/// Nonzero targets, by their size.
#[derive(Default)]
pub struct Targets {
    pub words: Vec<u64>,
    pub big: Vec<Number>,
}

pub struct Factored<T> {
    /// What was made of each slice of the words, in order.
    pub words: Vec<T>,
    /// The words after those, which the budget did not reach.
    pub unreached: Vec<u64>,
    /// One for each, and partial if the budget ran out.
    pub big: Vec<Result<Arc<Factorization>, Error>>,
}

pub struct Factoring {
    pub words: Words,
    pub big: Big,
}

impl Factoring {
    pub async fn factor<T: Send + 'static>(
        &self,
        call: &Call,
        Targets { words: targets, big }: Targets,
        mut budget: Budget,
        then: fn(Answers<WordFactors>) -> T,
    ) -> Result<Factored<T>, Error> {
        let mut slices = self.words.slices(targets.len());
        slices.minds_deadline = true;
        let targets = Arc::new(targets);
        let (words, all) = (self.words.clone(), Arc::clone(&targets));
        let begin = move |range: Range<usize>| {
            let (len, mut work) = (range.len(), words.begin_factoring(&all[range]));
            move |stop: &dyn Fn() -> bool| Some((len, then(work(stop)?)))
        };
        let (lens, words): (Vec<_>, _) =
            slices.run(call, &mut budget, begin).await?.into_iter().unzip();
        let unreached = targets[lens.iter().sum()..].to_vec();
        Ok(Factored { words, unreached, big: self.factor_big(call, big, budget).await? })
    }

    /// Goes round the unfinished targets, which loses nothing since work on a target resumes.
    async fn factor_big(
        &self,
        call: &Call,
        targets: Vec<Number>,
        budget: Budget,
    ) -> Result<Vec<Result<Arc<Factorization>, Error>>, Error> {
        if targets.is_empty() {
            return Ok(Vec::new());
        }
        let big = self.big.clone();
        let recall = move |all: &mut Vec<_>, target| all.push(Ok(big.recall(&target)));
        let mut results = call.fold(targets.into_iter(), Vec::new(), recall).await?;
        let is_open =
            |it: &Result<Arc<Factorization>, _>| it.as_ref().is_ok_and(|it| !it.is_complete());
        let mut open: Vec<_> = (0..results.len()).filter(|&at| is_open(&results[at])).collect();

        let budget = &Mutex::new(budget);
        let is_over = || {
            let budget = budget.lock();
            budget.is_spent() || budget.time_to_answer().is_zero()
        };
        let mut allowance = SHORT_ATTEMPT;
        while !open.is_empty() && !is_over() {
            let share = budget.lock().left() / open.len() as u32;
            // When all can run at once, none is kept waiting by a longer round.
            let all_at_once = open.len() <= call.workers();
            let time = if all_at_once { share } else { allowance.min(share) }.max(MIN_TIME);
            let mut round: Vec<_> =
                open.iter().filter_map(|&at| Some((at, results[at].clone().ok()?))).collect();
            round.sort_by(|(_, a), (_, b)| a.target().cmp(b.target()));

            let work = async |(at, known): (usize, Arc<Factorization>)| {
                let before = budget.lock().up_to(time);
                let found = self.big.find(call, Need::MoreFactors(known), before).await;
                let left = found.as_ref().map_or(before.left(), |found| found.budget.left());
                budget.lock().spend(before.left() - left);
                (at, found.map(|found| found.known))
            };
            let round = round.into_iter().take_while(|_| !is_over());
            let mut round = stream::iter(round).map(&work).buffer_unordered(call.workers());
            while let Some((at, result)) = round.next().await {
                results[at] = result;
            }
            open.retain(|&at| is_open(&results[at]));
            allowance = allowance.saturating_mul(GROWTH);
        }
        Ok(results)
    }
}
