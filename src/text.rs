//! Turns bytes into text, for every file and stream that the program reads.
//!
//! The text never depends on where reads happen to end, and a typed line is given at once.

use std::io::{self, BufRead, Read};

use encoding_rs::{Decoder, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// The longest signature that a file is told by.
const HEAD_BYTES: usize = 4;
/// A line is UTF-8 or Windows-1252 as a whole. A longer one is judged this much at a time.
const MAX_HELD_BYTES: usize = 1 << 16;

/// What one read gave. It may be empty.
#[derive(Default)]
pub struct Chunk {
    pub text: String,
    /// Where in `text` Windows-1252 was first assumed.
    pub first_legacy: Option<usize>,
}

/// Reads `input` in the encoding of its byte-order mark, else in `encoding`, else as UTF-16 if it
/// starts so, else as UTF-8. In that last case a line that is not UTF-8 is read as Windows-1252.
pub fn decode<R: BufRead>(
    mut input: R,
    encoding: Option<&'static Encoding>,
) -> io::Result<Chunks<R>> {
    let (mut head, has_ended) = read_head(&mut input)?;
    let refuse = |cause| Err(io::Error::new(io::ErrorKind::InvalidData, cause));
    let (marked, mark_bytes) = Encoding::for_bom(&head).unzip();
    let encoding = match head[..] {
        [b'P', b'K', 3, 4] | [0xd0, 0xcf, 0x11, 0xe0] => {
            return refuse("it is a workbook or an archive; save it as CSV");
        }
        [0x1f, 0x8b, ..] => return refuse("it is compressed; pipe it through zcat"),
        [0, 0, ..] | [_, 0, 0, 0] | [0xff, 0xfe, 0, 0] => {
            return refuse("it is UTF-32, or not text; save it as UTF-8");
        }
        _ if marked.is_some() => marked.filter(|&marked| marked != UTF_8),
        _ if encoding.is_some() => encoding,
        [_, 0] | [_, 0, _, _] => Some(UTF_16LE),
        [0, _] | [0, _, _, _] => Some(UTF_16BE),
        _ => None,
    };
    head.drain(..mark_bytes.unwrap_or(0));
    Ok(Chunks {
        // A terminal would wait again after its end of input.
        input: input.take(if has_ended { 0 } else { u64::MAX }),
        decoder: encoding.map(Encoding::new_decoder_without_bom_handling),
        must_read: false,
        held: head,
        has_ended: false,
    })
}

/// Refuses text with a NUL inside it, as nearly every binary file has. NULs around it are padding.
pub fn refuse_binary(text: &str) -> io::Result<()> {
    match text.trim().trim_matches('\0').contains('\0') {
        true => Err(io::Error::new(io::ErrorKind::InvalidData, "it is not text; save it as CSV")),
        false => Ok(()),
    }
}

/// The first bytes, and whether the input ended among them.
fn read_head(input: &mut impl BufRead) -> io::Result<(Vec<u8>, bool)> {
    // A typed line may be shorter than a signature, and no signature starts as such a line does.
    let is_short_line = |head: &[u8]| matches!(head, [1..=0x7f, .., last] if last.is_ascii_whitespace() && !head.contains(&0));
    let (mut head, mut bytes) = (Vec::new(), input.bytes());
    while head.len() < HEAD_BYTES && !is_short_line(&head) {
        let Some(byte) = bytes.next() else { return Ok((head, true)) };
        head.push(byte?);
    }
    Ok((head, false))
}

/// Each item costs at most one read.
pub struct Chunks<R> {
    input: io::Take<R>,
    /// `None` for UTF-8 or Windows-1252, line by line.
    decoder: Option<Decoder>,
    /// Bytes that have been read and not yet given.
    held: Vec<u8>,
    /// False at first, when `held` may be a typed line, which must not wait for the next.
    must_read: bool,
    has_ended: bool,
}

impl<R: BufRead> Iterator for Chunks<R> {
    type Item = io::Result<Chunk>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_ended {
            return None;
        }
        if std::mem::replace(&mut self.must_read, true) {
            match self.input.fill_buf() {
                Ok(bytes) => {
                    let count = bytes.len();
                    self.held.extend_from_slice(bytes);
                    self.input.consume(count);
                    self.has_ended = count == 0;
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Some(Err(error)),
            }
        }
        let mut chunk = Chunk::default();
        let used = match &mut self.decoder {
            Some(decoder) => {
                chunk.text.reserve(decoder.max_utf8_buffer_length(self.held.len())?);
                decoder.decode_to_string(&self.held, &mut chunk.text, self.has_ended).1
            }
            None => chunk.push_lines(&self.held, self.has_ended),
        };
        self.held.drain(..used);
        Some(Ok(chunk))
    }
}

impl Chunk {
    /// Returns how many bytes were used. ASCII means the same either way, so only the rest of a
    /// line waits for its end.
    fn push_lines(&mut self, bytes: &[u8], is_last: bool) -> usize {
        let mut used = 0;
        while used < bytes.len() {
            let rest = &bytes[used..];
            let length = match (Encoding::ascii_valid_up_to(rest), rest.get(..MAX_HELD_BYTES)) {
                (ascii @ 1.., _) => ascii,
                (0, most) => match (memchr::memchr2(b'\n', b'\r', most.unwrap_or(rest)), most) {
                    (Some(end), _) => end,
                    (None, Some(most)) => without_cut_character(most).len(),
                    (None, None) if is_last => rest.len(),
                    (None, None) => break,
                },
            };
            match str::from_utf8(&rest[..length]) {
                Ok(text) => self.text += text,
                Err(_) => {
                    self.first_legacy.get_or_insert(self.text.len());
                    self.text += &WINDOWS_1252.decode_without_bom_handling(&rest[..length]).0;
                }
            }
            used += length;
        }
        used
    }
}

fn without_cut_character(bytes: &[u8]) -> &[u8] {
    match str::from_utf8(bytes) {
        Err(error) if error.error_len().is_none() => &bytes[..error.valid_up_to()],
        _ => bytes,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The text or the refusal, with reads of `step` bytes.
    fn read(bytes: &[u8], step: usize) -> Result<String, String> {
        let chunks = decode(io::BufReader::with_capacity(step, bytes), None);
        let text = chunks.and_then(|chunks| chunks.map(|chunk| Ok(chunk?.text)).collect());
        text.map_err(|error| error.to_string())
    }

    #[test]
    fn each_encoding_is_read_however_short_the_reads() {
        let long_line = "表é".repeat(MAX_HELD_BYTES / 2);
        for text in ["9", "9\n", "\n9", "12 é\r\n表", &format!("a{long_line}\n")] {
            for mark in ["", "\u{feff}"] {
                let marked = format!("{mark}{text}");
                let utf16 = |bytes_of| marked.encode_utf16().flat_map(bytes_of).collect::<Vec<_>>();
                let orders = [u16::to_le_bytes, u16::to_be_bytes];
                for bytes in orders.map(utf16).iter().chain([&marked.clone().into_bytes()]) {
                    for step in [1, 2, 3, 5, 1 << 20].map(|step| step.max(text.len() / 100)) {
                        assert!(read(bytes, step).as_deref() == Ok(text), "{text:.20} by {step}");
                    }
                }
            }
        }
    }

    #[test]
    fn a_line_is_windows_1252_as_a_whole() {
        // The last two characters of the first line would pass for UTF-8.
        let bytes = [&WINDOWS_1252.encode("a „Gruß“\r").0, "Zoë".as_bytes()].concat();
        for step in 1..bytes.len() {
            assert_eq!(read(&bytes, step).as_deref(), Ok("a „Gruß“\rZoë"));
        }
    }

    #[test]
    fn no_start_depends_on_the_first_read() {
        const BYTES: &[u8] = b"9\0\0\n PK\x03\x04\x1f\x8b\xef\xbb\xbf\xfe\xff";
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let bytes: Vec<_> = (0..rng.u8(..8)).map(|_| *rng.choice(BYTES).unwrap()).collect();
            assert_eq!(read(&bytes, rng.usize(1..4)), read(&bytes, 64), "{bytes:?}");
        }
        assert!(read(b"PK\x03\x04\x14\0", 1).unwrap_err().contains("workbook"));
        assert!(read(b"9\0\0\0\n\0\0\0", 1).unwrap_err().contains("UTF-32"));
    }
}
