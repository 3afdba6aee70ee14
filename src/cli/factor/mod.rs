//! `mulgame factor`: prints what GNU `factor` prints.

mod input;
mod lines;
mod local;
mod output;
mod remote;

use std::ffi::OsString;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use clap::ArgAction;
use futures_util::StreamExt;

use super::backend::{Backend, BackendArgs};
use super::outage::Outage;
use super::screen::Screen;
use super::sieve_bar::SieveBar;
use super::{block_on, exit_code, logging};
use crate::engine::Config;
use lines::Powers;
use output::Output;
use remote::Session;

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
    backend: BackendArgs,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    logging::warnings_only();
    let config = Config {
        default_budget: Duration::MAX,
        max_budget: Duration::MAX,
        ..args.backend.engine.config()?
    };
    let powers = if args.exponents { Powers::Exponents } else { Powers::Repeated };
    let workers = config.workers;
    block_on(workers, async {
        let backend = args.backend.open(config).await?;
        let screen = Screen::new(true);
        let (bar, mut output) = (SieveBar::start(&backend, &screen), Output::new(&screen));
        let jobs = match args.numbers.is_empty() {
            true => input::from_stdin(workers.get()).left_stream(),
            false => input::from_arguments(&args.numbers).right_stream(),
        };
        let result = match &backend {
            Backend::Local(solver) => local::print(&solver.engine, jobs, powers, &mut output).await,
            Backend::Remote(server) => {
                let outage = Outage::new(&backend, &screen);
                Session { server, outage, bar: &bar, powers }.print(jobs, &mut output).await
            }
        };
        bar.clear();
        backend.close().await;
        result.map(|()| exit_code(output.any_failed))
    })
}
