//! Checks requests, and turns them into the engine's types.

use std::time::Duration;

use super::proto::{self, batch_solve_request, query};
use super::{Quoted, parse_number};
use crate::engine::{Batch, Details, Error, Game, Multipliers, Number, Puzzle, Query, Reason};

/// How much one request may hold.
#[derive(Clone, Copy, Debug)]
pub struct RequestLimits {
    pub batch_targets: usize,
    pub set_values: usize,
    pub known_factors: usize,
    pub id_bytes: usize,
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
        let proto::Details { factorization, moves, line, bands, explanation } =
            query.details.unwrap_or_default();
        if bands && game == Game::Exact {
            return Err(Reason::InvalidDetails
                .because("details.bands is true in GAME_EXACT; only GAME_REACH has bands"));
        }
        Ok(Query {
            known_factors: self.known_factors(&query.known_factors, &target)?,
            puzzle: Puzzle { game, multipliers, target, position },
            details: Details { moves, line, bands, explanation },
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
        at_most(
            "targets",
            request.targets.len(),
            "values",
            self.batch_targets,
            "max-batch-targets",
        )?;
        Ok(Batch {
            game,
            multipliers,
            targets: request.targets,
            wants_best_moves: request.best_moves,
            budget: budget(request.budget_ms),
        })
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
        .because(format_args!("{field} has {count} {unit}; it may have {limit} (--{flag})")))
}
