//! Checks requests, and turns them into the engine's types.

use std::time::Duration;

use super::number::{Quoted, parse_number};
use super::proto::{self, batch_solve_request, query, survey_request};
use super::targets::FactorTargets;
use crate::engine::{
    Batch, Call, Details, Error, Failure, Game, Held, Multipliers, Number, Puzzle, Query, Reason,
    Rules, Survey, Targets,
};

/// How much one request may hold.
#[derive(Clone, Copy, Debug)]
pub struct RequestLimits {
    pub batch_targets: usize,
    pub set_values: usize,
    pub known_factors: usize,
    pub id_bytes: usize,
}

/// Where the answer to each target of a `Factor` call comes from.
pub struct FactorLayout {
    pub(super) positions: Vec<Position>,
    pub(super) failures: Vec<(usize, Failure)>,
    pub(super) held: Held,
}

pub(super) enum Position {
    Word,
    Big,
    Failed,
}

/// The digits in a query, which tell how long it takes to check.
#[inline]
pub fn text_bytes(query: &proto::Query) -> usize {
    let hints = query.known_factors.iter().map(String::len).sum::<usize>();
    query.target.len() + query.position.len() + hints
}

impl RequestLimits {
    pub const DEFAULT: Self =
        Self { batch_targets: 65_536, set_values: 1024, known_factors: 64, id_bytes: 256 };

    #[inline]
    pub fn query(&self, query: Option<&proto::Query>) -> Result<Query, Error> {
        let query = query.ok_or_else(|| {
            Reason::InvalidGame.because("query is unset; it must have a game and a target")
        })?;
        let game = game(query.game)?;
        let target = parse_number(&query.target, "target", Reason::InvalidTarget)?;
        let position = match query.position.as_str() {
            "" => Number::ONE,
            text => parse_number(text, "position", Reason::InvalidPosition)?,
        };
        let multipliers = match &query.multipliers {
            None => Multipliers::Default,
            Some(query::Multipliers::Range(wire)) => range(wire)?,
            Some(query::Multipliers::Set(wire)) => self.set(wire)?,
        };
        let proto::Details { factorization, moves, line, bands, explanation, grundy } =
            query.details.unwrap_or_default();
        if bands && game == Game::Exact {
            return Err(Reason::InvalidDetails
                .because("details.bands is true in GAME_EXACT; only GAME_REACH has bands"));
        }
        if grundy && (game == Game::Exact || query.misere) {
            let place = if query.misere { "with misere" } else { "in GAME_EXACT" };
            return Err(Reason::InvalidDetails.because(format_args!(
                "details.grundy is true {place}; only normal play of GAME_REACH has Grundy values"
            )));
        }
        let rules = Rules { game, multipliers, misere: query.misere };
        Ok(Query {
            known_factors: self.known_factors(&query.known_factors, &target)?,
            puzzle: Puzzle { rules, target, position },
            details: Details { moves, line, bands, explanation, grundy },
            wants_factorization: factorization,
            budget: budget(query.budget_ms),
        })
    }

    pub fn batch(&self, request: proto::BatchSolveRequest) -> Result<Batch, Error> {
        let game = game(request.game)?;
        let multipliers = match &request.multipliers {
            None => Multipliers::Default,
            Some(batch_solve_request::Multipliers::Range(wire)) => range(wire)?,
            Some(batch_solve_request::Multipliers::Set(wire)) => self.set(wire)?,
        };
        self.check_targets(request.targets.len())?;
        Ok(Batch {
            rules: Rules { game, multipliers, misere: request.misere },
            targets: request.targets,
            wants_best_moves: request.best_moves,
            budget: budget(request.budget_ms),
        })
    }

    pub fn survey(
        &self,
        request: &proto::SurveyRequest,
    ) -> Result<(Survey, Option<Duration>), Error> {
        let game = game(request.game)?;
        let min = match request.min_target.as_str() {
            "" => Number::ONE,
            text => parse_number(text, "min_target", Reason::InvalidTarget)?,
        };
        let max = parse_number(&request.max_target, "max_target", Reason::InvalidTarget)?;
        if min > max {
            return Err(Reason::InvalidTarget.because(format_args!(
                "min_target is {}; it must be at most max_target, which is {}",
                Quoted(&request.min_target),
                Quoted(&request.max_target)
            )));
        }
        let multipliers = match &request.multipliers {
            None => Multipliers::Default,
            Some(survey_request::Multipliers::Range(wire)) => range(wire)?,
            Some(survey_request::Multipliers::Set(wire)) => self.set(wire)?,
        };
        let rules = Rules { game, multipliers, misere: request.misere };
        Ok((Survey { rules, min, max }, budget(request.budget_ms)))
    }

    /// Parses, on a worker, the targets that are still text. A bad one fails alone.
    pub async fn factor(
        &self,
        call: &Call,
        FactorTargets { words, rest }: FactorTargets,
    ) -> Result<(Targets, FactorLayout, Option<Duration>), Error> {
        // A target's text and then its error, or its place in the lists and then its factors.
        const BYTES_PER_TARGET: usize = 200;
        let count = words.len();
        self.check_targets(count)?;
        let digits = rest.targets.iter().map(String::len).sum::<usize>();
        let held = call.hold(count * BYTES_PER_TARGET + 4 * digits);
        let layout =
            FactorLayout { positions: Vec::with_capacity(count), failures: Vec::new(), held };
        let targets = Targets { words: Vec::with_capacity(count), big: Vec::new() };
        let mut texts = rest.targets.into_iter();
        let parse = move |(targets, layout): &mut (Targets, FactorLayout), word: u64| {
            let index = layout.positions.len();
            let field = format_args!("targets[{index}]");
            let number = match word {
                0 => parse_number(&texts.next().unwrap_or_default(), field, Reason::InvalidTarget)
                    .map(|it| u64::try_from(&it).map_err(|_| it)),
                word => Ok(Ok(word)),
            };
            layout.positions.push(match number {
                Ok(Ok(word)) => {
                    targets.words.push(word);
                    Position::Word
                }
                Ok(Err(big)) => {
                    targets.big.push(big);
                    Position::Big
                }
                Err(error) => {
                    layout.failures.push((index, error.into()));
                    Position::Failed
                }
            });
        };
        let (targets, layout) = call.fold(words.into_iter(), (targets, layout), parse).await?;
        Ok((targets, layout, budget(rest.budget_ms)))
    }

    fn check_targets(&self, count: usize) -> Result<(), Error> {
        at_most("targets", count, "values", self.batch_targets, "max-batch-targets")
    }

    #[inline]
    pub fn check_id(&self, id: &str) -> Result<(), Error> {
        at_most("id", id.len(), "bytes", self.id_bytes, "max-id-length")
    }

    fn set(&self, set: &proto::MultiplierSet) -> Result<Multipliers, Error> {
        at_most("set.values", set.values.len(), "values", self.set_values, "max-set-values")?;
        let mut values = set.values.clone();
        values.sort_unstable();
        values.dedup();
        match values.first() {
            Some(2..) => Ok(Multipliers::Set(values.into())),
            Some(least) => Err(Reason::InvalidMultipliers
                .because(format_args!("set.values has {least}; each value must be at least 2"))),
            None => Err(Reason::InvalidMultipliers
                .because("set.values is empty; it must have at least one value of 2 or more")),
        }
    }

    #[inline]
    fn known_factors(&self, texts: &[String], target: &Number) -> Result<Vec<Number>, Error> {
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        at_most("known_factors", texts.len(), "values", self.known_factors, "max-known-factors")?;
        let check = |(index, text): (usize, &String)| {
            let field = format_args!("known_factors[{index}]");
            let factor = parse_number(text, field, Reason::InvalidKnownFactor)?;
            if (target % &factor).is_zero() {
                return Ok(factor);
            }
            Err(Reason::InvalidKnownFactor
                .because(format_args!("{field} is {}; it must divide the target", Quoted(text))))
        };
        texts.iter().enumerate().map(check).collect()
    }
}

#[inline]
fn game(number: i32) -> Result<Game, Error> {
    const ACCEPTED: &str = "it must be GAME_REACH or GAME_EXACT";
    match proto::Game::try_from(number) {
        Ok(proto::Game::Reach) => Ok(Game::Reach),
        Ok(proto::Game::Exact) => Ok(Game::Exact),
        Ok(proto::Game::Unspecified) => {
            Err(Reason::InvalidGame.because(format_args!("game is GAME_UNSPECIFIED; {ACCEPTED}")))
        }
        Err(_) => Err(Reason::InvalidGame.because(format_args!("game is {number}; {ACCEPTED}"))),
    }
}

fn range(
    &proto::MultiplierRange { min, max }: &proto::MultiplierRange,
) -> Result<Multipliers, Error> {
    if 2 <= min && min <= max {
        return Ok(Multipliers::Range { min, max });
    }
    Err(Reason::InvalidMultipliers
        .because(format_args!("range is {min}..{max}; it must have 2 <= min <= max")))
}

fn budget(milliseconds: u32) -> Option<Duration> {
    (milliseconds > 0).then(|| Duration::from_millis(milliseconds.into()))
}

#[inline]
fn at_most(field: &str, count: usize, unit: &str, limit: usize, flag: &str) -> Result<(), Error> {
    if count <= limit {
        return Ok(());
    }
    Err(Reason::RequestTooLarge
        .because(format_args!("{field} has more than {limit} {unit} (--{flag})")))
}
