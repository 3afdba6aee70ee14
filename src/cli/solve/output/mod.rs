//! Prints each row's result, in one of three formats.

mod csv;
mod json;
mod text;

use std::fmt::Display;
use std::io;
use std::ops::AddAssign;

use super::row::{Origin, Row};
use crate::cli::values::Format;
use crate::grpc::wire::proto::{Outcome, Verdict};

/// A piece is written, or waits for its turn, once it has this much. Only details come near it.
const MAX_PIECE_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum Detail {
    Moves,
    Line,
    Bands,
    Explanation,
    Factorization,
    Grundy,
    #[value(alias = "probable-prime")]
    ProbablePrime,
}

/// The results of some rows, ready to write.
#[derive(Default)]
pub struct Piece {
    pub text: Vec<u8>,
    pub counts: Counts,
    pub errors: Vec<String>,
}

impl Piece {
    #[inline]
    pub fn is_full(&self) -> bool {
        self.text.len() >= MAX_PIECE_BYTES
    }
}

#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub first: u64,
    pub second: u64,
    pub ties: u64,
    pub failed: u64,
    /// Verdicts that rest on a probable prime, in an output that does not say so.
    pub unmarked_probable: u64,
}

impl Counts {
    pub fn rows(&self) -> u64 {
        self.first + self.second + self.ties + self.failed
    }
}

impl AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.first += other.first;
        self.second += other.second;
        self.ties += other.ties;
        self.failed += other.failed;
        self.unmarked_probable += other.unmarked_probable;
    }
}

pub struct Printer {
    pub format: Format,
    pub details: Vec<Detail>,
    pub origin: Origin,
}

impl Printer {
    pub fn header(&self) -> String {
        if self.format == Format::Csv { csv::header(&self.details) } else { String::new() }
    }

    pub fn place(&self, row: &Row) -> String {
        match self.origin {
            Origin::Arguments => format!("argument {}", row.place),
            Origin::File => format!("line {}", row.place),
        }
    }

    #[inline]
    pub fn verdict(&self, piece: &mut Piece, row: &Row, verdict: &Verdict) -> io::Result<()> {
        match verdict.outcome() {
            Outcome::FirstPlayerWins => piece.counts.first += 1,
            Outcome::SecondPlayerWins => piece.counts.second += 1,
            Outcome::Tie => piece.counts.ties += 1,
            Outcome::Unspecified => {
                return self.error(piece, row, "the outcome is of an unknown kind");
            }
        }
        if verdict.rests_on_probable_prime
            && self.format != Format::Text
            && !self.details.contains(&Detail::ProbablePrime)
        {
            piece.counts.unmarked_probable += 1;
        }
        self.print(&mut piece.text, row, Ok(verdict))
    }

    pub fn error(&self, piece: &mut Piece, row: &Row, cause: impl Display) -> io::Result<()> {
        let message = format!("{}: {cause}", self.place(row)).replace(char::is_control, " ");
        // A person who typed the targets reads their errors on standard error.
        if (self.format, self.origin) != (Format::Text, Origin::Arguments) {
            self.print(&mut piece.text, row, Err(&message))?;
        }
        piece.counts.failed += 1;
        piece.errors.push(message);
        Ok(())
    }

    #[inline]
    fn print(
        &self,
        out: &mut Vec<u8>,
        row: &Row,
        result: Result<&Verdict, &str>,
    ) -> io::Result<()> {
        match self.format {
            Format::Text => text::print(out, row, result, &self.details),
            Format::Csv => csv::print(out, row, result, &self.details),
            Format::Jsonl => json::print(out, row, result, &self.details),
        }
    }
}

/// An outcome as CSV and JSON Lines give it.
fn keyword(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::FirstPlayerWins => "first",
        Outcome::SecondPlayerWins => "second",
        Outcome::Tie => "tie",
        Outcome::Unspecified => "",
    }
}
