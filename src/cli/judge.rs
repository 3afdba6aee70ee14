//! `mulgame judge`: the input and output formats of two programming contests.

use std::io::{self, BufWriter, Write};
use std::pin::pin;
use std::process::ExitCode;

use anyhow::Result;
use futures_util::{FutureExt, StreamExt, TryStreamExt, stream};

use super::backend::Backend;
use super::tokens::{self, Token};
use super::{block_on, complain, exit_code};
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
    query: Query,
    /// What to print if the first player wins, and if the second does.
    winners: [&'static str; 2],
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let config = Config::new(Kernel::from_env()?);
    block_on(config.workers, async {
        let backend = Backend::Local(Solver::over(Engine::new(config, None)));
        let mut reader = Reader::default();
        let mut blocks = pin!(tokens::from_stdin());
        while let Some(block) = blocks.try_next().await? {
            let cases =
                block.tokens().filter_map(|token| reader.read(args.format, token)).collect();
            reader.any_failed |= !answer(&backend, cases).await?;
        }
        if args.format == Format::Exact {
            reader.finish_exact();
        }
        Ok(exit_code(reader.any_failed))
    })
}

/// Returns whether every case had an answer.
async fn answer(backend: &Backend, cases: Vec<Case>) -> Result<bool> {
    let request = |case: Case| {
        (
            SolveStreamRequest { query: Some(case.query), id: String::new() },
            (case.line, case.winners),
        )
    };
    let (requests, cases): (Vec<_>, Vec<_>) = cases.into_iter().map(request).unzip();
    let mut responses = backend.solve(stream::iter(requests)).await?;
    let (mut out, mut all_answered) = (BufWriter::new(io::stdout()), true);
    for (line, [first, second]) in cases {
        let response = match responses.next().now_or_never() {
            Some(response) => response,
            None => {
                out.flush()?;
                responses.next().await
            }
        };
        match response.transpose()?.and_then(|response| response.result) {
            Some(Answered::Verdict(verdict)) => match verdict.outcome() {
                Outcome::FirstPlayerWins => writeln!(out, "{first}")?,
                Outcome::SecondPlayerWins => writeln!(out, "{second}")?,
                _ => writeln!(out, "tie")?,
            },
            Some(Answered::Error(error)) => {
                complain(format_args!("line {line}: {error}"));
                all_answered = false;
            }
            None => anyhow::bail!("line {line}: the engine gave no answer"),
        }
    }
    out.flush()?;
    Ok(all_answered)
}

/// Makes cases of tokens. After a missing token it finds its place again, so no other case is lost.
#[derive(Default)]
struct Reader {
    /// A token that waits for its name, and its line.
    target: Option<(String, u64)>,
    /// Whether the place for the count has passed.
    started: bool,
    promised: Option<u64>,
    seen: u64,
    any_failed: bool,
}

impl Reader {
    fn read(&mut self, format: Format, token: Token) -> Option<Case> {
        let line = token.line;
        let text = token.text().map_err(|error| self.reject(line, error)).ok()?;
        match format {
            Format::Reach => Some(Case {
                line,
                query: Query::reach(text),
                winners: ["Stan wins.", "Ollie wins."],
            }),
            Format::Exact => self.read_exact(&text, line),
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
        let is_first = !std::mem::replace(&mut self.started, true);
        if let Some(winners) = winners {
            if is_first {
                self.reject(target_line, "the input must start with the count of cases");
            }
            self.seen += 1;
            return Some(Case { line: target_line, query: Query::exact(target), winners });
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
