//! Rides out a store's outages.
//!
//! The first failure drops the connection and logs one warning. From then on callers skip the
//! store at once, so that nothing piles up behind it, while one background task reconnects.

use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{sleep, timeout};

use super::connection::Connection;
use super::error::{Fault, OpenError};
use super::location::{Location, Place};

const RECONNECT_PAUSE: Duration = Duration::from_millis(500);

pub struct Link {
    location: Location,
    max_file_bytes: u64,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// `None` exactly while the background task runs.
    connection: Option<Arc<Connection>>,
    /// What must succeed to end the outage. A store that is slow or full still connects, and would
    /// otherwise be warned of over and over.
    outage: Option<Access>,
}

/// Ordered by what a success proves: a store that takes writes also serves reads.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Read,
    Write,
}

impl Link {
    pub async fn open(location: Location, max_file_bytes: u64) -> Result<Arc<Self>, OpenError> {
        let link = Arc::new(Self { location, max_file_bytes, state: Mutex::default() });
        match link.connect().await {
            Ok(connection) => link.state.lock().connection = Some(connection),
            Err(Fault::Unusable(cause)) => {
                return Err(OpenError::Refused { store: link.location.to_string(), cause });
            }
            Err(fault) => {
                link.warn(&fault);
                link.state.lock().outage = Some(Access::Read);
                tokio::spawn(reconnect(Arc::downgrade(&link), None, fault));
            }
        }
        Ok(link)
    }

    pub fn is_shared(&self) -> bool {
        matches!(self.location.0, Place::Redis(_))
    }

    pub fn is_healthy(&self) -> bool {
        let state = self.state.lock();
        state.connection.is_some() && state.outage != Some(Access::Write)
    }

    /// Runs one operation. `None` means that it failed, ran out of time or was skipped.
    pub async fn run<T, F>(
        self: &Arc<Self>,
        access: Access,
        work: impl FnOnce(Arc<Connection>) -> F,
    ) -> Option<T>
    where
        F: Future<Output = Result<T, Fault>>,
    {
        let connection = self.state.lock().connection.clone()?;
        let patience = connection.patience();
        let fault = match timeout(patience, work(Arc::clone(&connection))).await {
            Ok(Ok(value)) => return Some(value),
            Ok(Err(fault)) => fault,
            Err(_) => Fault::Unavailable(format!("no answer within {patience:?}")),
        };
        self.note_failure(access, connection, fault);
        None
    }

    pub fn note_success(&self, access: Access) {
        let mut state = self.state.lock();
        if state.connection.is_some() && state.outage.take_if(|needed| *needed <= access).is_some()
        {
            tracing::info!(store = %self.location, "the store works again");
        }
    }

    fn note_failure(self: &Arc<Self>, access: Access, failed: Arc<Connection>, fault: Fault) {
        let mut state = self.state.lock();
        if !state.connection.as_ref().is_some_and(|current| Arc::ptr_eq(current, &failed)) {
            return; // Another caller has already reported this connection.
        }
        if state.outage.is_none() {
            self.warn(&fault);
        }
        state.outage = state.outage.max(Some(access));
        // A full Redis goes on serving reads, but redb must be reopened after any I/O error.
        if !matches!((&*failed, &fault), (Connection::Shared(_), Fault::Full(_))) {
            state.connection = None;
            tokio::spawn(reconnect(Arc::downgrade(self), Some(failed), fault));
        }
    }

    fn warn(&self, fault: &Fault) {
        tracing::warn!(store = %self.location, "going on without the store for now: {fault}");
    }

    async fn connect(&self) -> Result<Arc<Connection>, Fault> {
        Connection::open(&self.location, self.max_file_bytes).await.map(Arc::new)
    }
}

/// Tries until it has connected, or the store has been dropped.
async fn reconnect(link: Weak<Link>, failed: Option<Arc<Connection>>, mut reported: Fault) {
    // Closing a file writes to it.
    tokio::task::spawn_blocking(|| drop(failed));
    loop {
        sleep(RECONNECT_PAUSE).await;
        let Some(link) = link.upgrade() else { return };
        match link.connect().await {
            Ok(connection) => {
                link.state.lock().connection = Some(connection);
                return;
            }
            // An operator who waits for the outage to pass must hear that it will not.
            Err(fault @ Fault::Unusable(_)) if !matches!(reported, Fault::Unusable(_)) => {
                link.warn(&fault);
                reported = fault;
            }
            Err(fault) => tracing::debug!(store = %link.location, "still no store: {fault}"),
        }
    }
}
