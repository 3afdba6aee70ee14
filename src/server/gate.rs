//! What every call passes on its way to a service: admission, its token, and its deadline.

use std::convert::Infallible;
use std::sync::Arc;

use http::{Request, Response};
use hyper::body::Incoming;
use tonic::Status;
use tonic::body::Body;
use tower_service::Service;

use super::call::{Call, CallBody};
use super::connection::Connection;
use super::messages::Counted;
use crate::grpc::refusals;

pub async fn handle(
    connection: Arc<Connection>,
    request: Request<Incoming>,
) -> Result<Response<CallBody>, Infallible> {
    let call = Call::begin(connection, &request);
    let response = route(&call, request).await.unwrap_or_else(Status::into_http);
    Ok(call.respond(response))
}

async fn route(call: &Call, request: Request<Incoming>) -> Result<Response<Body>, Status> {
    let shared = &call.connection.shared;
    if !call.connection.admitted {
        return Err(refusals::too_many_connections(shared.settings.max_connections));
    }
    // Probes cannot send tokens.
    if call.method.service() != super::rpc::Service::Health
        && shared.access.identify(request.headers()).is_err()
    {
        return Err(refusals::unauthenticated());
    }
    if call.method.service() != super::rpc::Service::Health && shared.draining.is_cancelled() {
        return Err(refusals::shutting_down());
    }
    if call.is_overdue() {
        return Err(refusals::deadline_exceeded());
    }

    let request = request.map(|body| Counted::new(body, call.metrics().received.clone()));
    // tonic's router is always ready.
    let response = shared.routes.clone().call(request);
    tokio::select! {
        biased;
        Ok(response) = response => Ok(response),
        status = call.alarm() => Err(status),
    }
}
