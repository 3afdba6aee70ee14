//! Finds the encoding of an input, and refuses one that is not text.

use std::io::{self, BufRead, Read};

use anyhow::{Result, bail};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// Turns UTF-16, or text in `encoding`, into UTF-8, and drops a byte-order mark. Any other text
/// passes as it is.
pub fn decoded<'a>(
    mut input: impl BufRead + 'a,
    encoding: Option<&'static Encoding>,
) -> Result<Box<dyn Read + 'a>> {
    let start = input.fill_buf()?;
    let encoding = match start {
        // A terminal would wait again after its end of input.
        [] => return Ok(Box::new(io::empty())),
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, 0x11, 0xe0, ..] => {
            bail!("it is a workbook or an archive; save it as CSV")
        }
        [0x1f, 0x8b, ..] => bail!("it is compressed; pipe it through zcat"),
        [0, 0, ..] | [_, _, 0, 0, ..] => bail!("it is UTF-32, or not text; save it as UTF-8"),
        _ if encoding.is_some() => encoding,
        [0xef | 0xfe | 0xff, ..] => None,
        [_, 0, ..] => Some(UTF_16LE),
        [0, ..] => Some(UTF_16BE),
        // The decoder waits for three bytes, which a typed line may not have.
        _ => return Ok(Box::new(input)),
    };
    let mut decoder = DecodeReaderBytesBuilder::new();
    decoder.encoding(encoding).bom_override(true).utf8_passthru(true).strip_bom(true);
    Ok(Box::new(decoder.build(input)))
}
