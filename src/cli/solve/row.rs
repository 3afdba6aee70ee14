//! One question, from any kind of input.

use std::fmt::Display;

use compact_str::CompactString;
use strum::EnumCount;

use crate::cli::expression::Mistake;
use crate::cli::number::{Comma, digits};
use crate::cli::values::{self, trim};
use crate::engine::Reason;
use crate::grpc::wire::Quoted;
use crate::grpc::wire::proto::query::Multipliers;
use crate::grpc::wire::proto::{Game, Query};

/// What a column, or a key of a JSON object, can give.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    strum::Display,
    strum::EnumCount,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Field {
    Id,
    Target,
    Game,
    Position,
    Range,
    Set,
    #[strum(to_string = "misere", serialize = "misère")]
    Misere,
}

/// Something for each [`Field`], in its order.
pub type Fields<T> = [T; Field::COUNT];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    Arguments,
    File,
}

/// Short texts are inline, so that a usual row passes between threads with no allocation.
#[derive(Debug, PartialEq)]
pub struct Row {
    /// Its line or argument, from 1.
    pub place: u64,
    pub id: CompactString,
    /// Plain digits, or the text as it was found if that is no number.
    pub target: CompactString,
    /// Or why the row cannot be read.
    rules: Result<Rules, String>,
}

/// What a row may say in place of the flags.
#[derive(Debug, PartialEq)]
struct Rules {
    game: Option<Game>,
    position: Option<CompactString>,
    multipliers: Option<Multipliers>,
    misere: Option<bool>,
}

impl Row {
    /// An empty text is a field that the row leaves out.
    #[inline]
    pub fn new(place: u64, texts: Fields<&str>, comma: Comma) -> Self {
        let [id, target, rest @ ..] = texts.map(trim);
        let (target, rules) = match digits(target, comma) {
            Ok(digits) => (digits, Rules::read(rest, comma)),
            Err(flaw) => (target.into(), Err(invalid(Field::Target, target, flaw))),
        };
        Self { place, id: id.into(), target, rules }
    }

    pub fn of_target(place: u64, target: &str) -> Self {
        Self::new(place, ["", target, "", "", "", "", ""], Comma::Groups)
    }

    /// A target on the command line, which may be an expression.
    pub fn of_argument(place: u64, text: &str) -> Self {
        match values::evaluated(text) {
            Ok(target) => Self::of_target(place, &target),
            Err(why @ Mistake::TooLarge) => {
                let message = format_args!("target is {}; {why}", Quoted(text));
                Self::failed(place, "", text, Reason::NumberTooLarge.because(message))
            }
            Err(why) => Self::of_bad_target(place, text, why),
        }
    }

    pub fn of_bad_target(place: u64, target: &str, why: impl Display) -> Self {
        Self::failed(place, "", target, invalid(Field::Target, target, why))
    }

    /// `state` is what the target is instead, such as "missing".
    pub fn without_target(place: u64, id: &str, state: &str) -> Self {
        Self::failed(
            place,
            id,
            "",
            Reason::InvalidTarget.because(format_args!("target is {state}")),
        )
    }

    /// A row whose fields cannot be told apart.
    pub fn malformed(place: u64, id: &str, cause: impl Display) -> Self {
        Self::failed(place, id, "", format_args!("MALFORMED_ROW: {cause}"))
    }

    fn failed(place: u64, id: &str, target: &str, error: impl Display) -> Self {
        Self { place, id: trim(id).into(), target: target.into(), rules: Err(error.to_string()) }
    }

    /// Adds to the error of a row that cannot be read.
    pub fn with_advice(self, advice: &str) -> Self {
        Self { rules: self.rules.map_err(|error| format!("{error} ({advice})")), ..self }
    }

    pub fn is_readable(&self) -> bool {
        self.rules.is_ok()
    }

    /// Why the row makes no query with `template`.
    #[inline]
    pub fn fault(&self, template: &Query) -> Option<&str> {
        self.complete_rules(template).err()
    }

    /// `template` fills in what the row leaves out. `None` if the row has a [`fault`](Self::fault).
    #[inline]
    pub fn query(&self, template: &Query) -> Option<Query> {
        let Rules { game, position, multipliers, misere } = self.complete_rules(template).ok()?;
        Some(Query {
            game: game.map_or(template.game, Into::into),
            target: self.target.as_str().to_owned(),
            position: position.as_deref().unwrap_or(&template.position).to_owned(),
            multipliers: multipliers.as_ref().or(template.multipliers.as_ref()).cloned(),
            known_factors: template.known_factors.clone(),
            misere: misere.unwrap_or(template.misere),
            ..*template
        })
    }

    #[inline]
    fn complete_rules(&self, template: &Query) -> Result<&Rules, &str> {
        let rules = self.rules.as_ref().map_err(String::as_str)?;
        if rules.game.is_none() && template.game() == Game::Unspecified {
            return Err("INVALID_GAME: the row names no game; pass --game reach or --game exact");
        }
        Ok(rules)
    }
}

impl Rules {
    #[inline]
    fn read([game, position, range, set, misere]: [&str; 5], comma: Comma) -> Result<Self, String> {
        let game = optional(Field::Game, game, values::game)?;
        let position = optional(Field::Position, position, |text| digits(text, comma))?;
        if !range.is_empty() && !set.is_empty() {
            return Err(invalid(Field::Set, set, "it must be empty in a row that has a range"));
        }
        let range = optional(Field::Range, range, values::range)?;
        let set = optional(Field::Set, set, values::set)?;
        let misere = optional(Field::Misere, misere, values::boolean)?;
        Ok(Self { game, position, multipliers: range.or(set), misere })
    }
}

#[inline]
fn optional<T, E: Display>(
    field: Field,
    text: &str,
    parse: impl FnOnce(&str) -> Result<T, E>,
) -> Result<Option<T>, String> {
    (!text.is_empty()).then(|| parse(text).map_err(|why| invalid(field, text, why))).transpose()
}

/// Worded as the engine words its own errors.
#[cold]
fn invalid(field: Field, text: &str, why: impl Display) -> String {
    let reason = match field {
        Field::Game | Field::Misere => Reason::InvalidGame,
        Field::Position => Reason::InvalidPosition,
        Field::Range | Field::Set => Reason::InvalidMultipliers,
        Field::Id | Field::Target => Reason::InvalidTarget,
    };
    reason.because(format_args!("{field} is {}; {why}", Quoted(text))).to_string()
}
