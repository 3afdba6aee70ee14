//! The flags that `solve` and `survey` share, which say what game is played.

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::values;
use crate::grpc::wire::proto::Game;
use crate::grpc::wire::proto::query::Multipliers;

pub const GAME_HELP: &str =
    "In reach, whoever gets to the target or past it wins. In exact, passing it ties";

pub fn game_parser() -> impl TypedValueParser<Value = Game> {
    PossibleValuesParser::new(["reach", "exact"]).try_map(|name| values::game(&name))
}

#[derive(clap::Args)]
pub struct RuleArgs {
    /// Multiply by any number in this range [default: 2..9 in reach, the target's primes in exact]
    #[arg(long, value_name = "MIN..MAX", value_parser = values::range_flag)]
    range: Option<Multipliers>,

    /// Multiply by any of these numbers
    #[arg(long, value_name = "A,B", value_parser = values::set_flag, conflicts_with = "range")]
    set: Option<Multipliers>,

    /// Whoever would win by getting to the target loses instead
    #[arg(long, alias = "misère")]
    pub misere: bool,
}

impl RuleArgs {
    pub fn multipliers(&self) -> Option<Multipliers> {
        self.range.clone().or_else(|| self.set.clone())
    }
}
