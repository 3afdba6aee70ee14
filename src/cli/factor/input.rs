//! Turns the arguments, or standard input, into jobs.

use std::ffi::OsString;

use anyhow::Result;
use futures_util::{Stream, StreamExt, TryStreamExt, stream};

use crate::cli::{expression, stdin};
use crate::engine::{Error, Number, Reason};
use crate::grpc::wire::{Quoted, parse_number};

/// Consecutive input that is factored, and printed, in one piece.
pub enum Job {
    /// None of them is 0.
    Words(Vec<u64>),
    Zero,
    Big(Number),
    Bad(String),
}

pub fn from_arguments(arguments: &[OsString]) -> impl Stream<Item = Result<Job>> + use<> {
    let mut jobs = Vec::new();
    for (argument, place) in arguments.iter().zip(1..) {
        let text = argument.to_string_lossy();
        let number = match expression::is_meant(&text) {
            true => expression::evaluate(&text).map_err(|why| format!("{}: {why}", Quoted(&text))),
            false => parse(&text).map_err(|error| error.message),
        };
        push(&mut jobs, number.map_err(|cause| format!("argument {place}: {cause}")));
    }
    stream::iter(jobs).map(Ok)
}

pub fn from_stdin(workers: usize) -> impl Stream<Item = Result<Job>> {
    // A block holds some 3,000 large words, so this is a full slice or more for each worker.
    let blocks = (2 * workers).clamp(8, 32);
    let jobs =
        stdin::blocks(blocks).map_ok(|block| stream::iter(jobs_of(&block)).map(Ok)).try_flatten();
    jobs.ready_chunks(blocks).flat_map(|jobs| stream::iter(joined(jobs)))
}

fn jobs_of(block: &stdin::Block) -> Vec<Job> {
    let mut jobs = Vec::new();
    for item in block.items() {
        let text = item.text();
        if let (Ok(Ok(word @ 1..)), Some(Job::Words(words))) =
            (text.as_ref().map(|text| text.parse()), jobs.last_mut())
        {
            words.push(word);
        } else {
            let name = |error: Error| format!("line {}: {}", item.line, error.message);
            push(&mut jobs, text.and_then(parse).map_err(name));
        }
    }
    jobs
}

/// One read from a pipe has too few words to fill the vector kernel's lanes for long.
fn joined(jobs: Vec<Result<Job>>) -> Vec<Result<Job>> {
    let mut joined = Vec::new();
    for job in jobs {
        match (job, joined.last_mut()) {
            (Ok(Job::Words(more)), Some(Ok(Job::Words(words)))) => words.extend(more),
            (job, _) => joined.push(job),
        }
    }
    joined
}

fn push(jobs: &mut Vec<Job>, number: Result<Number, String>) {
    let sized = number.map(|number| u64::try_from(&number).map_err(|_| number));
    match (sized, jobs.last_mut()) {
        (Ok(Ok(0)), _) => jobs.push(Job::Zero),
        (Ok(Ok(word)), Some(Job::Words(words))) => words.push(word),
        (Ok(Ok(word)), _) => jobs.push(Job::Words(vec![word])),
        (Ok(Err(big)), _) => jobs.push(Job::Big(big)),
        (Err(message), _) => jobs.push(Job::Bad(message)),
    }
}

/// GNU `factor` also takes 0, a plus sign, and NULs at the end.
fn parse(text: &str) -> Result<Number, Error> {
    let trimmed = text.trim_end_matches('\0').trim();
    let unsigned =
        trimmed.strip_prefix('+').filter(|rest| !rest.starts_with(' ')).unwrap_or(trimmed);
    if !unsigned.is_empty() && unsigned.bytes().all(|byte| byte == b'0') {
        return Ok(Number::ZERO);
    }
    parse_number(unsigned, "the number", Reason::InvalidTarget).map_err(|error| {
        match error.reason {
            Reason::InvalidTarget => error
                .reason
                .because(format_args!("{} is not a whole number in decimal digits", Quoted(text))),
            _ => error,
        }
    })
}
