//! The lines before the first header, target or object: a title if a header follows, else bad rows.

use anyhow::{Result, bail};

use super::names::Names;
use super::record::{self, Cells};
use super::table::SEPARATORS;
use crate::cli::number::{Comma, digits};
use crate::cli::values::trim;
use crate::grpc::wire::Quoted;

const MAX_LINES: usize = 100;
/// How many of a header's names a message lists.
const NAMES_SHOWN: usize = 20;

/// Each line with its number.
#[derive(Default)]
pub struct Title(Vec<(String, u64)>);

impl Title {
    pub fn push(&mut self, line: &str, number: u64) {
        self.0.push((line.to_owned(), number));
    }

    pub fn is_full(&self) -> bool {
        self.0.len() == MAX_LINES
    }

    pub fn take(&mut self) -> Vec<(String, u64)> {
        std::mem::take(&mut self.0)
    }

    /// Before the input is taken for a list: refuses a table in which no column is the target's.
    /// `next` is the line after these, unless the input has ended.
    pub fn refuse_table(&self, next: Option<&str>, names: &Names) -> Result<()> {
        let following = self.0.iter().skip(1).map(|(line, _)| line.as_str()).chain(next);
        let target = Quoted(names.target());
        for ((line, number), next) in self.0.iter().zip(following) {
            if let Some(columns) = SEPARATORS.into_iter().find_map(|it| header(line, next, it)) {
                let shown = columns.iter().take(NAMES_SHOWN).map(|name| Quoted(name).to_string());
                let more = (columns.len() > NAMES_SHOWN).then(|| "...".to_owned());
                bail!(
                    "line {number}: the columns are {}, and none is {target}; \
                     name the target's with --column NAME",
                    shown.chain(more).collect::<Vec<_>>().join(", ")
                );
            }
        }
        if names.column.is_some() && (next.is_some() || !self.0.is_empty()) {
            bail!("--column is {target}, but no header has that name");
        }
        Ok(())
    }
}

/// The cells of `line`, if they look like names, and `next` like a row under them.
fn header(line: &str, next: &str, separator: char) -> Option<Vec<String>> {
    let (names, row) = (cells(line, separator)?, cells(next, separator)?);
    let has_number = |cells: &[String]| cells.iter().any(|it| digits(it, Comma::Groups).is_ok());
    let filled = row.iter().rposition(|cell| !cell.is_empty())? + 1;
    ((2..=names.len()).contains(&filled) && !has_number(&names) && has_number(&row))
        .then_some(names)
}

fn cells(line: &str, separator: char) -> Option<Vec<String>> {
    let record = format!("{line}\n");
    let mut cells = Cells::new();
    record::split(&record, separator as u8, &mut cells).ok()?;
    Some(cells.iter().map(|cell| trim(cell).to_owned()).collect())
}
