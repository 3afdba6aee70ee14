//! `mulgame survey`: how many targets of an interval each player wins.

mod report;

use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};

use super::backend::{Backend, BackendArgs, error_in};
use super::flags::positive_duration;
use super::outage::{Outage, may_pass};
use super::rules::{GAME_HELP, RuleArgs, game_parser};
use super::screen::Screen;
use super::values::{self, Format};
use super::{block_on, logging, stdout};
use crate::engine::{CacheScope, Config};
use crate::grpc::wire::proto::query::Multipliers;
use crate::grpc::wire::proto::{Error, Game, SurveyRequest, SurveyResponse, survey_request};
use report::Report;

const EXAMPLES: &str = "\
Examples:
  mulgame survey --game exact --to 10^9
  mulgame survey --game reach --misere --from 100 --to 1000 --format csv";

/// Count the targets of an interval that each player wins
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[arg(long, ignore_case = true, value_parser = game_parser(), help = GAME_HELP)]
    game: Game,

    /// The first target
    #[arg(long, value_name = "A", default_value = "1", allow_negative_numbers = true)]
    #[arg(value_parser = values::number_flag)]
    from: String,

    /// The last target: a number, or an expression such as 10^12
    #[arg(long, value_name = "B", allow_negative_numbers = true, value_parser = values::number_flag)]
    to: String,

    #[command(flatten)]
    rules: RuleArgs,

    /// How long the count may compute [default: 5m, or the most that the server allows]
    #[arg(long, value_name = "TIME", value_parser = positive_duration)]
    budget: Option<humantime::Duration>,

    /// How to write the counts
    #[arg(long, ignore_case = true, default_value = "text")]
    format: Format,

    #[command(flatten)]
    backend: BackendArgs,
}

impl Args {
    fn request(&self) -> SurveyRequest {
        SurveyRequest {
            game: self.game.into(),
            min_target: self.from.clone(),
            max_target: self.to.clone(),
            multipliers: self.rules.multipliers().map(|multipliers| match multipliers {
                Multipliers::Range(range) => survey_request::Multipliers::Range(range),
                Multipliers::Set(set) => survey_request::Multipliers::Set(set),
            }),
            misere: self.rules.misere,
            budget_ms: self.budget.map_or(u32::MAX, values::milliseconds),
        }
    }
}

pub fn run(args: &Args) -> Result<ExitCode> {
    logging::warnings_only();
    let config = Config {
        // No target comes twice.
        cache_scope: CacheScope::Costly,
        // What plainly cannot be counted within this is refused at once.
        max_budget: args.budget.map_or(Config::MAX_BUDGET, Into::into),
        ..args.backend.engine.config()?
    };
    let counts = block_on(config.workers, async {
        let backend = args.backend.open(config).await?;
        let counts = count(&backend, args.request()).await;
        backend.close().await;
        counts?.map_err(|error| anyhow!(with_flag_names(&backend, error)))
    })?;
    let report = Report::new(&args.from, &args.to, &counts)?;
    stdout::write_lines(report.print(args.format).as_bytes())
        .context("cannot write standard output")?;
    Ok(ExitCode::SUCCESS)
}

/// The outer error is a failure to ask.
async fn count(backend: &Backend, request: SurveyRequest) -> Result<Result<SurveyResponse, Error>> {
    let server = match backend {
        Backend::Local(solver) => return Ok(solver.survey(request).await),
        Backend::Remote(server) => server,
    };
    let screen = Screen::new(true);
    let mut outage = Outage::new(backend, &screen);
    loop {
        match server.client().survey(request.clone()).await {
            Ok(response) => return Ok(Ok(response.into_inner())),
            Err(status) => match error_in(&status) {
                Some(error) if !may_pass(&status) => return Ok(Err(error)),
                _ => outage.wait(&status).await?,
            },
        }
    }
}

fn with_flag_names(backend: &Backend, error: Error) -> String {
    let text = backend.reword(error, "raise --budget").to_string();
    let text = text.replace("min_target", "--from").replace("max_target", "--to");
    match backend {
        Backend::Local(_) => text.replace("--max-budget", "--budget"),
        Backend::Remote(_) => text,
    }
}
