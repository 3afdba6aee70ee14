//! What every call passes through, whichever door it came by.
//!
//! A call is one future, from its first byte to its last, so a layer that ends it frees all that it
//! holds, whether or not its client reads.

mod account;
mod admit;
mod advise;
mod authenticate;
mod deadline;
mod observe;

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use http::HeaderMap;
use tonic::Status;
use tracing::Instrument;

use super::access::Access;
use super::metrics::Metrics;
use super::peer::Peer;
use super::rpc::Rpc;
use crate::engine::Call;
use crate::engine::Engine;
use account::Accounts;
use deadline::Deadline;
use observe::Observation;

pub struct Layers {
    max_connections: usize,
    access: Arc<Access>,
    accounts: Accounts,
    metrics: Arc<Metrics>,
}

impl Layers {
    pub fn new(
        max_connections: usize,
        access: Arc<Access>,
        engine: Arc<Engine>,
        metrics: Arc<Metrics>,
    ) -> Self {
        Self { max_connections, access, accounts: Accounts::new(engine), metrics }
    }

    /// Runs `serve`, which reads the request and answers it, unless a layer refuses or ends the call.
    pub async fn call<T>(
        &self,
        peer: &Peer,
        rpc: Rpc,
        headers: &HeaderMap,
        timeout: Option<Duration>,
        serve: impl AsyncFnOnce(&Call) -> Result<T, Status>,
    ) -> Result<T, Status> {
        // Outermost, so that refusals are counted too.
        let deadline = Deadline::after(timeout);
        let mut observation = Observation::begin(&self.metrics, rpc, headers, deadline);
        let span = observation.span.clone();
        let guarded = async {
            admit::check(peer, rpc, self.max_connections)?;
            // Before the account, so that a stranger gets none, and nothing of a request is read.
            let identity = authenticate::identify(&self.access, peer, rpc, headers)?;
            if let Some(name) = identity.as_ref().and_then(|identity| identity.name()) {
                observation.name_caller(name);
            }
            deadline.check()?;
            let account = self.accounts.open(peer, identity, headers, deadline.instant());
            let serving = pin!(serve(&account.call));
            tokio::select! {
                // A call that is answered at once sets no timer and joins no list of waiters.
                biased;
                result = serving => result,
                status = deadline.passed() => Err(status),
                status = account.evicted() => Err(status),
                status = admit::revoked(peer) => Err(status),
            }
        };
        let result = guarded.instrument(span).await.map_err(advise::on_retrying);
        observation.end(&result);
        result
    }
}
