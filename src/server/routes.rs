//! Hands a call to its service.

use std::sync::Arc;

use futures_util::TryStreamExt;
use tonic::Status;

use super::health::Health;
use super::metrics::Metrics;
use super::peer::Peer;
use super::reflection::Reflection;
use super::rpc::{Rpc, Service};
use crate::engine::Call;
use crate::grpc::codec::{
    Chunks, Frame, Framed, Frames, Limits, RawMessage, Requests, decode, encode, encode_all,
};
use crate::grpc::refusals;
use crate::grpc::service::SolverService;

/// Anyone may call the health service, and its requests and reflection's hold just a name.
const MAX_NAME_BYTES: usize = 4096;

pub struct Routes {
    solver: SolverService,
    pub health: Health,
    reflection: Reflection,
    metrics: Arc<Metrics>,
}

pub enum Reply {
    One(Frame),
    Many(Frames),
}

impl Routes {
    pub fn new(solver: SolverService, metrics: Arc<Metrics>) -> Self {
        Self { solver, health: Health::default(), reflection: Reflection::new(), metrics }
    }

    /// Any call, whose request is in gRPC's framing.
    pub async fn call(
        &self,
        call: &Call,
        rpc: Rpc,
        peer: &Peer,
        chunks: impl Chunks,
        allows_gzip: bool,
    ) -> Result<Reply, Status> {
        let (limits, received) = (self.limits(rpc), self.metrics.of(rpc).received.clone());
        let framed = Framed::new(chunks, call.clone(), limits.message_bytes, allows_gzip, received);
        if rpc.is_unary() {
            return self.answer(call, rpc, framed.only().await?).await.map(Reply::One);
        }
        Box::pin(self.open_stream(call, rpc, peer, framed)).await.map(Reply::Many)
    }

    /// A unary call, whose request has been read.
    pub async fn unary(&self, call: &Call, rpc: Rpc, raw: RawMessage) -> Result<Frame, Status> {
        self.metrics.of(rpc).received.inc();
        let response = self.answer(call, rpc, raw).await?;
        self.metrics.of(rpc).sent.inc();
        Ok(response)
    }

    async fn answer(&self, call: &Call, rpc: Rpc, raw: RawMessage) -> Result<Frame, Status> {
        match (rpc.service(), rpc.name()) {
            (Service::Solver, method) => self.solver.unary(call, method, raw).await,
            (Service::Health, "Check") => {
                let request = decode(call, raw, self.limits(rpc)).await?;
                encode(call, self.health.check(&request)?).await
            }
            _ => Err(refusals::unknown_method()),
        }
    }

    async fn open_stream(
        &self,
        call: &Call,
        rpc: Rpc,
        peer: &Peer,
        framed: Framed<impl Chunks>,
    ) -> Result<Frames, Status> {
        let draining = peer.shutdown.draining.clone();
        match (rpc.service(), rpc.name()) {
            (Service::Solver, "SolveStream") => {
                Ok(self.solver.solve_stream(call, framed, draining))
            }
            (Service::Health, "Watch") => {
                let request = decode(call, framed.only().await?, self.limits(rpc)).await?;
                Ok(encode_all(call.clone(), self.health.watch(&request, peer)))
            }
            (Service::Reflection, _) => {
                let reflection = self.reflection.clone();
                let requests = Requests::new(framed, self.limits(rpc), draining);
                let responses = requests.and_then(move |asked| reflection.clone().answer(asked));
                Ok(encode_all(call.clone(), responses))
            }
            _ => Err(refusals::unknown_method()),
        }
    }

    pub fn limits(&self, rpc: Rpc) -> Limits {
        match rpc.service() {
            Service::Solver => self.solver.limits,
            _ => Limits { message_bytes: MAX_NAME_BYTES, ..self.solver.limits },
        }
    }
}
