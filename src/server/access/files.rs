//! Reads the small text files that flags name.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result};

const MAX_BYTES: u64 = 4 << 20;

pub fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if File::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_BYTES {
        return Err(io::Error::other(format!("it is larger than {MAX_BYTES} bytes")));
    }
    Ok(bytes)
}

pub fn read_text(flag: &str, path: &Path) -> Result<String> {
    let read = || -> io::Result<String> {
        crate::text::decode(&read_bytes(path)?[..], None)?.map(|chunk| Ok(chunk?.text)).collect()
    };
    read().with_context(|| format!("cannot read {flag} {path:?}"))
}
