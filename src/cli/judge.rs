//! `mulgame judge`: the input and output formats of two programming contests.

use std::mem;
use std::pin::pin;
use std::process::ExitCode;

use anyhow::Result;
use futures_util::{FutureExt, StreamExt, TryStreamExt, stream};

use super::backend::Backend;
use super::stdin::{self, Item};
use super::{block_on, complain, exit_code, stdout};
use crate::engine::{Config, Engine, Kernel};
use crate::grpc::Solver;
use crate::grpc::wire::Quoted;
use crate::grpc::wire::proto::solve_stream_response::Result as Answered;
use crate::grpc::wire::proto::{Outcome, Query, SolveStreamRequest};

/// Answer a programming contest's input, from standard input
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  echo 162 17 | mulgame judge reach\n  echo 1 12 Bob | mulgame judge exact"
)]
pub struct Args {
    /// The contest's game
    format: Format,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// Targets, to the end of input. Prints "Stan wins." or "Ollie wins."; Stan moves first
    Reach,
    /// A count, then that many of TARGET NAME. Prints the winner or "tie"; NAME, Alice or Bob,
    /// moves first
    Exact,
}

struct Case {
    line: u64,
    target: String,
    /// What to print if the first player wins, and if the second does.
    winners: [&'static str; 2],
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let config = Config::new(Kernel::from_env()?);
    block_on(config.workers, async {
        let backend = Backend::Local(Solver::over(Engine::new(config, None)));
        let mut reader = Reader::default();
        let mut blocks = pin!(stdin::blocks(1));
        while let Some(block) = blocks.try_next().await? {
            let cases = block.items().filter_map(|item| reader.read(args.format, item)).collect();
            reader.any_failed |= !answer(&backend, args.format, cases).await?;
        }
        if args.format == Format::Exact {
            reader.finish_exact();
        }
        Ok(exit_code(reader.any_failed))
    })
}

/// Returns whether every case had an answer.
async fn answer(backend: &Backend, format: Format, cases: Vec<Case>) -> Result<bool> {
    let (targets, cases): (Vec<_>, Vec<_>) =
        cases.into_iter().map(|case| (case.target, (case.line, case.winners))).unzip();
    let query = if format == Format::Reach { Query::reach } else { Query::exact };
    let request =
        move |target| SolveStreamRequest { query: Some(query(target)), ..Default::default() };
    let mut responses = backend.solve(stream::iter(targets).map(request)).await?;
    let (mut out, mut all_answered) = (String::new(), true);
    for (line, [first, second]) in cases {
        let response = match responses.next().now_or_never() {
            Some(response) => response,
            None => {
                stdout::write_lines(mem::take(&mut out).as_bytes())?;
                responses.next().await
            }
        };
        match response.transpose()?.and_then(|response| response.result) {
            Some(Answered::Verdict(verdict)) => {
                out += match verdict.outcome() {
                    Outcome::FirstPlayerWins => first,
                    Outcome::SecondPlayerWins => second,
                    _ => "tie",
                };
                out.push('\n');
            }
            Some(Answered::Error(error)) => {
                let error = backend.reword(error, "`mulgame solve` takes a longer --budget");
                complain(format_args!("line {line}: {error}"));
                all_answered = false;
            }
            None => anyhow::bail!("line {line}: the engine gave no answer"),
        }
    }
    stdout::write_lines(out.as_bytes())?;
    Ok(all_answered)
}

/// Makes cases of items. After a missing item it finds its place again, so no other case is lost.
#[derive(Default)]
struct Reader {
    /// An item that waits for its name, and its line.
    target: Option<(String, u64)>,
    /// Whether the place for the count has passed.
    started: bool,
    promised: Option<u64>,
    seen: u64,
    any_failed: bool,
}

impl Reader {
    fn read(&mut self, format: Format, item: Item) -> Option<Case> {
        let line = item.line;
        let text = item.text().map_err(|error| self.reject(line, error)).ok()?;
        match format {
            Format::Reach => {
                Some(Case { line, target: text.to_owned(), winners: ["Stan wins.", "Ollie wins."] })
            }
            Format::Exact => self.read_exact(text, line),
        }
    }

    fn read_exact(&mut self, text: &str, line: u64) -> Option<Case> {
        let winners = [["Alice", "Bob"], ["Bob", "Alice"]]
            .into_iter()
            .find(|[first, _]| first.eq_ignore_ascii_case(text));
        let Some((target, target_line)) = self.target.take() else {
            match winners {
                Some(_) => {
                    self.reject_case(line, format_args!("{} has no target before it", Quoted(text)))
                }
                None => self.target = Some((text.to_owned(), line)),
            }
            return None;
        };
        let is_first = !mem::replace(&mut self.started, true);
        if let Some(winners) = winners {
            if is_first {
                self.reject(target_line, "the input must start with the count of cases");
            }
            self.seen += 1;
            return Some(Case { line: target_line, target, winners });
        }
        if is_first {
            self.read_count(&target, target_line);
        } else if text.starts_with(|first: char| first.is_ascii_digit()) {
            self.reject_nameless(&target, target_line);
        } else {
            self.reject_case(
                line,
                format_args!("the name is {}; it must be Alice or Bob", Quoted(text)),
            );
            return None;
        }
        self.target = Some((text.to_owned(), line));
        None
    }

    fn read_count(&mut self, text: &str, line: u64) {
        self.promised = text.parse().ok();
        if self.promised.is_none() {
            self.reject(
                line,
                format_args!("the count is {}; it must be a whole number", Quoted(text)),
            );
        }
    }

    fn finish_exact(&mut self) {
        match self.target.take() {
            Some((target, line)) if self.started => self.reject_nameless(&target, line),
            Some((count, line)) => self.read_count(&count, line),
            None => {}
        }
        if let Some(promised) = self.promised.filter(|&promised| promised != self.seen) {
            complain(format_args!(
                "the count is {promised}, but the input has {} cases",
                self.seen
            ));
            self.any_failed = true;
        }
    }

    fn reject_nameless(&mut self, target: &str, line: u64) {
        self.reject_case(
            line,
            format_args!("{} has no name after it; add Alice or Bob", Quoted(target)),
        );
    }

    fn reject_case(&mut self, line: u64, cause: impl std::fmt::Display) {
        self.seen += 1;
        self.reject(line, cause);
    }

    fn reject(&mut self, line: u64, cause: impl std::fmt::Display) {
        complain(format_args!("line {line}: {cause}"));
        self.any_failed = true;
    }
}
