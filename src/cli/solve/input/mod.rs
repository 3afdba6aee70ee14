//! Reads rows from a list of targets, a table or JSON Lines, telling which from the text itself.
//!
//! The rows never depend on where reads happen to end, and each is given as soon as it is whole.

mod json;
mod lines;
mod record;
mod table;
#[cfg(test)]
mod tests;
mod warnings;

use std::io::Read;

use anyhow::{Result, bail};

use super::row::Row;
use super::values::trim;
use crate::cli::text::decoded;
use lines::{Extent, Lines, MAX_LINE_BYTES};
use record::BadQuote;
use table::{Header, SEPARATORS};
use warnings::Warnings;

/// Enough to fill the engine's chunks, and to make the hand-over between threads cheap.
const MAX_BLOCK_ROWS: usize = 4096;
/// How many lines of text may stand above a header.
const MAX_TITLE_LINES: usize = 100;
/// Comes along with text that is copied from Markdown.
const FENCE: &str = "```";

pub struct Reader<R, W> {
    lines: Lines<R>,
    parser: Parser<W>,
}

impl<R: Read, W: FnMut(&str)> Reader<R, W> {
    /// `warn` hears of what was read in one way, but may have been meant in another.
    pub fn new(input: R, warn: W) -> Self {
        let parser =
            Parser { layout: Layout::Unknown, title: Vec::new(), warnings: Warnings::new(warn) };
        Self { lines: Lines::new(input), parser }
    }

    /// Waits for one row, and adds those that have arrived with it. `None` at the end.
    pub fn next_block(&mut self) -> Result<Option<Vec<Row>>> {
        let Self { lines, parser } = self;
        let mut rows = Vec::with_capacity(MAX_BLOCK_ROWS);
        loop {
            while rows.len() < MAX_BLOCK_ROWS
                && let Some(extent) =
                    parser.step(lines.ahead(), lines.number, lines.has_ended, &mut rows)?
            {
                lines.take(extent);
            }
            if !rows.is_empty() {
                return Ok(Some(rows));
            }
            if lines.has_ended {
                parser.reject_title(&mut rows);
                return Ok((!rows.is_empty()).then_some(rows));
            }
            lines.fill()?;
            if let Some(line) = lines.first_legacy {
                parser.warnings.not_utf8(line);
            }
        }
    }
}

/// For fuzzers: how many rows a file has, or `None` if it is refused as a whole.
pub fn read_rows(file: &[u8]) -> Option<usize> {
    let mut reader = Reader::new(decoded(file, None).ok()?, |_| {});
    let mut count = 0;
    while let Some(rows) = reader.next_block().ok()? {
        count += rows.len();
    }
    Some(count)
}

enum Layout {
    /// No header, target or object has come yet.
    Unknown,
    /// One target a line.
    List,
    Table(Header),
    Json,
}

struct Parser<W> {
    layout: Layout,
    /// While the layout is unknown: lines that are a title if a header follows, and else bad rows.
    title: Vec<(String, Row)>,
    warnings: Warnings<W>,
}

impl<W: FnMut(&str)> Parser<W> {
    /// Reads the record with which `text` starts, on line `number`. `None` if that needs more text.
    #[inline]
    fn step(
        &mut self,
        text: &str,
        number: u64,
        is_last: bool,
        rows: &mut Vec<Row>,
    ) -> Result<Option<Extent>> {
        let Some(end) = memchr::memchr(b'\n', text.as_bytes()) else { return Ok(None) };
        let line = &text[..end];
        let mut extent = Extent::of_line(line);
        if line.len() > MAX_LINE_BYTES {
            self.reject_title(rows);
            rows.push(Row::malformed(
                number,
                "",
                format_args!("it has over {MAX_LINE_BYTES} bytes"),
            ));
            return Ok(Some(extent));
        }

        let row = match &self.layout {
            Layout::Table(header) => match header.row(text, number) {
                Ok((row, whole_record)) => {
                    extent = whole_record;
                    row
                }
                Err(BadQuote::StillOpen) if !is_last => return Ok(None),
                Err(bad_quote) => Some(Row::malformed(number, "", bad_quote)),
            },
            _ if is_blank(line) || is_remark(line) => None,
            Layout::List => Some(listed(line, number)),
            Layout::Json => {
                Some(json::row(trim(line), number, |key| self.warnings.ignored(key, number)))
            }
            Layout::Unknown => return self.find_layout(text, line, number, is_last, rows),
        };
        let Some(row) = row else { return Ok(Some(extent)) };
        if row.is_readable() {
            self.warnings.check_id(&row.id, number);
            rows.push(row);
        } else if !line.starts_with(FENCE)
            && !self.adopt_later_header(&text[..extent.bytes], number)?
        {
            rows.push(row);
        }
        Ok(Some(extent))
    }

    /// A step for the lines up to the one that shows the layout.
    fn find_layout(
        &mut self,
        text: &str,
        line: &str,
        number: u64,
        is_last: bool,
        rows: &mut Vec<Row>,
    ) -> Result<Option<Extent>> {
        let row = listed(line, number);
        if trim(line).starts_with('{') {
            self.layout = Layout::Json;
        } else if row.is_readable() || self.title.len() == MAX_TITLE_LINES {
            self.layout = Layout::List;
        } else {
            return match Header::find(text) {
                Ok(Some((header, extent))) => self.adopt(header, number).map(|()| Some(extent)),
                Err(BadQuote::StillOpen) if !is_last => Ok(None),
                Ok(None) | Err(_) => {
                    self.title.push((format!("{line}\n"), row));
                    Ok(Some(Extent::of_line(line)))
                }
            };
        }
        self.reject_title(rows);
        self.step(text, number, is_last, rows)
    }

    /// Files that were joined have a header each. A bad row whose id is "target" is not one.
    #[cold]
    fn adopt_later_header(&mut self, record: &str, number: u64) -> Result<bool> {
        let Ok(Some((header, _))) = Header::find(record) else { return Ok(false) };
        if matches!(&self.layout, Layout::Table(current) if !header.has_all_of(current)) {
            return Ok(false);
        }
        self.adopt(header, number).map(|()| true)
    }

    fn adopt(&mut self, header: Header, number: u64) -> Result<()> {
        if let Some(field) = header.repeated_field() {
            bail!("line {number}: the header names {field} twice; rename or remove one");
        }
        header.names.iter().for_each(|name| self.warnings.ignored(name, number));
        let reads_as_row =
            |line: &str| matches!(header.row(line, 0), Ok((Some(row), _)) if row.is_readable());
        if let Some((_, row)) = self.title.drain(..).find(|(line, _)| reads_as_row(line)) {
            self.warnings.row_in_title(row.place, number);
        }
        // With one column, a comma can only be part of a number.
        self.layout = if header.names.len() == 1 { Layout::List } else { Layout::Table(header) };
        Ok(())
    }

    fn reject_title(&mut self, rows: &mut Vec<Row>) {
        rows.extend(self.title.drain(..).map(|(_, row)| row));
    }
}

fn is_blank(line: &str) -> bool {
    line.split(SEPARATORS).all(|cell| matches!(trim(cell), "" | "\"\""))
}

/// In a table, a line that starts like a comment may be a row with such an id.
fn is_remark(line: &str) -> bool {
    [FENCE, "//", "# "].iter().any(|mark| trim(line).starts_with(mark))
}

/// A line of a list, which a spreadsheet may have quoted or padded with empty cells.
fn listed(line: &str, number: u64) -> Row {
    let cell = trim(trim(line).trim_end_matches(SEPARATORS));
    let unquoted = cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let row = Row::of_target(number, unquoted.unwrap_or(cell));
    if row.is_readable() {
        row
    } else if cell.starts_with(['[', '{']) {
        row.with_advice(json::ADVICE)
    } else if unquoted.is_none() && cell.contains(SEPARATORS) {
        row.with_advice("a table needs a header with a column named target")
    } else {
        row
    }
}
