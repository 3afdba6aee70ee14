//! What the layers know of the connection that a call came on.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::access::Identity;
use crate::engine::Caller;

pub struct Peer {
    /// False past the limit on connections.
    pub is_admitted: bool,
    /// Set by the TLS handshake, if the client shows one.
    pub certificate: OnceLock<Identity>,
    pub shutdown: Shutdown,
    /// The caller of its last call, which is most likely that of its next.
    pub last_caller: Mutex<Option<(Identity, Arc<Caller>)>>,
    /// The caller of its calls that have no identity.
    pub own_caller: OnceLock<Arc<Caller>>,
}

impl Peer {
    pub fn new(is_admitted: bool, shutdown: Shutdown) -> Self {
        let (certificate, last_caller, own_caller) = Default::default();
        Self { is_admitted, certificate, shutdown, last_caller, own_caller }
    }
}

/// The two stages in which a server, or one of its connections, ends its calls.
#[derive(Default)]
pub struct Shutdown {
    /// Streams stop reading, and end once they have answered.
    pub draining: CancellationToken,
    /// The drain has run out of time, and every call ends.
    pub cancelled: CancellationToken,
}

impl Shutdown {
    /// Follows this one, but can also begin alone.
    pub fn child(&self) -> Self {
        Self { draining: self.draining.child_token(), cancelled: self.cancelled.child_token() }
    }
}
