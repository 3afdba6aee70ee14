//! Whether a connection's calls are served at all.

use tonic::Status;

use crate::grpc::refusals;
use crate::server::peer::Peer;
use crate::server::rpc::{Rpc, Service};

/// Health always answers, or a probe would take a full server for a dead one. A drain refuses
/// nothing either: a client may have sent the call before it heard of the drain.
pub fn check(peer: &Peer, rpc: Rpc, max_connections: usize) -> Result<(), Status> {
    if peer.is_admitted || rpc.service() == Service::Health {
        return Ok(());
    }
    Err(refusals::too_many_connections(max_connections))
}

/// Completes when a drain runs out of time.
pub async fn revoked(peer: &Peer) -> Status {
    peer.shutdown.cancelled.cancelled().await;
    refusals::shutting_down()
}
