//! Reads the small text files that flags name.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

const MAX_BYTES: u64 = 4 << 20;

/// Honours a byte-order mark, which Windows tools like to write.
pub fn read_text(flag: &str, path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path)
        .map(|file| DecodeReaderBytesBuilder::new().strip_bom(true).build(file))
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {flag} {path:?}"))?;
    ensure!(bytes.len() as u64 <= MAX_BYTES, "{flag} {path:?} is larger than {MAX_BYTES} bytes");
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}
