//! `mulgame factor`: prints what GNU `factor` prints.

mod input;
mod lines;

use std::ffi::OsString;
use std::pin::pin;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::ArgAction;
use futures_util::{Stream, StreamExt, TryStreamExt};
use tokio_util::task::AbortOnDropHandle;

use super::flags::EngineArgs;
use super::{block_on, complain, exit_code, logging, stdout};
use crate::engine::{Call, Config, Engine, Targets};
use input::Job;
use lines::Powers;

const EXAMPLES: &str = "\
Examples:
  mulgame factor 1000 18446744073709551617
  mulgame factor -h '2^128-1' '30!'
  seq 100 | mulgame factor";

/// Print the prime factors of numbers, as GNU factor does
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, version, display_name = "mulgame", disable_help_flag = true)]
// As with GNU's, a flag may be cut short or given twice.
#[command(infer_long_args = true, args_override_self = true)]
pub struct Args {
    /// Numbers below 2^4096, or expressions such as 2^127-1 [default: the numbers on standard input]
    #[arg(value_name = "N", allow_negative_numbers = true)]
    numbers: Vec<OsString>,

    /// Print 2^3 rather than 2 2 2
    #[arg(short = 'h', long)]
    exponents: bool,

    /// Print help
    #[arg(long, action = ArgAction::Help)]
    help: (),

    #[command(flatten)]
    engine: EngineArgs,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    logging::warnings_only();
    let config = Config {
        default_budget: Duration::MAX,
        max_budget: Duration::MAX,
        ..args.engine.config()?
    };
    let powers = if args.exponents { Powers::Exponents } else { Powers::Repeated };
    block_on(config.workers, async {
        let engine = args.engine.open(config).await?;
        let jobs = match args.numbers.is_empty() {
            true => input::from_stdin().left_stream(),
            false => input::from_arguments(&args.numbers).right_stream(),
        };
        let result = print(&engine, jobs, powers).await;
        engine.close().await;
        result
    })
}

async fn print(
    engine: &Arc<Engine>,
    jobs: impl Stream<Item = Result<Job>>,
    powers: Powers,
) -> Result<ExitCode> {
    // Tasks of their own go on while this thread reads and writes.
    let call = engine.caller(None).call(None).waiting_for_queue();
    let start = |job| {
        let task = AbortOnDropHandle::new(tokio::spawn(lines(
            Arc::clone(engine),
            call.clone(),
            job,
            powers,
        )));
        async { Ok(task.await?) }
    };
    let mut results = pin!(jobs.map_ok(start).try_buffered(engine.config().workers.get() + 1));
    let mut any_failed = false;
    while let Some(result) = results.try_next().await? {
        match result {
            Ok(texts) => texts
                .iter()
                .try_for_each(|text| stdout::write_lines(text))
                .context("cannot write standard output")?,
            Err(message) => {
                complain(message);
                any_failed = true;
            }
        }
    }
    Ok(exit_code(any_failed))
}

async fn lines(
    engine: Arc<Engine>,
    call: Call,
    job: Job,
    powers: Powers,
) -> Result<Vec<Vec<u8>>, String> {
    match job {
        Job::Words(words) => {
            let lines = engine.factor_words(&call, words, move |it| powers.word_lines(it));
            lines.await.map_err(|error| error.to_string())
        }
        Job::Zero => Ok(vec![b"0:\n".to_vec()]),
        Job::Big(number) => {
            let targets = Targets { words: Vec::new(), big: vec![number.clone()] };
            let factored = engine.factor(&call, targets, None).await;
            let factorization =
                factored.and_then(|mut it| it.big.remove(0)).map_err(|error| error.to_string())?;
            let parts = factorization.parts().iter();
            let mut text = Vec::new();
            powers.push_line(&mut text, number, parts.map(|part| (&part.base, part.exponent)));
            Ok(vec![text])
        }
        Job::Bad(message) => Err(message),
    }
}
