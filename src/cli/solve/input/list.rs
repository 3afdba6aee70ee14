//! One target a line, where `1,162` may be one number or two columns.

use super::json;
use super::table::SEPARATORS;
use super::warnings::Warnings;
use crate::cli::number::{SEPARATING_MARKS, is_digits, separating_mark};
use crate::cli::solve::row::Row;
use crate::cli::values::trim;

#[derive(Default)]
pub struct List {
    /// A header has said that there is one column.
    pub has_header: bool,
    /// Each mark that a row has shown to separate columns, with that row's line.
    column_marks: Vec<(char, u64)>,
}

impl List {
    /// Whether the line is a number.
    pub fn reads(line: &str) -> bool {
        Row::of_target(0, cell(line).0).is_readable()
    }

    #[inline]
    pub fn row(
        &mut self,
        line: &str,
        number: u64,
        warnings: &mut Warnings<impl FnMut(&str)>,
    ) -> Row {
        let (cell, is_quoted) = cell(line);
        let row = Row::of_target(number, cell);
        if is_quoted {
            return row;
        }
        if !row.is_readable() {
            self.note_columns(cell, number);
            return with_advice(row, cell);
        }
        let Some(mark) = separating_mark(cell) else { return row };
        if let Some((_, shown_on)) = self.column_marks.iter().find(|(shown, _)| *shown == mark) {
            let why = format_args!(
                "line {shown_on} shows that {mark:?} separates columns; put one target on each line"
            );
            return Row::of_bad_target(number, cell, why);
        }
        warnings.may_be_several(cell, number);
        row
    }

    #[cold]
    fn note_columns(&mut self, text: &str, number: u64) {
        let is_integer = |cell: &str| is_digits(cell.strip_prefix('-').unwrap_or(cell));
        // Prose has spaces and commas too.
        let separates = |mark: char| match mark {
            ' ' => text.split_whitespace().all(is_integer),
            _ => {
                let cells = || text.split(mark).map(trim);
                cells().any(is_integer) && !cells().any(|cell| cell.contains(' '))
            }
        };
        for mark in SEPARATING_MARKS {
            let is_new = self.column_marks.iter().all(|&(shown, _)| shown != mark);
            if is_new && !self.has_header && text.contains(mark) && separates(mark) {
                self.column_marks.push((mark, number));
            }
        }
    }
}

/// A spreadsheet may have padded the line with empty cells, or quoted it, which this also returns.
#[inline]
fn cell(line: &str) -> (&str, bool) {
    let cell = trim(trim(line).trim_end_matches(SEPARATORS));
    let unquoted = cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    (unquoted.unwrap_or(cell), unquoted.is_some())
}

fn with_advice(row: Row, cell: &str) -> Row {
    if cell.starts_with(['[', '{']) {
        row.with_advice(json::ADVICE)
    } else if cell.contains(SEPARATORS) {
        row.with_advice("a table needs a header with a column named target")
    } else {
        row
    }
}
