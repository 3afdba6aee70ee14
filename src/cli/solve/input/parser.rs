//! Finds the layout of an input, and makes rows of its records.

use anyhow::{Result, bail};

use super::array::Items;
use super::json;
use super::lines::{Ahead, Extent, MAX_LINE_BYTES};
use super::list::List;
use super::names::Names;
use super::record::BadQuote;
use super::table::{Header, SEPARATORS};
use super::title::Title;
use super::warnings::Warnings;
use super::wrapped::Wrapped;
use crate::cli::solve::row::Row;
use crate::cli::values::trim;
use crate::text::refuse_binary;

/// Comes along with text that is copied from Markdown.
const FENCE: &str = "```";

enum Layout {
    /// No header, target or object has come yet.
    Unknown,
    List,
    Table(Header),
    JsonLines,
    /// Within an array, or an object of several lines.
    JsonItems(Items),
}

pub struct Parser<W> {
    layout: Layout,
    names: Names,
    title: Title,
    list: List,
    wrapped: Option<Wrapped>,
    pub warnings: Warnings<W>,
}

/// How much text was read. `None` if more has to arrive first.
type Step = Result<Option<Extent>>;

impl<W: FnMut(&str)> Parser<W> {
    pub fn new(names: Names, warn: W) -> Self {
        let (title, list, warnings) = (Title::default(), List::default(), Warnings::new(warn));
        Self { layout: Layout::Unknown, names, title, list, wrapped: None, warnings }
    }

    /// Reads the next record.
    #[inline]
    pub fn step(&mut self, ahead: Ahead, rows: &mut Vec<Row>) -> Step {
        if let Layout::JsonItems(_) = self.layout {
            return Ok(self.json_item(ahead, rows));
        }
        let Some(end) = memchr::memchr(b'\n', ahead.lines.as_bytes()) else {
            // An array may be one line of any length.
            let is_long = ahead.all.len() > MAX_LINE_BYTES && self.wrapped.is_none();
            return Ok(is_long.then(|| self.open_json(ahead.all, ahead.number, rows)).flatten());
        };
        let line = &ahead.lines[..end];
        if let Some(wrapped) = &mut self.wrapped {
            let is_taken = wrapped.take(line);
            if !is_taken || !wrapped.is_open() {
                self.end_wrapped(rows)?;
            }
            return Ok(Some(if is_taken { Extent::of_line(line) } else { Extent::default() }));
        }
        if let Some(extent) = self.open_json(line, ahead.number, rows) {
            return Ok(Some(extent));
        }
        if let Some(wrapped) = Wrapped::started_by(line, ahead.number)
            && self.may_wrap(ahead.lines, line)
        {
            self.wrapped = Some(wrapped);
            return Ok(Some(Extent::of_line(line)));
        }
        self.record(ahead, line, rows)
    }

    /// Adds what was waiting for more text, once there is none.
    pub fn finish(&mut self, rows: &mut Vec<Row>) -> Result<()> {
        self.end_wrapped(rows)?;
        match std::mem::replace(&mut self.layout, Layout::List) {
            Layout::Unknown => self.title.refuse_table(None, &self.names)?,
            Layout::JsonItems(items) => {
                let (line, cause) = items.unclosed();
                rows.push(Row::malformed(line, "", cause));
            }
            _ => {}
        }
        self.reject_title(rows);
        Ok(())
    }

    /// Reads the record that starts with `line`.
    #[inline]
    fn record(&mut self, ahead: Ahead, line: &str, rows: &mut Vec<Row>) -> Step {
        let (mut extent, number) = (Extent::of_line(line), ahead.number);
        if let Layout::Unknown = self.layout {
            refuse_binary(&line[..line.floor_char_boundary(MAX_LINE_BYTES)])?;
        }
        if line.len() > MAX_LINE_BYTES {
            self.reject_title(rows);
            rows.push(too_long(number));
            return Ok(Some(extent));
        }

        let row = match &self.layout {
            Layout::Table(header) => match header.row(ahead.lines, number) {
                Ok((row, whole_record)) => {
                    extent = whole_record;
                    row
                }
                Err(BadQuote::StillOpen) if !ahead.is_last => return Ok(None),
                Err(bad_quote) => Some(Row::malformed(number, "", bad_quote)),
            },
            _ if is_blank(line) || is_remark(line) => None,
            Layout::List => Some(self.list.row(line, number, &mut self.warnings)),
            Layout::JsonLines | Layout::JsonItems(_) => {
                let ignore = |key: &str| self.warnings.ignored(key, number);
                Some(json::line_row(trim(line), number, &self.names, ignore))
            }
            Layout::Unknown => return self.find_layout(ahead, line, rows),
        };
        let Some(row) = row else { return Ok(Some(extent)) };
        if row.is_readable() {
            self.warnings.check_id(&row.id, number);
            rows.push(row);
        } else if !line.starts_with(FENCE)
            && !self.adopt_later_header(&ahead.lines[..extent.bytes], number)?
        {
            rows.push(row);
        }
        Ok(Some(extent))
    }

    /// For the lines up to the one that shows the layout.
    fn find_layout(&mut self, ahead: Ahead, line: &str, rows: &mut Vec<Row>) -> Step {
        if trim(line).starts_with('{') {
            self.layout = Layout::JsonLines;
        } else if List::reads(line) || self.title.is_full() {
            self.title.refuse_table(Some(line), &self.names)?;
            self.layout = Layout::List;
        } else {
            return match Header::find(ahead.lines, &self.names) {
                Ok(Some((header, extent))) => {
                    self.adopt(header, ahead.number).map(|()| Some(extent))
                }
                Err(BadQuote::StillOpen) if !ahead.is_last => Ok(None),
                Ok(None) | Err(_) => {
                    self.title.push(line, ahead.number);
                    Ok(Some(Extent::of_line(line)))
                }
            };
        }
        self.reject_title(rows);
        self.record(ahead, line, rows)
    }

    #[inline]
    fn open_json(&mut self, line: &str, number: u64, rows: &mut Vec<Row>) -> Option<Extent> {
        let (Layout::Unknown | Layout::JsonLines) = self.layout else { return None };
        let (items, extent) = Items::opened_by(line, number)?;
        self.reject_title(rows);
        self.layout = Layout::JsonItems(items);
        Some(extent)
    }

    fn json_item(&mut self, ahead: Ahead, rows: &mut Vec<Row>) -> Option<Extent> {
        let Layout::JsonItems(items) = &mut self.layout else { return None };
        let scanned = (!ahead.all.is_empty()).then(|| items.scan(ahead.all, ahead.number))?;
        if let Some(item) = scanned.item {
            let ignore = |key: &str| self.warnings.ignored(key, item.line);
            let row = match item.text.len() {
                ..=MAX_LINE_BYTES => json::item_row(&item.text, item.line, &self.names, ignore),
                _ => too_long(item.line),
            };
            self.warnings.check_id(&row.id, item.line);
            rows.push(row);
        }
        if scanned.is_closed {
            self.layout = Layout::JsonLines;
        }
        Some(scanned.extent)
    }

    /// In a table, a good row may end in a backslash too, as a folder's name does.
    fn may_wrap(&self, text: &str, line: &str) -> bool {
        let Layout::Table(header) = &self.layout else { return !is_remark(line) };
        matches!(header.row(&text[..=line.len()], 0), Ok((Some(row), _)) if !row.is_readable())
    }

    fn end_wrapped(&mut self, rows: &mut Vec<Row>) -> Result<()> {
        let Some(wrapped) = self.wrapped.take() else { return Ok(()) };
        let (number, text) = (wrapped.number, wrapped.into_line());
        let ahead = Ahead { lines: &text, all: &text, number, is_last: true };
        self.record(ahead, &text[..text.len() - 1], rows).map(drop)
    }

    /// Files that were joined have a header each. A bad row whose id is "target" is not one.
    #[cold]
    fn adopt_later_header(&mut self, record: &str, number: u64) -> Result<bool> {
        let Ok(Some((header, _))) = Header::find(record, &self.names) else { return Ok(false) };
        if matches!(&self.layout, Layout::Table(current) if !header.has_all_of(current)) {
            return Ok(false);
        }
        self.adopt(header, number).map(|()| true)
    }

    fn adopt(&mut self, header: Header, number: u64) -> Result<()> {
        if let Some(field) = header.repeated_field() {
            bail!("line {number}: the header names {field} twice; rename or remove one");
        }
        header.other_names().for_each(|name| self.warnings.ignored(name, number));
        let reads_as_row = |(line, _): &(String, u64)| matches!(header.row(&format!("{line}\n"), 0), Ok((Some(row), _)) if row.is_readable());
        if let Some((_, line)) = self.title.take().into_iter().find(reads_as_row) {
            self.warnings.row_in_title(line, number);
        }
        self.list = List::default();
        self.list.has_header = true;
        // With one column, a comma can only be part of a number.
        self.layout = if header.width() == 1 { Layout::List } else { Layout::Table(header) };
        Ok(())
    }

    fn reject_title(&mut self, rows: &mut Vec<Row>) {
        let lines = self.title.take().into_iter();
        rows.extend(lines.map(|(line, number)| self.list.row(&line, number, &mut self.warnings)));
    }
}

fn too_long(number: u64) -> Row {
    Row::malformed(number, "", format_args!("it has over {MAX_LINE_BYTES} bytes"))
}

fn is_blank(line: &str) -> bool {
    line.split(SEPARATORS).all(|cell| matches!(trim(cell), "" | "\"\""))
}

/// In a table, a line that starts like a comment may be a row with such an id.
fn is_remark(line: &str) -> bool {
    [FENCE, "//", "# "].iter().any(|mark| trim(line).starts_with(mark))
}
