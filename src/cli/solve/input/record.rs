//! Splits one record of a table into its cells.
//!
//! The `csv` crate finds some meaning in any text: it reads `"12"34` as 1234, and lets an unclosed
//! quote swallow the rest of the file. This refuses both, so that reading can go on at the next
//! line. It also allows spaces around a quoted cell.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::lines::{Extent, MAX_LINE_BYTES};

/// A quote that is still open after so many lines, or after the bytes of the longest line, is
/// taken for a mistake.
const MAX_LINES: u64 = 100;

pub type Cells<'a> = SmallVec<[Cow<'a, str>; 8]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BadQuote {
    /// Lines that have yet to arrive may close it.
    #[error("a quote is never closed")]
    StillOpen,
    #[error("a quote is not closed at the end of its cell")]
    Misplaced,
}

/// Fills `cells` from the record with which `text` starts. `text` must end in a line break.
#[inline]
pub fn split<'a>(text: &'a str, separator: u8, cells: &mut Cells<'a>) -> Result<Extent, BadQuote> {
    let mut extent = Extent { bytes: 0, lines: 1 };
    loop {
        let rest = &text[extent.bytes..];
        let (cell, length) = match without_spaces(rest).strip_prefix('"') {
            None => {
                let length =
                    memchr::memchr2(separator, b'\n', rest.as_bytes()).unwrap_or(rest.len());
                (Cow::Borrowed(&rest[..length]), length)
            }
            Some(inside) => {
                let closing = closing_quote(inside);
                let cell = &inside[..closing.unwrap_or(inside.len())];
                extent.lines += memchr::memchr_iter(b'\n', cell.as_bytes()).count() as u64;
                if extent.lines > MAX_LINES || extent.bytes + cell.len() > MAX_LINE_BYTES {
                    return Err(BadQuote::Misplaced);
                }
                let after = without_spaces(&inside[closing.ok_or(BadQuote::StillOpen)? + 1..]);
                (unescaped(cell), rest.len() - after.len())
            }
        };
        cells.push(cell);
        extent.bytes += length + 1;
        match rest.as_bytes().get(length) {
            Some(b'\n') => return Ok(extent),
            Some(&next) if next == separator => {}
            _ => return Err(BadQuote::Misplaced),
        }
    }
}

/// A byte-order mark in mid-file is where two files were joined.
#[inline]
fn without_spaces(text: &str) -> &str {
    text.trim_start_matches([' ', '\u{feff}'])
}

/// Within quotes, a doubled quote stands for one.
fn closing_quote(text: &str) -> Option<usize> {
    let mut quotes = memchr::memchr_iter(b'"', text.as_bytes());
    while let Some(at) = quotes.next() {
        if text.as_bytes().get(at + 1) != Some(&b'"') {
            return Some(at);
        }
        quotes.next();
    }
    None
}

fn unescaped(cell: &str) -> Cow<'_, str> {
    if cell.contains('"') { cell.replace("\"\"", "\"").into() } else { cell.into() }
}
