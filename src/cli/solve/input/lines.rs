//! Gathers text into whole lines, in bounded memory, never waiting for more than one read.

use std::io::{self, BufRead};
use std::mem;

use crate::text::{Chunk, Chunks};

/// A longer line is cut to a little more than this, so that it can still be told.
pub const MAX_LINE_BYTES: usize = 1 << 16;

pub struct Lines<R> {
    chunks: Chunks<R>,
    ended_in_cr: bool,
    /// Each line in it ends in `\n`, whatever it ended in.
    text: String,
    taken: usize,
    /// Where the last whole line of `text` ends.
    whole: usize,
    number: u64,
    has_ended: bool,
    /// The first line that was not UTF-8, and so was read as Windows-1252.
    pub first_legacy: Option<u64>,
}

/// The text that has arrived and has not been taken.
#[derive(Clone, Copy)]
pub struct Ahead<'a> {
    /// Whole lines.
    pub lines: &'a str,
    /// Those, and the start of a line whose end has not arrived.
    pub all: &'a str,
    /// The number of the first line.
    pub number: u64,
    pub is_last: bool,
}

impl<R: BufRead> Lines<R> {
    pub fn new(chunks: Chunks<R>) -> Self {
        Self {
            chunks,
            ended_in_cr: false,
            text: String::new(),
            taken: 0,
            whole: 0,
            number: 1,
            has_ended: false,
            first_legacy: None,
        }
    }

    #[inline]
    pub fn ahead(&self) -> Ahead<'_> {
        let all = &self.text[self.taken..];
        let lines = &all[..self.whole.saturating_sub(self.taken)];
        Ahead { lines, all, number: self.number, is_last: self.has_ended }
    }

    #[inline]
    pub fn take(&mut self, extent: Extent) {
        self.taken += extent.bytes;
        self.number += extent.lines;
    }

    /// Reads once, which may or may not complete a line.
    pub fn fill(&mut self) -> io::Result<()> {
        self.whole = self.whole.saturating_sub(self.taken);
        self.text.drain(..mem::take(&mut self.taken));
        self.text.truncate(self.text.ceil_char_boundary(self.whole + MAX_LINE_BYTES + 1));

        let Some(Chunk { text, first_legacy }) = self.chunks.next().transpose()? else {
            self.has_ended = true;
            self.append("\n");
            return Ok(());
        };
        let first_legacy = first_legacy.filter(|_| self.first_legacy.is_none());
        let (before, legacy) = text.split_at(first_legacy.unwrap_or(text.len()));
        self.append(before);
        if !legacy.is_empty() {
            self.first_legacy = Some(self.number + self.text.matches('\n').count() as u64);
            self.append(legacy);
        }
        Ok(())
    }

    /// A CR ends its line at once, so an LF after it, in this read or the next, is dropped.
    fn append(&mut self, text: &str) {
        let start = self.text.len();
        for piece in text.split_inclusive('\r') {
            let before_cr = piece.strip_suffix('\r');
            let follows_cr = mem::replace(&mut self.ended_in_cr, before_cr.is_some());
            let piece = before_cr.unwrap_or(piece);
            self.text += piece.strip_prefix('\n').filter(|_| follows_cr).unwrap_or(piece);
            self.text.extend(before_cr.map(|_| '\n'));
        }
        if let Some(last) = memchr::memrchr(b'\n', &self.text.as_bytes()[start..]) {
            self.whole = start + last + 1;
        }
    }
}

/// Some text, and the line breaks in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extent {
    pub bytes: usize,
    pub lines: u64,
}

impl Extent {
    pub fn of_line(line: &str) -> Self {
        Self { bytes: line.len() + 1, lines: 1 }
    }
}
