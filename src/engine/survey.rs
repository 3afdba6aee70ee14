//! Counts the outcomes of an interval, by a formula or target by target, whichever is cheaper.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use parking_lot::Mutex;

use super::big::{Big, Need};
use super::budget::Budget;
use super::error::{Error, Reason};
use super::query::Query;
use super::route;
use super::scheduler::Call;
use super::search::{self, Task};
use super::words::Words;
use crate::factor::Number;
use crate::game::{
    BatchMethod, Counts, Details, Game, Limits, Outcome, PrimeRules, Puzzle, Refusal, Survey,
    Verdict,
};

/// The least time that one target takes on a fast CPU: below 2^32, below 2^64, and above.
const LEAST_NANOS_BY_FACTORS: [u64; 3] = [20, 100, 20_000];
/// The same for a search.
const LEAST_NANOS_BY_SEARCH: u64 = 200;
/// In the exact game, a search of one target costs far less than one of all up to it.
const FEW_SEARCHES: u32 = 256;

#[derive(Default)]
pub struct SurveyAnswer {
    pub counts: Counts,
    pub rests_on_probable_prime: bool,
}

impl SurveyAnswer {
    fn add(&mut self, verdict: &Verdict) {
        self.counts.add(verdict.value.outcome, Number::ONE);
        self.rests_on_probable_prime |= verdict.rests_on_probable_prime;
    }
}

impl Task for Survey {
    type Output = Counts;

    fn solve(&self, limits: &Limits, stop: &dyn Fn() -> bool) -> Result<Counts, Refusal> {
        self.formula().ok_or(Refusal::TooManyStates)?.count(limits, stop)
    }

    fn bytes(&self, limits: &Limits) -> usize {
        self.formula().map_or(0, |formula| formula.bytes(limits))
    }
}

pub struct Surveys {
    pub words: Words,
    pub big: Big,
    pub limits: Limits,
    pub max_budget: Duration,
}

impl Surveys {
    pub async fn count(
        &self,
        call: &Call,
        survey: Survey,
        mut budget: Budget,
    ) -> Result<SurveyAnswer, Error> {
        let (method, len) = (survey.rules.batch_method(), &survey.max - &survey.min + 1u8);
        let each = least_time_for_each(&survey, &method);
        let that_fit = Number::from(self.max_budget.as_nanos() / each.as_nanos());
        let formula_cost = survey.formula().map(|formula| formula.cost());
        let formula_is_cheaper = |&cost: &Duration| match method {
            BatchMethod::Factors(_) => Number::from(cost.as_nanos()) <= &len * each.as_nanos(),
            _ => survey.rules.game == Game::Reach || len > FEW_SEARCHES.into(),
        };

        let by_factors = matches!(method, BatchMethod::Factors(_));
        if let Some(cost) = formula_cost.filter(formula_is_cheaper) {
            // An estimate may be a few times too high for a fast CPU.
            if cost / 4 > self.max_budget {
                return Err(self.too_large(&survey, &that_fit));
            }
            match search::run_one(call, self.limits, &mut budget, survey.clone()).await {
                // In reach, the largest target alone would need as many states.
                Err(Error { reason: Reason::TooManyStates, .. })
                    if survey.rules.game == Game::Exact && !by_factors && len <= that_fit => {}
                counts => return Ok(SurveyAnswer { counts: counts?, ..SurveyAnswer::default() }),
            }
        }
        if len > that_fit {
            return Err(self.too_large(&survey, &that_fit));
        }
        match method {
            BatchMethod::Factors(rules) => self.factor_each(call, &survey, rules, budget).await,
            _ => self.search_each(call, &survey, budget).await,
        }
    }

    fn too_large(&self, survey: &Survey, that_fit: &Number) -> Error {
        let fits = |&power: &u32| {
            let max = Number::from(10u8).pow(power as usize);
            let from_one = Survey { rules: survey.rules.clone(), min: Number::ONE, max };
            from_one.formula().is_some_and(|formula| formula.cost() * 2 <= self.max_budget)
        };
        let power = (0..=Survey::MAX_BY_PRIME_COUNTS.ilog10()).rev().find(fits).unwrap_or(0);
        Reason::RequestTooLarge.because(format_args!(
            "the interval cannot be counted in {} ms (--max-budget); it may end at 10^{power} or \
             below, or else have up to {that_fit} targets of this size",
            self.max_budget.as_millis()
        ))
    }

    async fn search_each(
        &self,
        call: &Call,
        survey: &Survey,
        mut budget: Budget,
    ) -> Result<SurveyAnswer, Error> {
        let record = |answer: &mut SurveyAnswer, verdict: Result<Verdict, Error>| {
            verdict.map(|verdict| answer.add(&verdict))
        };
        let (puzzles, answer) = (puzzles(survey, survey.min.clone()), SurveyAnswer::default());
        let (answer, ending) =
            search::run_all(call, self.limits, &mut budget, puzzles, answer, record).await?;
        ending.map(|()| answer)
    }

    async fn factor_each(
        &self,
        call: &Call,
        survey: &Survey,
        rules: PrimeRules,
        mut budget: Budget,
    ) -> Result<SurveyAnswer, Error> {
        let mut answer = SurveyAnswer::default();
        if let Some(min) = route::word(&survey.min) {
            let max = route::word(&survey.max).unwrap_or(u64::MAX);
            answer.counts = self.count_words(call, rules, min, max, &mut budget).await?;
        }
        let budget = &Mutex::new(budget);
        let outcome = async |puzzle| {
            let query = Arc::new(Query {
                puzzle,
                details: Details::default(),
                wants_factorization: false,
                known_factors: Vec::new(),
                budget: None,
            });
            let before = *budget.lock();
            if before.is_spent() {
                return Err(before.exhausted());
            }
            let found = self.big.find(call, Need::Outcome(query), before).await?;
            budget.lock().spend(before.left() - found.budget.left());
            self.big.verdict(found)
        };
        let first_big = survey.min.clone().max(Number::from(u64::MAX) + 1u8);
        let outcomes = stream::iter(puzzles(survey, first_big)).map(&outcome);
        let mut outcomes = outcomes.buffer_unordered(call.workers());
        while let Some(found) = outcomes.try_next().await? {
            answer.add(&found.verdict);
        }
        Ok(answer)
    }

    async fn count_words(
        &self,
        call: &Call,
        rules: PrimeRules,
        min: u64,
        max: u64,
        budget: &mut Budget,
    ) -> Result<Counts, Error> {
        let len = usize::try_from(max - min).map_or(usize::MAX, |len| len.saturating_add(1));
        let words = self.words.clone();
        let begin = move |range: Range<usize>| {
            let targets: Vec<_> = range.map(|offset| min + offset as u64).collect();
            let (len, mut work) = (targets.len(), words.begin_openings(rules, &targets, false));
            move |stop: &dyn Fn() -> bool| {
                let (kept, openings) = work(stop)?;
                let mut counts = [0, 0, (len - kept.len()) as u32];
                for ((outcome, _), _) in openings.into_iter().flatten() {
                    counts[outcome as usize] += 1;
                }
                Some(counts)
            }
        };
        let slices = self.words.slices(len).run(call, budget, begin).await?;
        let total = |of: Outcome| slices.iter().map(|it| u64::from(it[of as usize])).sum::<u64>();
        let [first, second, ties] =
            [Outcome::FirstPlayerWins, Outcome::SecondPlayerWins, Outcome::Tie].map(total);
        if first + second + ties < len as u64 {
            return Err(if budget.is_spent() { budget.exhausted() } else { Error::panicked() });
        }
        Ok(Counts { first: first.into(), second: second.into(), ties: ties.into() })
    }
}

fn least_time_for_each(survey: &Survey, method: &BatchMethod) -> Duration {
    let size = route::word(&survey.min).map_or(2, |min| usize::from(min > u32::MAX.into()));
    Duration::from_nanos(match method {
        BatchMethod::Factors(_) => LEAST_NANOS_BY_FACTORS[size],
        _ => LEAST_NANOS_BY_SEARCH,
    })
}

/// The survey's games, from the target `first` up.
fn puzzles(survey: &Survey, first: Number) -> impl Iterator<Item = Puzzle> + Send + use<> {
    let Survey { rules, max, .. } = survey.clone();
    std::iter::successors(Some(first), |target| Some(target + 1u8))
        .take_while(move |target| *target <= max)
        .map(move |target| Puzzle { rules: rules.clone(), target, position: Number::ONE })
}
