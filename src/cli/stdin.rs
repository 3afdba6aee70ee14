//! Splits standard input at white space, a block at a time, in bounded memory.

use std::io::{self, BufRead, BufReader};
use std::{iter, mem, thread};

use anyhow::{Context, Result};
use futures_util::{Stream, stream};
use tokio::sync::mpsc;

use crate::engine::{Error, Reason};
use crate::text::{self, Chunk};

/// What a pipe holds on Linux.
const BLOCK_BYTES: usize = 1 << 16;
/// Well above the longest number that anything accepts.
const MAX_ITEM_BYTES: usize = 1 << 14;

/// Whole items: as many as had arrived, so that typed input is answered at once.
pub struct Block {
    text: String,
    first_line: u64,
    /// The line breaks that were taken out of the first item.
    wraps: u64,
}

/// What stands between white space.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    text: &'a str,
    pub line: u64,
}

impl Block {
    #[inline]
    pub fn items(&self) -> impl Iterator<Item = Item<'_>> {
        let (mut rest, mut line, mut wraps) = (&self.text[..], self.first_line, self.wraps);
        iter::from_fn(move || {
            while let Some(space) = rest.bytes().next().filter(|&byte| is_space(byte)) {
                line += u64::from(space == b'\n');
                rest = &rest[1..];
            }
            let text;
            (text, rest) = rest.split_at(rest.bytes().position(is_space).unwrap_or(rest.len()));
            let item = Item { text, line };
            line += mem::take(&mut wraps);
            (!text.is_empty()).then_some(item)
        })
    }
}

impl<'a> Item<'a> {
    /// An item that is too long may have been cut, so it must not be read.
    #[inline]
    pub fn text(self) -> Result<&'a str, Error> {
        if self.text.len() > MAX_ITEM_BYTES {
            let message = format_args!(
                "over {MAX_ITEM_BYTES} bytes without a space; a number must be below 2^4096"
            );
            return Err(Reason::NumberTooLarge.because(message));
        }
        Ok(self.text)
    }
}

#[inline]
fn is_space(byte: u8) -> bool {
    byte <= b' ' && matches!(byte, b' ' | b'\t'..=b'\r')
}

/// Reads on a thread of its own, up to `ahead` blocks before they are taken.
pub fn blocks(ahead: usize) -> impl Stream<Item = Result<Block>> {
    let (sender, mut receiver) = mpsc::channel(ahead);
    thread::spawn(move || {
        let input = BufReader::with_capacity(BLOCK_BYTES, io::stdin().lock());
        let read = read_blocks(input, |block| sender.blocking_send(Ok(block)).is_ok());
        if let Err(error) = read.context("cannot read standard input") {
            let _ = sender.blocking_send(Err(error));
        }
    });
    stream::poll_fn(move |cx| receiver.poll_recv(cx))
}

/// Stops early if `take` returns false.
fn read_blocks(input: impl BufRead, mut take: impl FnMut(Block) -> bool) -> io::Result<()> {
    let mut splitter = Splitter { line: 1, ..Splitter::default() };
    let mut has_had_number = false;
    // A last space ends the last item.
    let end = Chunk { text: " ".into(), first_legacy: None };
    for chunk in text::decode(input, None)?.chain([Ok(end)]) {
        splitter.push(chunk?.text);
        for block in splitter.blocks.drain(..) {
            for item in block.items() {
                has_had_number = has_had_number || item.text.parse::<u64>().is_ok();
                if has_had_number {
                    break;
                }
                text::refuse_binary(item.text)?;
            }
            if !take(block) {
                return Ok(());
            }
        }
    }
    Ok(())
}

#[derive(Default)]
struct Splitter {
    blocks: Vec<Block>,
    /// The start of an item whose end has not arrived, with its line and its wraps.
    unfinished: String,
    line: u64,
    wraps: u64,
    /// A backslash, and what has come of its line break.
    undecided: String,
}

impl Splitter {
    /// `bc` wraps a long number, with a backslash at the end of each line. This joins it again.
    fn push(&mut self, mut text: String) {
        text.insert_str(0, &mem::take(&mut self.undecided));
        let mut rest = &text[..];
        while let Some((before, after)) = rest.split_once('\\') {
            self.append(before);
            let next_line = ["\r\n", "\n", "\r"].iter().find_map(|end| after.strip_prefix(end));
            if next_line.unwrap_or(after).is_empty() {
                self.undecided = format!("\\{after}");
                return;
            }
            let is_digit = |it: char| it.is_ascii_digit();
            match next_line.filter(|next| next.starts_with(is_digit)) {
                Some(next) if self.unfinished.ends_with(is_digit) => {
                    self.wraps += 1;
                    rest = next;
                }
                _ => {
                    self.append("\\");
                    rest = after;
                }
            }
        }
        self.append(rest);
    }

    fn append(&mut self, text: &str) {
        let (whole, rest) = text.split_at(text.bytes().rposition(is_space).map_or(0, |at| at + 1));
        if !whole.is_empty() {
            let (text, wraps) =
                (mem::take(&mut self.unfinished) + whole, mem::take(&mut self.wraps));
            self.blocks.push(Block { text, first_line: self.line, wraps });
            self.line += wraps + memchr::memchr_iter(b'\n', whole.as_bytes()).count() as u64;
        }
        self.unfinished += rest;
        self.unfinished.truncate(self.unfinished.ceil_char_boundary(MAX_ITEM_BYTES + 1));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each item as "line:text", with reads of `step` bytes.
    fn items(input: &str, step: usize) -> String {
        let mut items = Vec::new();
        let keep = |block: Block| {
            let show = |item: Item| format!("{}:{}", item.line, item.text().unwrap_or("long"));
            items.extend(block.items().map(show));
            true
        };
        read_blocks(BufReader::with_capacity(step, input.as_bytes()), keep).unwrap();
        items.join(" ")
    }

    #[test]
    fn items_and_lines_do_not_depend_on_where_reads_end() {
        for (input, expected) in [
            (" 12\t345\r\n\n6 \n78", "1:12 1:345 3:6 4:78"),
            ("1 23\\\n45\\\r\n6 7\n8", "1:1 1:23456 3:7 4:8"),
            ("1\\\n\n2 x\\\n3 4\\5 6\\\n", "1:1\\ 3:2 3:x\\ 4:3 4:4\\5 4:6\\"),
        ] {
            for step in 1..=input.len() {
                assert_eq!(items(input, step), expected);
            }
        }
    }

    #[test]
    fn an_item_that_was_cut_is_never_read() {
        for (piece, last_line) in [("0", 2), ("0\\\n", 2 + 6 * MAX_ITEM_BYTES)] {
            let input = format!("7{}5\n9", piece.repeat(6 * MAX_ITEM_BYTES));
            assert_eq!(items(&input, 1000), format!("1:long {last_line}:9"));
        }
    }
}
