//! Splits standard input at white space, a block at a time, in bounded memory.

use std::borrow::Cow;
use std::io::{self, Read};
use std::thread;

use anyhow::{Context, Result};
use futures_util::{Stream, stream};
use tokio::sync::mpsc;

use super::text::decoded;
use crate::engine::{Error, Reason};

/// Enough 64-bit numbers to keep several workers busy.
const BLOCK_BYTES: usize = 1 << 20;
/// Well above the longest number that anything accepts.
const MAX_TOKEN_BYTES: usize = 1 << 14;

/// Whole tokens: as many as had arrived, so that typed input is answered at once.
pub struct Block {
    bytes: Vec<u8>,
    first_line: u64,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub bytes: &'a [u8],
    pub line: u64,
}

impl Block {
    pub fn tokens(&self) -> impl Iterator<Item = Token<'_>> {
        let mut line = self.first_line;
        self.bytes.split_inclusive(is_space).filter_map(move |piece| {
            let token = Token {
                bytes: piece
                    .split_last()
                    .filter(|(last, _)| is_space(last))
                    .map_or(piece, |it| it.1),
                line,
            };
            line += u64::from(piece.ends_with(b"\n"));
            (!token.bytes.is_empty()).then_some(token)
        })
    }
}

impl<'a> Token<'a> {
    /// A token that is too long may have been cut, so it must not be read.
    pub fn text(self) -> Result<Cow<'a, str>, Error> {
        if self.bytes.len() > MAX_TOKEN_BYTES {
            let message = format_args!(
                "over {MAX_TOKEN_BYTES} bytes without a space; a number must be below 2^4096"
            );
            return Err(Reason::NumberTooLarge.because(message));
        }
        // The strict check is several times as fast as the lossy one.
        Ok(str::from_utf8(self.bytes)
            .map_or_else(|_| String::from_utf8_lossy(self.bytes), Cow::from))
    }
}

fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

/// Reads on a thread of its own, a block or two ahead.
pub fn from_stdin() -> impl Stream<Item = Result<Block>> {
    let (sender, mut receiver) = mpsc::channel(1);
    thread::spawn(move || {
        let read = decoded(io::stdin().lock(), None).and_then(|input| {
            Ok(read_blocks(input, |block| sender.blocking_send(Ok(block)).is_ok())?)
        });
        if let Err(error) = read.context("cannot read standard input") {
            let _ = sender.blocking_send(Err(error));
        }
    });
    stream::poll_fn(move |cx| receiver.poll_recv(cx))
}

/// Stops early if `take` returns false.
fn read_blocks(mut input: impl Read, mut take: impl FnMut(Block) -> bool) -> io::Result<()> {
    let (mut buffer, mut unfinished, mut line) = (vec![0; BLOCK_BYTES], Vec::new(), 1);
    loop {
        let read = match input.read(&mut buffer) {
            Ok(0) => break,
            Ok(count) => &buffer[..count],
            Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
            Err(error) => return Err(error),
        };
        let (whole, rest) =
            read.split_at(read.iter().rposition(is_space).map_or(0, |last| last + 1));
        if !whole.is_empty() {
            if !take(Block { bytes: [&unfinished, whole].concat(), first_line: line }) {
                return Ok(());
            }
            line += whole.iter().filter(|&&byte| byte == b'\n').count() as u64;
            unfinished.clear();
        }
        unfinished.extend_from_slice(rest);
        unfinished.truncate(MAX_TOKEN_BYTES + 1);
    }
    take(Block { bytes: unfinished, first_line: line });
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tokens_of(pieces: &[&[u8]]) -> Vec<(u64, Option<String>)> {
        let empty: Box<dyn Read> = Box::new(io::empty());
        let input = pieces.iter().fold(empty, |input, piece| Box::new(input.chain(*piece)));
        let mut tokens = Vec::new();
        let keep = |block: Block| {
            tokens.extend(
                block.tokens().map(|token| (token.line, token.text().ok().map(Cow::into_owned))),
            );
            true
        };
        read_blocks(input, keep).unwrap();
        tokens
    }

    #[test]
    fn tokens_and_lines_do_not_depend_on_where_reads_end() {
        let text = b" 12\t345\r\n\n6 \n78";
        let expected = [(1, "12"), (1, "345"), (3, "6"), (4, "78")]
            .map(|(line, it)| (line, Some(it.to_owned())));
        for size in 1..=text.len() {
            assert_eq!(tokens_of(&text.chunks(size).collect::<Vec<_>>()), expected);
        }
    }

    #[test]
    fn a_token_that_was_cut_is_never_read() {
        let zeros = vec![b'0'; 3 * MAX_TOKEN_BYTES];
        assert_eq!(
            tokens_of(&[b"7", &zeros, &zeros, b"5\n9"]),
            [(1, None), (2, Some("9".to_owned()))]
        );
    }
}
