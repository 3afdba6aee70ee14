//! The durable store: a redb file, kept within a size limit.
//!
//! Records are written to the newer of two tables. When that is full, the older one is dropped and
//! the newer takes its place. This evicts the records written longest ago, with no index of ages.

mod inspect;
mod unfinished;

use std::fs;
use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::path::Path;

use redb::{
    Builder, Database, ReadableDatabase, ReadableTable, ReadableTableMetadata, TableDefinition,
    WriteTransaction,
};

use super::error::Fault;
use super::record::{FORMAT_VERSION, MAX_RECORD_BYTES};
use super::swap::Swap;

/// Keys are bytes rather than `&str`, which redb would panic on if damage made them invalid.
type Records = TableDefinition<'static, &'static [u8], &'static [u8]>;

pub const META: TableDefinition<&str, u64> = TableDefinition::new("mulgame");
pub const NEWER: Records = TableDefinition::new("newer");
const OLDER: Records = TableDefinition::new("older");

pub const FORMAT_KEY: &str = "format";
const NEWER_BYTES_KEY: &str = "newer_bytes";

/// Below this, redb's own pages would take too much of the file.
pub const MIN_FILE_BYTES: u64 = 1 << 20;

/// There are two tables, a page may be only a third full, and redb grows a file by doubling it.
const FILE_BYTES_PER_TABLE_BYTE: u64 = 2 * 3 * 2;

/// redb keeps the end offsets of each key and value.
const ENTRY_OVERHEAD_BYTES: usize = 8;

/// Small, since the memory cache in front of the store already holds what is in use.
const PAGE_CACHE_BYTES: usize = 8 << 20;

pub struct FileStore {
    /// `None` only while being dropped.
    database: Option<Database>,
    max_table_bytes: u64,
}

impl FileStore {
    pub fn open(path: &Path, max_file_bytes: u64) -> Result<Self, Fault> {
        if max_file_bytes < MIN_FILE_BYTES {
            let least = bytesize::ByteSize(MIN_FILE_BYTES);
            return Err(Fault::Unusable(format!("its size limit must be at least {least}")));
        }
        unfinished::empty_if_unfinished(path)?;
        let database = match fs::metadata(path) {
            Ok(file) if !file.is_file() => return Err(Fault::not_a_store()),
            Ok(file) if file.len() > 0 => {
                inspect::check_without_writing(path)?;
                builder().open(path).map_err(redb::Error::from)?
            }
            _ => builder().create(path).map_err(redb::Error::from)?,
        };
        let store = Self {
            database: Some(database),
            max_table_bytes: max_file_bytes / FILE_BYTES_PER_TABLE_BYTE,
        };
        store.create_tables()?;
        Ok(store)
    }

    pub fn read(&self, key: &str) -> Result<Option<Vec<u8>>, redb::Error> {
        let transaction = self.database()?.begin_read()?;
        find(key, [transaction.open_table(NEWER)?, transaction.open_table(OLDER)?])
    }

    pub fn swap(&self, key: &str, old: Option<&[u8]>, new: &[u8]) -> Result<Swap, redb::Error> {
        let transaction = self.database()?.begin_write()?;
        let stored = find(key, [transaction.open_table(NEWER)?, transaction.open_table(OLDER)?])?;
        if stored.as_deref() != old {
            transaction.abort()?;
            return Ok(Swap::Lost);
        }
        let mut newer_bytes = insert(&transaction, key.as_bytes(), new)?;
        let mut evicted = 0;
        if newer_bytes > self.max_table_bytes {
            evicted = rotate(&transaction)?;
            newer_bytes = 0;
        }
        transaction.open_table(META)?.insert(NEWER_BYTES_KEY, newer_bytes)?;
        transaction.commit()?;
        Ok(Swap::Done { evicted })
    }

    fn create_tables(&self) -> Result<(), redb::Error> {
        if self.database()?.begin_read()?.list_tables()?.next().is_some() {
            return Ok(());
        }
        let transaction = self.database()?.begin_write()?;
        transaction.open_table(META)?.insert(FORMAT_KEY, FORMAT_VERSION)?;
        transaction.open_table(NEWER)?;
        transaction.open_table(OLDER)?;
        Ok(transaction.commit()?)
    }

    fn database(&self) -> Result<&Database, redb::Error> {
        self.database.as_ref().ok_or(redb::Error::DatabaseClosed)
    }
}

impl Drop for FileStore {
    /// Closing reads the file too, so damage can make it panic. Every record is committed by now.
    fn drop(&mut self) {
        let _ = panic::catch_unwind(AssertUnwindSafe(|| drop(self.database.take())));
    }
}

fn builder() -> Builder {
    let mut builder = Builder::new();
    builder.set_cache_size(PAGE_CACHE_BYTES);
    builder
}

fn find(
    key: &str,
    tables: [impl ReadableTable<&'static [u8], &'static [u8]>; 2],
) -> Result<Option<Vec<u8>>, redb::Error> {
    for table in &tables {
        if let Some(stored) = table.get(key.as_bytes())? {
            return Ok(Some(stored.value().iter().copied().take(MAX_RECORD_BYTES).collect()));
        }
    }
    Ok(None)
}

/// Puts a record in the newer table alone, and returns the bytes that this table then holds.
fn insert(transaction: &WriteTransaction, key: &[u8], record: &[u8]) -> Result<u64, redb::Error> {
    let size = |record: &[u8]| (key.len() + record.len() + ENTRY_OVERHEAD_BYTES) as u64;
    let held = transaction.open_table(META)?.get(NEWER_BYTES_KEY)?.map_or(0, |held| held.value());
    transaction.open_table(OLDER)?.remove(key)?;
    let mut newer = transaction.open_table(NEWER)?;
    let replaced = newer.insert(key, record)?.map_or(0, |old| size(old.value()));
    Ok(held.saturating_add(size(record)).saturating_sub(replaced))
}

/// Drops the older table in favour of the newer, and returns how many records that lost.
fn rotate(transaction: &WriteTransaction) -> Result<u64, redb::Error> {
    let evicted = transaction.open_table(OLDER)?.len()?;
    transaction.delete_table(OLDER)?;
    transaction.rename_table(NEWER, OLDER)?;
    transaction.open_table(NEWER)?;
    Ok(evicted)
}

impl From<redb::Error> for Fault {
    fn from(error: redb::Error) -> Self {
        use io::ErrorKind::{FileTooLarge, InvalidData, QuotaExceeded, StorageFull, UnexpectedEof};
        use redb::Error::*;
        match error {
            Io(error) => match error.kind() {
                StorageFull | QuotaExceeded | FileTooLarge => Self::Full(error.to_string()),
                InvalidData => Self::not_a_store(),
                UnexpectedEof => Self::damaged(),
                _ => Self::Unusable(error.to_string()),
            },
            PreviousIo => Self::Unavailable("an earlier read or write failed".into()),
            DatabaseAlreadyOpen | LockProtocolMismatch => {
                Self::Unusable("it is in use by another process".into())
            }
            TableDoesNotExist(_) | TableTypeMismatch(_) | TableIsMultimap(_)
            | UpgradeRequired(_) => Self::not_a_store(),
            Corrupted(_) => Self::damaged(),
            _ => Self::Unusable(error.to_string()),
        }
    }
}
