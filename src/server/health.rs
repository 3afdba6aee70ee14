//! gRPC's health service. tonic's own ends a `Watch` on an unknown name, against the specification.

use futures_util::{Stream, StreamExt, stream};
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse};

use super::peer::Peer;
use super::rpc::SERVICE;
use crate::grpc::codec::{Request, Response};
use crate::grpc::refusals;

impl Request for HealthCheckRequest {}

impl Response for HealthCheckResponse {}

#[derive(Default)]
pub struct Health {
    stopping: CancellationToken,
}

impl Health {
    pub fn is_serving(&self) -> bool {
        !self.stopping.is_cancelled()
    }

    pub fn stop_serving(&self) {
        self.stopping.cancel();
    }

    pub fn check(&self, request: &HealthCheckRequest) -> Result<HealthCheckResponse, Status> {
        match self.status(request) {
            ServingStatus::ServiceUnknown => Err(Status::not_found("service not registered")),
            status => Ok(response(status)),
        }
    }

    /// The status now, and again if it changes, until the connection drains.
    pub fn watch(
        &self,
        request: &HealthCheckRequest,
        peer: &Peer,
    ) -> impl Stream<Item = Result<HealthCheckResponse, Status>> + Send + use<> {
        let first = match self.status(request) {
            // A client's balancer watches the very connection that it would send calls on.
            ServingStatus::Serving if !peer.is_admitted => ServingStatus::NotServing,
            status => status,
        };
        let (stopping, draining) = (self.stopping.clone(), peer.shutdown.draining.clone());
        let changes = stream::unfold(first, move |last| {
            let (stopping, draining) = (stopping.clone(), draining.clone());
            async move {
                let next = tokio::select! {
                    biased;
                    () = stopping.cancelled(), if last == ServingStatus::Serving => {
                        Ok(response(ServingStatus::NotServing))
                    }
                    () = draining.cancelled() => Err(refusals::shutting_down()),
                };
                Some((next, ServingStatus::NotServing))
            }
        });
        stream::iter([Ok(response(first))]).chain(changes)
    }

    fn status(&self, request: &HealthCheckRequest) -> ServingStatus {
        match request.service.as_str() {
            "" | SERVICE if self.is_serving() => ServingStatus::Serving,
            "" | SERVICE => ServingStatus::NotServing,
            _ => ServingStatus::ServiceUnknown,
        }
    }
}

fn response(status: ServingStatus) -> HealthCheckResponse {
    HealthCheckResponse { status: status.into() }
}
