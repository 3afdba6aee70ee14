//! `mulgame factor`: prints what GNU `factor` prints.

use std::ffi::OsString;
use std::io::{self, Write};
use std::pin::pin;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use tokio_util::task::AbortOnDropHandle;

use super::flags::EngineArgs;
use super::tokens::{self, Token};
use super::{block_on, complain, exit_code, logging};
use crate::engine::{
    Config, Details, Engine, Error, Game, Multipliers, Number, Puzzle, Query, Reason, WhenFull,
    WordFactors,
};
use crate::grpc::wire::{Quoted, parse_number};

/// Print the prime factors of numbers, as GNU factor does
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  mulgame factor 1000 18446744073709551617\n  seq 100 | mulgame factor"
)]
pub struct Args {
    /// Numbers below 2^4096 [default: those on standard input]
    #[arg(value_name = "N", allow_negative_numbers = true)]
    numbers: Vec<OsString>,

    #[command(flatten)]
    engine: EngineArgs,
}

/// Consecutive input that is factored, and printed, in one piece.
enum Job {
    Words(Vec<u64>),
    Zero,
    Big(Number),
    Bad(String),
}

pub fn run(args: Args) -> Result<ExitCode> {
    logging::warnings_only();
    let config = Config {
        default_budget: Duration::MAX,
        max_budget: Duration::MAX,
        ..args.engine.config()?
    };
    block_on(config.workers, async {
        let engine = args.engine.open(config).await?;
        let result = if args.numbers.is_empty() {
            let jobs = tokens::from_stdin()
                .map_ok(|block| stream::iter(jobs(block.tokens(), "line")).map(Ok));
            print(&engine, jobs.try_flatten()).await
        } else {
            let tokens = args
                .numbers
                .iter()
                .zip(1..)
                .map(|(text, line)| Token { bytes: text.as_encoded_bytes(), line });
            print(&engine, stream::iter(jobs(tokens, "argument")).map(Ok)).await
        };
        engine.close().await;
        result
    })
}

fn jobs<'a>(tokens: impl Iterator<Item = Token<'a>>, place: &str) -> Vec<Job> {
    let mut jobs = Vec::new();
    for token in tokens {
        match (
            parse(token).map(|number| u64::try_from(&number).map_err(|_| number)),
            jobs.last_mut(),
        ) {
            (Ok(Ok(0)), _) => jobs.push(Job::Zero),
            (Ok(Ok(word)), Some(Job::Words(words))) => words.push(word),
            (Ok(Ok(word)), _) => jobs.push(Job::Words(vec![word])),
            (Ok(Err(big)), _) => jobs.push(Job::Big(big)),
            (Err(error), _) => {
                jobs.push(Job::Bad(format!("{place} {}: {}", token.line, error.message)))
            }
        }
    }
    jobs
}

/// GNU `factor` also takes 0, and a plus sign.
fn parse(token: Token) -> Result<Number, Error> {
    let text = token.text()?;
    if let Ok(word) = text.parse::<u64>() {
        return Ok(word.into());
    }
    let unsigned =
        text.trim().strip_prefix('+').filter(|rest| !rest.starts_with(' ')).unwrap_or(text.trim());
    if !unsigned.is_empty() && unsigned.bytes().all(|byte| byte == b'0') {
        return Ok(Number::ZERO);
    }
    parse_number(unsigned, "the number", Reason::InvalidTarget).map_err(|error| {
        match error.reason {
            Reason::InvalidTarget => error
                .reason
                .because(format_args!("{} is not a whole number in decimal digits", Quoted(&text))),
            _ => error,
        }
    })
}

async fn print(engine: &Arc<Engine>, jobs: impl Stream<Item = Result<Job>>) -> Result<ExitCode> {
    // Tasks of their own go on while this thread reads and writes.
    let start = |job| {
        let task = AbortOnDropHandle::new(tokio::spawn(lines(Arc::clone(engine), job)));
        async { Ok(task.await?) }
    };
    let mut results = pin!(jobs.map_ok(start).try_buffered(engine.config().workers.get() + 1));
    let mut any_failed = false;
    while let Some(result) = results.try_next().await? {
        match result {
            Ok(text) => io::stdout().write_all(&text)?,
            Err(message) => {
                complain(message);
                any_failed = true;
            }
        }
    }
    Ok(exit_code(any_failed))
}

async fn lines(engine: Arc<Engine>, job: Job) -> Result<Vec<u8>, String> {
    match job {
        Job::Words(words) => Ok(engine.factor(&words, word_lines).await.concat()),
        Job::Zero => Ok(b"0:\n".to_vec()),
        Job::Big(number) => big_line(&engine, number).await.map_err(|error| error.to_string()),
        Job::Bad(message) => Err(message),
    }
}

fn word_lines(factorizations: &[WordFactors]) -> Vec<u8> {
    let (mut text, mut digits) =
        (Vec::with_capacity(48 * factorizations.len()), itoa::Buffer::new());
    for factors in factorizations {
        text.extend_from_slice(digits.format(factors.target()).as_bytes());
        text.push(b':');
        for part in factors.parts() {
            let prime = digits.format(part.base).as_bytes();
            for _ in 0..part.exponent {
                text.push(b' ');
                text.extend_from_slice(prime);
            }
        }
        text.push(b'\n');
    }
    text
}

async fn big_line(engine: &Arc<Engine>, number: Number) -> Result<Vec<u8>, Error> {
    let mut text = format!("{number}:");
    // A game that is already over costs nothing but its factorization.
    let puzzle = Puzzle {
        game: Game::Reach,
        multipliers: Multipliers::Default,
        position: number.clone(),
        target: number,
    };
    let query = Query {
        puzzle,
        details: Details::default(),
        wants_factorization: true,
        known_factors: Vec::new(),
        budget: None,
    };
    let answer = engine.solve(query, WhenFull::Wait).await?;
    for part in answer.factorization.iter().flat_map(|known| known.parts()) {
        text += &format!(" {}", part.base).repeat(part.exponent as usize);
    }
    text.push('\n');
    Ok(text.into_bytes())
}
