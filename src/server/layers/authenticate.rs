//! Who a call comes from.

use http::HeaderMap;
use tonic::Status;

use crate::grpc::refusals;
use crate::server::access::{Access, Identity};
use crate::server::peer::Peer;
use crate::server::rpc::{Rpc, Service};

/// Its token's name, else its token, else its client's certificate.
pub fn identify(
    access: &Access,
    peer: &Peer,
    rpc: Rpc,
    headers: &HeaderMap,
) -> Result<Option<Identity>, Status> {
    // Probes cannot send tokens. With no identity, they also never wait behind a busy caller.
    if rpc.service() == Service::Health {
        return Ok(None);
    }
    let token = access.identify(headers).map_err(|_| refusals::unauthenticated())?;
    Ok(token.or_else(|| peer.certificate.get().cloned()))
}
