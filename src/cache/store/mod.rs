//! Keeps costly factorizations outside the process: in a file, or in a Redis that replicas share.
//!
//! Once it is open, a store can cost only speed. Its failures are logged and counted, never
//! returned, and nothing read from it is believed unchecked. `docs/store.md` has the format.

mod connection;
mod error;
mod file;
mod lease;
mod link;
mod location;
mod record;
mod redis_error;
mod shared;
mod swap;
#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;

use crate::factor::{Factorization, Number};
use connection::Connection;
use error::Fault;
use link::{Access, Link};
use swap::Swap;

pub use error::OpenError;
pub use lease::{Claim, Lease};
pub use location::Location;
pub use record::Record;

/// A durable or shared store of [`Record`]s, by target.
pub struct Store {
    link: Arc<Link>,
    reads: AtomicU64,
    writes: AtomicU64,
    failures: AtomicU64,
    damaged: AtomicU64,
    evictions: AtomicU64,
    /// Its key and its text.
    last_damaged: Mutex<(String, Vec<u8>)>,
}

/// What a store has done since it was opened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StoreStats {
    /// Loads that the store answered, with a record or without.
    pub reads: u64,
    /// Saves that changed a record.
    pub writes: u64,
    /// Loads and saves that failed, or were skipped during an outage.
    pub failures: u64,
    /// Records that were found and rejected.
    pub damaged: u64,
    /// Records dropped to keep a file within its limit.
    pub evictions: u64,
    /// False during an outage.
    pub healthy: bool,
}

impl Store {
    /// The default limit on the size of a store file.
    pub const DEFAULT_MAX_FILE_BYTES: u64 = 1 << 30;

    /// Opens the store, creating it if need be. A store that is refused is left untouched.
    ///
    /// A fault that can pass by itself, such as a Redis that is down, is an outage and no error.
    pub async fn open(location: &Location, max_file_bytes: u64) -> Result<Self, OpenError> {
        Ok(Self {
            link: Link::open(location.clone(), max_file_bytes).await?,
            reads: AtomicU64::default(),
            writes: AtomicU64::default(),
            failures: AtomicU64::default(),
            damaged: AtomicU64::default(),
            evictions: AtomicU64::default(),
            last_damaged: Mutex::default(),
        })
    }

    /// Returns the target's record, if the store has a sound one and gives it in time.
    pub async fn load(&self, target: &Number) -> Option<Record> {
        let key = target.to_string();
        let key = key.as_str();
        let read = |connection: Arc<Connection>| async move { connection.read(key).await };
        let Some(stored) = self.link.run(Access::Read, read).await else {
            self.failures.fetch_add(1, Relaxed);
            return None;
        };
        self.link.note_success(Access::Read);
        self.reads.fetch_add(1, Relaxed);

        let stored = stored?;
        let record = Record::decode(&stored, target);
        if let Err(damage) = &record
            && self.is_new_damage(key, stored)
        {
            self.damaged.fetch_add(1, Relaxed);
            tracing::warn!(number = key, "ignoring a damaged store record: {damage}");
        }
        record.ok()
    }

    /// A shared record is loaded again and again until it is replaced, and is reported once.
    fn is_new_damage(&self, key: &str, stored: Vec<u8>) -> bool {
        let found = (key.to_owned(), stored);
        std::mem::replace(&mut *self.last_damaged.lock(), found.clone()) != found
    }

    /// Adds what is known to the target's record. A healthy file has committed it on return.
    pub async fn save(&self, known: &Factorization) {
        let merge = |connection| self.merge(connection, known);
        if self.link.run(Access::Write, merge).await.is_none() {
            self.failures.fetch_add(1, Relaxed);
        }
    }

    /// Whether other processes write to it too, so that a record can change between two loads.
    pub fn is_shared(&self) -> bool {
        self.link.is_shared()
    }

    /// Asks for the right to factor a target. A file, or a store in an outage, always grants it.
    pub async fn claim(&self, target: &Number) -> Claim {
        lease::claim(&self.link, target.to_string()).await
    }

    /// Reads the counters.
    pub fn stats(&self) -> StoreStats {
        StoreStats {
            reads: self.reads.load(Relaxed),
            writes: self.writes.load(Relaxed),
            failures: self.failures.load(Relaxed),
            damaged: self.damaged.load(Relaxed),
            evictions: self.evictions.load(Relaxed),
            healthy: self.link.is_healthy(),
        }
    }

    /// Merges by compare-and-swap, so that a writer who loses a race builds on the winner's record.
    async fn merge(&self, connection: Arc<Connection>, known: &Factorization) -> Result<(), Fault> {
        let key = known.target().to_string();
        loop {
            let stored = connection.read(&key).await?;
            let sound = stored.as_ref().and_then(|text| Record::decode(text, known.target()).ok());
            let merged = sound.unwrap_or_default().merged_with(known);
            let text = merged.encode();
            if stored.as_ref().map_or(merged.is_empty(), |stored| *stored == text) {
                return Ok(());
            }
            if let Swap::Done { evicted } = connection.swap(&key, stored, text).await? {
                self.link.note_success(Access::Write);
                self.writes.fetch_add(1, Relaxed);
                self.evictions.fetch_add(evicted, Relaxed);
                return Ok(());
            }
        }
    }
}
