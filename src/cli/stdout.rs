//! Writes standard output so that processes which share a pipe do not tear each other's lines.

use std::io::{self, Write};
use std::sync::LazyLock;

/// `lines` ends with a line break, so that standard output keeps none of it back.
pub fn write_lines(lines: &[u8]) -> io::Result<()> {
    static MAX_WRITE: LazyLock<usize> = LazyLock::new(max_write);
    let mut out = io::stdout().lock();
    pieces(lines, *MAX_WRITE).try_for_each(|piece| out.write_all(piece))
}

/// A pipe keeps a write in one piece only up to `PIPE_BUF` bytes.
#[cfg(unix)]
fn max_write() -> usize {
    use rustix::fs::{FileType, fstat};

    match fstat(io::stdout()).map(|status| FileType::from_raw_mode(status.st_mode)) {
        Ok(FileType::Fifo | FileType::Socket) => rustix::pipe::PIPE_BUF,
        _ => usize::MAX,
    }
}

#[cfg(not(unix))]
fn max_write() -> usize {
    usize::MAX
}

/// As many whole lines at a time as fit in `max_bytes`. A longer line goes alone.
fn pieces(mut lines: &[u8], max_bytes: usize) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let last_break = lines.get(..max_bytes).and_then(|fitting| {
            memchr::memrchr(b'\n', fitting).or_else(|| memchr::memchr(b'\n', lines))
        });
        let piece = lines.split_off(..last_break.map_or(lines.len(), |at| at + 1))?;
        (!piece.is_empty()).then_some(piece)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_piece_is_whole_lines_that_fit_or_one_that_does_not() {
        let pieces: Vec<_> = pieces(b"a\nbc\nd\nlong line\ne\nf\n", 5).collect();
        assert_eq!(pieces, [&b"a\nbc\n"[..], b"d\n", b"long line\n", b"e\nf\n"]);
    }
}
