//! Tells whether a file is a store of this format, without changing a byte of it.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use parking_lot::Mutex;
use redb::{BackendError, DatabaseError, ReadableDatabase, ReadableTable, StorageBackend};

use super::{FORMAT_KEY, META, builder};
use crate::cache::store::error::{Fault, check_format};

pub fn check_without_writing(path: &Path) -> Result<(), Fault> {
    stored_format(path)?.map_or(Ok(()), check_format)
}

/// The file's format version, or `None` if its creation stopped before it had any table.
fn stored_format(path: &Path) -> Result<Option<u64>, redb::Error> {
    let database: Box<dyn ReadableDatabase> = match builder().open_read_only(path) {
        // A file that was not closed cannot be read until it is repaired.
        Err(DatabaseError::RepairAborted) => {
            Box::new(builder().create_with_backend(DryRun::of(path)?)?)
        }
        opened => Box::new(opened?),
    };
    let transaction = database.begin_read()?;
    if transaction.list_tables()?.count() + transaction.list_multimap_tables()?.count() == 0 {
        return Ok(None);
    }
    Ok(Some(transaction.open_table(META)?.get(FORMAT_KEY)?.map_or(0, |version| version.value())))
}

/// A view of a file that keeps its writes in memory. A repair makes only a few.
#[derive(Debug)]
struct DryRun(Mutex<Overlay>);

#[derive(Debug)]
struct Overlay {
    file: File,
    len: u64,
    /// Offsets and data, oldest first.
    writes: Vec<(u64, Vec<u8>)>,
}

impl DryRun {
    fn of(path: &Path) -> std::io::Result<Self> {
        let file = File::open(path)?;
        let len = file.metadata()?.len();
        Ok(Self(Mutex::new(Overlay { file, len, writes: Vec::new() })))
    }
}

impl StorageBackend for DryRun {
    fn len(&self) -> Result<u64, BackendError> {
        Ok(self.0.lock().len)
    }

    fn read(&self, offset: u64, out: &mut [u8]) -> Result<(), BackendError> {
        let mut overlay = self.0.lock();
        overlay.file.seek(SeekFrom::Start(offset))?;
        // What lies beyond the real file reads as zeros.
        (&overlay.file).chain(std::io::repeat(0)).read_exact(out)?;
        for (written_at, data) in &overlay.writes {
            let start = offset.max(*written_at);
            let to = out.iter_mut().skip((start - offset) as usize);
            let from = data.iter().skip((start - written_at) as usize);
            to.zip(from).for_each(|(to, from)| *to = *from);
        }
        Ok(())
    }

    fn set_len(&self, len: u64) -> Result<(), BackendError> {
        self.0.lock().len = len;
        Ok(())
    }

    fn sync_data(&self) -> Result<(), BackendError> {
        Ok(())
    }

    fn write(&self, offset: u64, data: &[u8]) -> Result<(), BackendError> {
        self.0.lock().writes.push((offset, data.to_vec()));
        Ok(())
    }
}
