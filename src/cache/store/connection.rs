//! One interface over the two kinds of store: text by key, changed by compare-and-swap.

use std::sync::Arc;
use std::time::Duration;

use super::error::Fault;
use super::file::FileStore;
use super::location::{Location, Place};
use super::shared::SharedStore;
use super::swap::Swap;

pub enum Connection {
    File(Arc<FileStore>),
    Shared(Box<SharedStore>),
}

impl Connection {
    pub async fn open(location: &Location, max_file_bytes: u64) -> Result<Self, Fault> {
        match &location.0 {
            Place::File(path) => {
                let path = path.clone();
                let file = off_the_runtime(move || FileStore::open(&path, max_file_bytes)).await?;
                Ok(Self::File(Arc::new(file)))
            }
            Place::Redis(info) => Ok(Self::Shared(Box::new(SharedStore::connect(info).await?))),
        }
    }

    /// How long a whole load or save may take before it counts as an outage.
    pub fn patience(&self) -> Duration {
        match self {
            // A commit waits for the disk, and for the commits ahead of it.
            Self::File(_) => Duration::from_secs(2),
            Self::Shared(_) => Duration::from_millis(250),
        }
    }

    pub async fn read(&self, key: &str) -> Result<Option<Vec<u8>>, Fault> {
        match self {
            Self::File(file) => {
                let (file, key) = (Arc::clone(file), key.to_owned());
                off_the_runtime(move || Ok(file.read(&key)?)).await
            }
            Self::Shared(server) => server.read(key).await,
        }
    }

    /// Stores `new`, provided that [`Self::read`] would still give `old`.
    pub async fn swap(&self, key: &str, old: Option<Vec<u8>>, new: Vec<u8>) -> Result<Swap, Fault> {
        match self {
            Self::File(file) => {
                let (file, key) = (Arc::clone(file), key.to_owned());
                off_the_runtime(move || Ok(file.swap(&key, old.as_deref(), &new)?)).await
            }
            Self::Shared(server) => server.swap(key, old.as_deref(), &new).await,
        }
    }

    /// Makes the lease on `key` last `time` from now, unless it has another holder.
    pub async fn hold_lease(&self, key: &str, holder: &str, time: Duration) -> Result<bool, Fault> {
        match self {
            Self::File(_) => Ok(true),
            Self::Shared(server) => server.hold_lease(key, holder, time).await,
        }
    }
}

/// Runs file work on a thread of its own, which also contains redb's panics on a damaged file.
async fn off_the_runtime<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Fault> + Send + 'static,
) -> Result<T, Fault> {
    let result = tokio::task::spawn_blocking(work).await;
    result.unwrap_or_else(|_| Err(Fault::damaged()))
}
