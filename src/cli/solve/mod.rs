//! `mulgame solve`: answers targets from the command line, or a file of any length.
//!
//! `input` turns a file into blocks of rows, on a thread of its own. `in_order` or `any_order`
//! takes them through the backend, and has `output` print each result. This thread writes them.
//! Every queue between them is bounded, and so is the memory.

mod any_order;
mod args;
mod call;
mod files;
mod in_order;
mod input;
mod job;
mod output;
mod progress;
mod row;

use std::ffi::OsString;
use std::pin::pin;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use futures_util::{StreamExt, TryStreamExt, stream};

pub use args::Args;
pub use input::read_rows;

use super::number::separating_mark;
use super::screen::Screen;
use super::sieve_bar::SieveBar;
use super::{block_on, complain, exit_code, expression, logging};
use crate::engine::{CacheScope, Config};
use crate::grpc::wire::Quoted;
use files::{Input, Output};
use job::Job;
use output::{Piece, Printer};
use progress::{Feed, Progress};
use row::{Origin, Row};

/// Enough for the costly targets that one run repeats. A long file would fill any cache.
const CACHE_BYTES: u64 = 16 << 20;

pub fn run(args: &Args) -> Result<ExitCode> {
    logging::warnings_only();
    let config = Config {
        cache_bytes: CACHE_BYTES,
        // Most 64-bit targets cost less to settle than to insert.
        cache_scope: CacheScope::Costly,
        max_budget: Duration::MAX,
        ..args.backend.engine.config()?
    };
    let input = args.input().map(Input::open).transpose()?;
    block_on(config.workers, async {
        let origin = if input.is_some() { Origin::File } else { Origin::Arguments };
        let backend = args.backend.open(config).await?;
        let screen = Screen::new(args.output().is_none());
        let job = Arc::new(Job {
            template: args.template(),
            printer: Printer { format: args.format(), details: args.details.clone(), origin },
            sieve_bar: SieveBar::start(&backend, &screen),
            progress: Progress::new(input.as_ref().map_or(Feed::Arguments, Input::feed), screen),
            backend,
        });
        let result = solve(&job, args, input).await;
        job.sieve_bar.clear();
        job.progress.clear();
        job.backend.close().await;
        result
    })
}

async fn solve(job: &Arc<Job>, args: &Args, input: Option<Input>) -> Result<ExitCode> {
    let mut blocks = match &input {
        Some(input) => input.blocks(args.input_options(), job.progress.clone()).boxed(),
        None => stream::iter([Ok(arguments(&args.targets))]).boxed(),
    };
    // An input that cannot be read at all leaves an earlier output as it was.
    let first = blocks.try_next().await?;
    let mut output = Output::create(args.output(), input.as_ref())?;
    if let Some(warning) = args.format_warning() {
        job.progress.screen.say(warning);
    }
    job.progress.screen.around_output(|| output.write(job.printer.header().as_bytes()))?;

    let blocks = stream::iter(first.map(Ok)).chain(blocks.fuse());
    let mut tally = job.progress.tally();
    let mut write = |piece: Piece| {
        job.progress.screen.around_output(|| output.write(&piece.text))?;
        tally.add(&piece);
        Ok(())
    };
    if args.any_order {
        any_order::answer(job, blocks, write).await?;
    } else {
        let mut pieces = pin!(in_order::pieces(Arc::clone(job), blocks));
        while let Some(piece) = pieces.try_next().await? {
            write(piece)?;
        }
    }
    Ok(exit_code(tally.finish()))
}

fn arguments(targets: &[OsString]) -> Vec<Row> {
    let texts: Vec<_> = targets.iter().map(|target| target.to_string_lossy()).collect();
    let rows: Vec<_> = texts.iter().zip(1..).map(|(text, at)| Row::of_argument(at, text)).collect();
    let may_be_several = |text: &str, row: &Row| {
        row.is_readable() && !expression::is_meant(text) && separating_mark(text.trim()).is_some()
    };
    if let Some((text, row)) = texts.iter().zip(&rows).find(|(text, row)| may_be_several(text, row))
    {
        complain(format_args!(
            "warning: argument {}: {} is read as one number; if it is several, \
             give each as an argument of its own",
            row.place,
            Quoted(text)
        ));
    }
    rows
}
