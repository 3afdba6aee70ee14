//! The command line.

#[cfg(target_os = "linux")]
mod address_space;
mod backend;
mod client;
mod expression;
mod factor;
pub mod flags;
mod judge;
mod logging;
mod number;
mod outage;
mod probe;
mod rules;
mod screen;
mod serve;
mod sieve_bar;
pub mod solve;
mod stdin;
mod stdout;
mod survey;
mod values;

use std::env;
use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};

/// Solves two-player multiplication games under perfect play.
#[derive(Parser)]
#[command(name = "mulgame", version, max_term_width = 100, after_help = EXAMPLES)]
enum Command {
    Serve(Box<serve::Args>),
    Solve(Box<solve::Args>),
    Survey(Box<survey::Args>),
    Judge(judge::Args),
    Factor(Box<factor::Args>),
    /// Print a server's counters
    #[command(after_help = "Example:\n  mulgame stats --server http://127.0.0.1:50051")]
    Stats(probe::Args),
    /// Exit with 0 if a server is serving, and with 1 if not
    #[command(
        after_help = "Example:\n  mulgame health --server https://localhost:50051 --tls-ca ca.pem"
    )]
    Health(probe::Args),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(mulgame completions bash)")]
    Completions {
        /// The shell that will read the script
        shell: clap_complete::Shell,
    },
}

const EXAMPLES: &str = "\
Examples:
  mulgame serve
  mulgame solve --game reach 1000
  mulgame solve --game exact --details moves,explanation 12
  mulgame survey --game exact --to 10^9
  mulgame factor 18446744073709551617";

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    #[cfg(target_os = "linux")]
    address_space::fit_to_limit();
    let command = match Command::try_parse_from(arguments()) {
        Ok(command) => command,
        Err(error) => return usage(&error),
    };
    let result = match command {
        Command::Serve(args) => serve::run(*args),
        Command::Solve(args) => solve::run(&args),
        Command::Survey(args) => survey::run(&args),
        Command::Judge(args) => judge::run(&args),
        Command::Factor(args) => factor::run(&args),
        Command::Stats(args) => probe::stats(&args),
        Command::Health(args) => probe::health(&args),
        Command::Completions { shell } => completions(shell),
    };
    result.unwrap_or_else(|error| {
        // Whoever reads the output has all they want, as `head` does.
        if error
            .downcast_ref::<io::Error>()
            .is_some_and(|io| io.kind() == io::ErrorKind::BrokenPipe)
        {
            return ExitCode::SUCCESS;
        }
        complain(format_args!("{error:#}"));
        ExitCode::FAILURE
    })
}

/// `factor -h` asks for exponents, as with GNU's. Alone at a terminal it asks for help.
fn arguments() -> Vec<OsString> {
    let mut arguments: Vec<_> = env::args_os().collect();
    if let [_, command, flag] = &mut arguments[..]
        && command == "factor"
        && flag == "-h"
        && io::stdin().is_terminal()
    {
        *flag = "--help".into();
    }
    arguments
}

/// Prints help whole, and a mistake on one line.
fn usage(error: &clap::Error) -> ExitCode {
    if !error.use_stderr() || error.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
        let _ = error.print();
    } else {
        let text = error.to_string();
        let paragraphs = text.trim_start_matches("error: ").split("\n\n");
        let causes = paragraphs
            .take_while(|text| !text.starts_with("Usage:") && !text.starts_with("For more"));
        let causes: Vec<_> =
            causes.map(|text| text.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
        complain(without_password(&causes.join("; ")).replace(char::is_control, "\u{fffd}"));
    }
    ExitCode::from(error.exit_code() as u8)
}

/// A store's URL in the wrong place is quoted as the mistake, password and all.
fn without_password(text: &str) -> String {
    match text.split_once("://").and_then(|(before, rest)| Some((before, rest.rsplit_once('@')?.1)))
    {
        Some((before, after)) => format!("{before}://...@{after}"),
        None => text.to_owned(),
    }
}

fn completions(shell: clap_complete::Shell) -> Result<ExitCode> {
    // clap_complete panics if it cannot write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Command::command(), "mulgame", &mut script);
    io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}

/// Unlike `eprintln!`, this survives a closed standard error, and writes its line in one piece.
fn complain(message: impl Display) {
    let _ = io::stderr().write_all(format!("mulgame: {message}\n").as_bytes());
}

/// The exit status of a command that answers what it can.
fn exit_code(any_failed: bool) -> ExitCode {
    if any_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

/// Runs a command's work on this thread, with a runtime of `workers` more beside it.
fn block_on<T>(workers: NonZeroUsize, work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(workers.get())
        .enable_all()
        .build()
        .context("cannot start the runtime")?;
    let result = runtime.block_on(work);
    runtime.shutdown_background();
    result
}

/// The parsers that the fuzzers drive.
pub mod fuzzed {
    pub use super::expression::{Mistake, evaluate};
    pub use super::solve::read_rows;
    pub use super::values::parse_flag_values;
}
