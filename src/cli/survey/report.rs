//! A survey's counts and shares, in each format.

use anyhow::{Context, Result, ensure};

use crate::cli::values::Format;
use crate::engine::Number;
use crate::grpc::wire::proto::SurveyResponse;

/// A share is rounded to nine decimals.
const SHARE_UNITS: u32 = 1_000_000_000;
const CSV_HEADER: &str =
    "from,to,targets,first,second,tie,first_share,second_share,tie_share,probable_prime";

/// Numbers that may be big are strings, so that no reader of JSON rounds them.
#[derive(serde::Serialize)]
pub struct Report<'a> {
    from: &'a str,
    to: &'a str,
    targets: String,
    first: String,
    second: String,
    tie: String,
    first_share: f64,
    second_share: f64,
    tie_share: f64,
    probable_prime: bool,
}

impl<'a> Report<'a> {
    pub fn new(from: &'a str, to: &'a str, response: &SurveyResponse) -> Result<Self> {
        let parse = |count: &str| count.parse::<Number>().context("a count is not a number");
        let counts = [
            parse(&response.first_player_wins)?,
            parse(&response.second_player_wins)?,
            parse(&response.ties)?,
        ];
        let targets: Number = counts.iter().sum();
        ensure!(!targets.is_zero(), "the counts are all 0");
        // In whole numbers, since a count may be too large for a double.
        let [first_share, second_share, tie_share] = counts.each_ref().map(|count| {
            let units = (count * SHARE_UNITS + (&targets >> 1)) / &targets;
            units.to_f64().value() / f64::from(SHARE_UNITS)
        });
        let [first, second, tie] = counts.map(|count| count.to_string());
        Ok(Self {
            from,
            to,
            targets: targets.to_string(),
            first,
            second,
            tie,
            first_share,
            second_share,
            tie_share,
            probable_prime: response.rests_on_probable_prime,
        })
    }

    pub fn print(&self, format: Format) -> String {
        match format {
            Format::Text => self.text(),
            Format::Csv => self.csv(),
            Format::Jsonl => serde_json::to_string(self).expect("the keys are strings") + "\n",
        }
    }

    fn text(&self) -> String {
        let width = self.targets.len();
        let mut text = format!("{:<20}{}\n", "targets", self.targets);
        for (name, count, share) in [
            ("first player wins", &self.first, self.first_share),
            ("second player wins", &self.second, self.second_share),
            ("ties", &self.tie, self.tie_share),
        ] {
            text += &format!("{name:<20}{count:>width$}  {:8.4}%\n", 100.0 * share);
        }
        if self.probable_prime {
            text += "(the counts rest on a probable prime)\n";
        }
        text
    }

    fn csv(&self) -> String {
        let Self { from, to, targets, first, second, tie, probable_prime, .. } = self;
        let shares = format!("{},{},{}", self.first_share, self.second_share, self.tie_share);
        format!(
            "{CSV_HEADER}\n{from},{to},{targets},{first},{second},{tie},{shares},{probable_prime}\n"
        )
    }
}
