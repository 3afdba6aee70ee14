//! Says when a file was read in one way but may have been meant in another.

use std::fmt;
use std::mem::replace;

use crate::cli::solve::row::Field;
use crate::grpc::wire::Quoted;

/// The Jaro-Winkler similarity from which a name is taken for a misspelling: "positon" and "sets"
/// are above it, while "name" is not close enough to "game".
const SIMILAR: f64 = 0.9;

/// Gives each kind of warning at most once.
pub struct Warnings<W> {
    warn: W,
    gave_encoding: bool,
    gave_name: bool,
    gave_total: bool,
    gave_groups: bool,
}

impl<W: FnMut(&str)> Warnings<W> {
    pub fn new(warn: W) -> Self {
        Self { warn, gave_encoding: false, gave_name: false, gave_total: false, gave_groups: false }
    }

    pub fn not_utf8(&mut self, line: u64) {
        if !replace(&mut self.gave_encoding, true) {
            self.give(
                line,
                format_args!(
                    "not UTF-8, so read as Windows-1252; if that is wrong, pass --encoding"
                ),
            );
        }
    }

    /// Other columns are none of our business, but a rule that is missed changes the answer.
    pub fn ignored(&mut self, name: &str, line: u64) {
        if self.gave_name {
            return;
        }
        let lowercase = name.to_lowercase();
        let resembles = |field: &&str| {
            let mut words = lowercase.split(|it: char| !it.is_alphabetic());
            words.any(|word| strsim::jaro_winkler(word, field) >= SIMILAR)
        };
        let rules = [Field::Game, Field::Position, Field::Range, Field::Set, Field::Misere]
            .map(<&str>::from);
        if let Some(field) = rules.into_iter().find(resembles) {
            self.gave_name = true;
            self.give(
                line,
                format_args!("{} is ignored; if it is the {field}, name it {field}", Quoted(name)),
            );
        }
    }

    #[inline]
    pub fn check_id(&mut self, id: &str, line: u64) {
        let is_total = ["total", "grand total", "sum"].iter().any(|it| id.eq_ignore_ascii_case(it));
        if is_total && !replace(&mut self.gave_total, true) {
            self.give(
                line,
                format_args!("{} looks like a row of totals, but is answered", Quoted(id)),
            );
        }
    }

    pub fn may_be_several(&mut self, text: &str, line: u64) {
        if !replace(&mut self.gave_groups, true) {
            let advice = "if it is several, put one target on each line";
            self.give(line, format_args!("{} is read as one number; {advice}", Quoted(text)));
        }
    }

    pub fn row_in_title(&mut self, line: u64, header_line: u64) {
        self.give(
            line,
            format_args!("skipped as a title, since the header is on line {header_line}"),
        );
    }

    fn give(&mut self, line: u64, warning: fmt::Arguments) {
        (self.warn)(&format!("warning: line {line}: {warning}"));
    }
}
