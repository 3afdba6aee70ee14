//! Reads rows from a list of targets, a table or JSON, telling which from the text itself.
//!
//! The rows never depend on where reads happen to end, and each is given as soon as it is whole.

mod array;
mod json;
mod lines;
mod list;
mod names;
mod parser;
mod record;
mod table;
#[cfg(test)]
mod tests;
mod title;
mod warnings;
mod wrapped;

use std::io::BufRead;

use anyhow::Result;
use encoding_rs::Encoding;

use super::row::Row;
use crate::text;
use lines::Lines;
use names::Names;
use parser::Parser;

/// Enough to fill the engine's chunks, and to make the hand-over between threads cheap.
const MAX_BLOCK_ROWS: usize = 4096;

/// What the flags say of an input.
#[derive(Clone, Default)]
pub struct Options {
    pub encoding: Option<&'static Encoding>,
    /// The name of the target's column or key, if that is not `target`.
    pub column: Option<String>,
}

pub struct Reader<R, W> {
    lines: Lines<R>,
    parser: Parser<W>,
}

impl<R: BufRead, W: FnMut(&str)> Reader<R, W> {
    /// `warn` hears of what was read in one way, but may have been meant in another.
    pub fn new(input: R, options: Options, warn: W) -> Result<Self> {
        let lines = Lines::new(text::decode(input, options.encoding)?);
        Ok(Self { lines, parser: Parser::new(Names { column: options.column }, warn) })
    }

    /// Waits for one row, and adds those that have arrived with it. `None` at the end.
    pub fn next_block(&mut self) -> Result<Option<Vec<Row>>> {
        let Self { lines, parser } = self;
        let mut rows = Vec::with_capacity(MAX_BLOCK_ROWS);
        loop {
            while rows.len() < MAX_BLOCK_ROWS
                && let Some(extent) = parser.step(lines.ahead(), &mut rows)?
            {
                lines.take(extent);
            }
            if !rows.is_empty() {
                break;
            }
            if lines.ahead().is_last {
                parser.finish(&mut rows)?;
                break;
            }
            lines.fill()?;
        }
        // No sooner, so that a file which is refused gets one line.
        if let Some(line) = lines.first_legacy {
            parser.warnings.not_utf8(line);
        }
        Ok((!rows.is_empty()).then_some(rows))
    }
}

/// For fuzzers: how many rows a file has, or `None` if it is refused as a whole.
pub fn read_rows(file: &[u8]) -> Option<usize> {
    let mut reader = Reader::new(file, Options::default(), |_| {}).ok()?;
    let mut count = 0;
    while let Some(rows) = reader.next_block().ok()? {
        count += rows.len();
    }
    Some(count)
}
