//! Recovers from a crash while a file was first being made.
//!
//! redb sizes a new file, writes its header, and only then the magic number at the header's start.
//! It refuses a file that it left between those steps.

use std::fs::File;
use std::ops::Bound::Unbounded;
use std::path::Path;

use redb::StorageBackend;
use redb::backends::FileBackend;

const NEW_FILE_BYTES: usize = 73_728;
const MAGIC_NUMBER_BYTES: usize = 9;
const HEADER_BYTES: usize = 320;

/// Empties the file if it is exactly what such a crash leaves, which holds no data.
pub fn empty_if_unfinished(path: &Path) -> Result<(), redb::Error> {
    if !path.metadata().is_ok_and(|file| file.is_file() && file.len() == NEW_FILE_BYTES as u64) {
        return Ok(());
    }
    let file = FileBackend::new(File::options().read(true).write(true).open(path)?);
    // Another process may be making it now.
    if !file.try_lock_range(Unbounded, Unbounded)? {
        return Err(redb::Error::DatabaseAlreadyOpen);
    }
    let mut contents = vec![0; NEW_FILE_BYTES];
    file.read(0, &mut contents)?;
    let mut unwritten = contents[..MAGIC_NUMBER_BYTES].iter().chain(&contents[HEADER_BYTES..]);
    if unwritten.all(|&byte| byte == 0) {
        file.set_len(0)?;
    }
    Ok(file.close()?)
}
