//! The flags of `mulgame solve`. `docs/cli.md` has a row for each.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::builder::NonEmptyStringValueParser;
use encoding_rs::Encoding;

use super::input;
use super::output::Detail;
use crate::cli::backend::BackendArgs;
use crate::cli::flags::positive_duration;
use crate::cli::rules::{GAME_HELP, RuleArgs, game_parser};
use crate::cli::values::{self, Format};
use crate::grpc::wire::Quoted;
use crate::grpc::wire::proto::{Details, Game, Query};

const TEXT_EXTENSIONS: [&str; 3] = ["txt", "log", "out"];

const EXAMPLES: &str = "\
Examples:
  mulgame solve --game reach 162 163 1000
  mulgame solve --game reach --set 2,9 --position 4 --details bands 100
  mulgame solve --game exact --details moves,line,explanation,factorization 12
  mulgame solve --game exact --input targets.csv --output results.csv
  seq 100 | mulgame solve --game exact --format jsonl --server 127.0.0.1:50051";

/// Say who wins, for each target or for each row of a file
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Numbers from 1 to 2^4096 - 1, or expressions such as 2^127-1 [default: those on standard input]
    #[arg(value_name = "TARGET", allow_negative_numbers = true, conflicts_with = "input")]
    pub targets: Vec<OsString>,

    #[arg(long, ignore_case = true, required_unless_present = "input")]
    #[arg(value_parser = game_parser(), help = GAME_HELP)]
    game: Option<Game>,

    /// The product so far [default: 1]
    #[arg(long, value_name = "P", allow_negative_numbers = true, value_parser = values::number_flag)]
    position: Option<String>,

    #[command(flatten)]
    rules: RuleArgs,

    /// Divisors of the target, which save factoring it
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = values::listed_number_flag)]
    known_factors: Vec<String>,

    /// How long each target may compute. A server caps it [default: 10s, or the server's]
    #[arg(long, value_name = "TIME", value_parser = positive_duration)]
    budget: Option<humantime::Duration>,

    /// What to add to each result
    #[arg(long, value_name = "A,B", value_delimiter = ',', ignore_case = true)]
    pub details: Vec<Detail>,

    /// Write each result as soon as it is ready, so that a hard target holds up no other
    #[arg(long)]
    pub any_order: bool,

    /// Read this file, or standard input for -. It has a target a line, or is CSV, TSV or JSON
    /// with `target` and any of `id`, `game`, `position`, `range`, `set` and `misere`. Flags fill in
    /// the rest
    #[arg(long, value_name = "FILE", help_heading = "Files")]
    input: Option<PathBuf>,

    /// The input's encoding, such as shift_jis [default: UTF-8, UTF-16 or Windows-1252, as found]
    #[arg(long, value_name = "NAME", value_parser = values::encoding, help_heading = "Files")]
    #[arg(conflicts_with = "targets")]
    encoding: Option<&'static Encoding>,

    /// The name of the target's column, or of its key in JSON [default: target]
    #[arg(long, value_name = "NAME", conflicts_with = "targets", help_heading = "Files")]
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    column: Option<String>,

    /// Write to this file rather than to standard output
    #[arg(long, value_name = "FILE", help_heading = "Files")]
    output: Option<PathBuf>,

    /// How to write the results [default: by the extension of --output, else text]
    #[arg(long, ignore_case = true, help_heading = "Files")]
    format: Option<Format>,

    #[command(flatten)]
    pub backend: BackendArgs,
}

impl Args {
    /// The query that each row completes.
    pub(super) fn template(&self) -> Query {
        let wants = |detail| self.details.contains(&detail);
        let details = Details {
            factorization: wants(Detail::Factorization),
            moves: wants(Detail::Moves),
            line: wants(Detail::Line),
            bands: wants(Detail::Bands),
            explanation: wants(Detail::Explanation),
            grundy: wants(Detail::Grundy),
        };
        Query {
            game: self.game.unwrap_or_default().into(),
            target: String::new(),
            position: self.position.clone().unwrap_or_default(),
            multipliers: self.rules.multipliers(),
            details: (details != Details::default()).then_some(details),
            known_factors: self.known_factors.clone(),
            budget_ms: self.budget.map_or(0, values::milliseconds),
            misere: self.rules.misere,
        }
    }

    /// `None` if the targets are arguments.
    pub(super) fn input(&self) -> Option<&Path> {
        self.targets.is_empty().then(|| self.input.as_deref().unwrap_or(Path::new("-")))
    }

    pub(super) fn input_options(&self) -> input::Options {
        input::Options { encoding: self.encoding, column: self.column.clone() }
    }

    /// `None` stands for standard output.
    pub(super) fn output(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| path.as_os_str() != "-")
    }

    pub(super) fn format(&self) -> Format {
        let by_extension = || clap::ValueEnum::from_str(self.extension()?, true).ok();
        self.format.or_else(by_extension).unwrap_or(Format::Text)
    }

    /// For an output whose name promises a format that there is not.
    pub(super) fn format_warning(&self) -> Option<String> {
        let extension = self.extension()?;
        let is_text = TEXT_EXTENSIONS.iter().any(|text| extension.eq_ignore_ascii_case(text));
        (self.format.is_none() && self.format() == Format::Text && !is_text).then(|| {
            format!(
                "warning: --output ends in {}, but gets text; the formats are text, csv and jsonl \
                 (--format)",
                Quoted(&format!(".{extension}"))
            )
        })
    }

    fn extension(&self) -> Option<&str> {
        self.output()?.extension()?.to_str()
    }
}
