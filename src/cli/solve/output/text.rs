//! Results for a person to read.

use std::fmt;
use std::io::{self, Write};

use super::Detail;
use crate::cli::solve::row::Row;
use crate::grpc::wire::proto::{Factorization, Outcome, PrimePower, Run, Verdict};

/// Where a detail's text starts, past the longest label.
const INDENT: usize = 17;
/// Prose is wrapped to fit a terminal of 80 columns.
const PROSE_WIDTH: usize = 79 - INDENT;
/// Runs longer than this are not lined up, since their lines wrap anyway.
const MAX_ALIGNED: usize = 44;

pub fn print(
    out: &mut Vec<u8>,
    row: &Row,
    result: Result<&Verdict, &str>,
    details: &[Detail],
) -> io::Result<()> {
    if !row.id.is_empty() {
        write!(out, "[{}] ", row.id.replace(char::is_control, " "))?;
    }
    let verdict = match result {
        Ok(verdict) => verdict,
        Err(message) => return writeln!(out, "error: {message}"),
    };
    write!(out, "{}: {}", row.target, value(verdict.outcome(), verdict.plies))?;
    match verdict.best_move.as_str() {
        _ if verdict.game_over => write!(out, "; the game is already over")?,
        "" => write!(out, "; no best move was found within the budget")?,
        best_move => write!(out, "; best move {best_move}")?,
    }
    if verdict.rests_on_probable_prime {
        write!(out, " (rests on a probable prime)")?;
    }
    writeln!(out)?;
    details.iter().try_for_each(|&detail| print_detail(out, verdict, detail))
}

fn print_detail(out: &mut Vec<u8>, verdict: &Verdict, detail: Detail) -> io::Result<()> {
    let text = match detail {
        Detail::Moves => table(&verdict.moves),
        Detail::Bands => table(&verdict.bands),
        Detail::Line => wrapped(&verdict.line.join(", ")),
        Detail::Explanation => wrapped(&verdict.explanation),
        // The verdict's own line says so.
        Detail::ProbablePrime => return Ok(()),
        Detail::Grundy => verdict.grundy.map(|value| value.to_string()).unwrap_or_default(),
        Detail::Factorization => verdict.factorization.as_ref().map(product).unwrap_or_default(),
    };
    let mut label = format!("  {}:", <&str>::from(detail));
    for line in if text.is_empty() { "none" } else { &text }.lines() {
        writeln!(out, "{label:INDENT$}{line}")?;
        label.clear();
    }
    Ok(())
}

fn value(outcome: Outcome, plies: u32) -> impl fmt::Display {
    fmt::from_fn(move |f| {
        match outcome {
            Outcome::FirstPlayerWins => f.write_str("first player wins")?,
            Outcome::SecondPlayerWins => f.write_str("second player wins")?,
            Outcome::Tie | Outcome::Unspecified => f.write_str("tie")?,
        }
        match plies {
            0 => Ok(()),
            1 => f.write_str(" in 1 ply"),
            _ => write!(f, " in {plies} plies"),
        }
    })
}

fn table(runs: &[Run]) -> String {
    let spans: Vec<_> = runs.iter().map(span).collect();
    let width = spans.iter().map(String::len).filter(|&len| len <= MAX_ALIGNED).max().unwrap_or(0);
    let line = |(span, run): (&String, &Run)| {
        format!("{span:width$}  {}\n", value(run.outcome(), run.plies))
    };
    spans.iter().zip(runs).map(line).collect()
}

/// A long number stays whole, so that it can be copied.
fn wrapped(prose: &str) -> String {
    textwrap::fill(prose, textwrap::Options::new(PROSE_WIDTH).break_words(false))
}

pub fn span(Run { min, max, .. }: &Run) -> String {
    if min == max { min.clone() } else { format!("{min}..{max}") }
}

pub fn product(Factorization { factors, unfactored }: &Factorization) -> String {
    let power = |PrimePower { prime, exponent }: &PrimePower| match exponent {
        1 => prime.clone(),
        _ => format!("{prime}^{exponent}"),
    };
    let rest = (!unfactored.is_empty()).then(|| format!("{unfactored} (unfactored)"));
    let terms: Vec<_> = factors.iter().map(power).chain(rest).collect();
    if terms.is_empty() { "1".to_owned() } else { terms.join(" * ") }
}
