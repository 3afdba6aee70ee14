//! Turns bytes into whole lines of text, in bounded memory, never waiting for more than one read.

use std::io::{self, Read};

use encoding_rs::WINDOWS_1252;

/// A longer line is cut to one byte more than this, so that it can still be told.
pub const MAX_LINE_BYTES: usize = 1 << 16;
const READ_BYTES: usize = 1 << 16;

pub struct Lines<R> {
    input: R,
    /// The start of a line whose end has not arrived.
    unfinished: Vec<u8>,
    ended_in_cr: bool,
    /// Lines that each end in `\n`, whatever they ended in.
    text: String,
    taken: usize,
    /// The number of the first line of [`ahead`](Self::ahead).
    pub number: u64,
    pub has_ended: bool,
    /// The first line that was not UTF-8, and so was read as Windows-1252.
    pub first_legacy: Option<u64>,
}

impl<R: Read> Lines<R> {
    pub fn new(input: R) -> Self {
        Self {
            input,
            unfinished: Vec::new(),
            ended_in_cr: false,
            text: String::new(),
            taken: 0,
            number: 1,
            has_ended: false,
            first_legacy: None,
        }
    }

    /// The lines that have arrived and have not been taken.
    #[inline]
    pub fn ahead(&self) -> &str {
        &self.text[self.taken..]
    }

    #[inline]
    pub fn take(&mut self, extent: Extent) {
        self.taken += extent.bytes;
        self.number += extent.lines;
    }

    /// Reads once, which may or may not complete a line.
    pub fn fill(&mut self) -> io::Result<()> {
        self.text.drain(..std::mem::take(&mut self.taken));
        let mut bytes = std::mem::take(&mut self.unfinished);
        let start = bytes.len();
        bytes.resize(start + READ_BYTES, 0);
        let count = loop {
            match self.input.read(&mut bytes[start..]) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => break result?,
            }
        };
        bytes.truncate(start + count);
        self.unify_line_ends(&mut bytes);
        if count == 0 {
            self.has_ended = true;
            bytes.push(b'\n');
        }

        let whole = memchr::memrchr(b'\n', &bytes[start..]).map_or(0, |last| start + last + 1);
        self.append(&bytes[..whole]);
        bytes.drain(..whole);
        bytes.truncate(MAX_LINE_BYTES + 1);
        self.unfinished = bytes;
        Ok(())
    }

    /// A CR ends its line at once, so an LF after it, in this read or the next, is dropped.
    fn unify_line_ends(&mut self, bytes: &mut Vec<u8>) {
        if self.ended_in_cr || bytes.contains(&b'\r') {
            bytes.retain_mut(|byte| {
                let follows_cr = std::mem::replace(&mut self.ended_in_cr, *byte == b'\r');
                let keep = !(follows_cr && *byte == b'\n');
                if *byte == b'\r' {
                    *byte = b'\n';
                }
                keep
            });
        }
    }

    fn append(&mut self, lines: &[u8]) {
        if let Ok(text) = str::from_utf8(lines) {
            return self.text.push_str(text);
        }
        let first = self.number + self.text.matches('\n').count() as u64;
        for (line, number) in lines.split_inclusive(|&byte| byte == b'\n').zip(first..) {
            match str::from_utf8(line) {
                Ok(text) => self.text += text,
                Err(_) => {
                    self.text += &WINDOWS_1252.decode_without_bom_handling(line).0;
                    self.first_legacy.get_or_insert(number);
                }
            }
        }
    }
}

/// Some whole lines, with their line breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Extent {
    pub bytes: usize,
    pub lines: u64,
}

impl Extent {
    pub fn of_line(line: &str) -> Self {
        Self { bytes: line.len() + 1, lines: 1 }
    }
}
