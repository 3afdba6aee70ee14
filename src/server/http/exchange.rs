//! One unary call, from its headers to the last of its response.
//!
//! hyper cannot give back a response that goes unread. So the call has a task of its own, which
//! keeps a large response and hands it over in chunks, and the layers can end it at any time.

use bytes::Bytes;
use http::{Request, StatusCode};
use hyper::body::Incoming;
use tokio::sync::oneshot;
use tonic::Status;

use super::head::Head;
use super::response::{self, CHUNK_BYTES, JSON, Response};
use super::{json, upload};
use crate::engine::Call;
use crate::grpc::codec::RawMessage;
use crate::grpc::refusals;
use crate::server::connection::ActiveCall;
use crate::server::rpc::Rpc;
use crate::server::shared::Shared;

pub async fn serve(active: ActiveCall, rpc: Rpc, request: Request<Incoming>) -> Response {
    let (respond, response) = oneshot::channel();
    tokio::spawn(run(active, rpc, request, respond));
    response.await.unwrap_or_else(|_| response::error(&Status::internal("the call panicked")))
}

async fn run(
    active: ActiveCall,
    rpc: Rpc,
    request: Request<Incoming>,
    respond: oneshot::Sender<Response>,
) {
    let (connection, (parts, body)) = (&active.connection, request.into_parts());
    let mut exchange = Exchange { shared: &connection.shared, rpc, body, respond: Some(respond) };
    let unsent = match Head::read(rpc, &parts.headers) {
        Ok(Head { content_type, timeout }) => {
            let answer = async |call: &Call| exchange.answer(call, content_type).await;
            let layers = &connection.shared.layers;
            let result = layers.call(&connection.peer, rpc, &parts.headers, timeout, answer).await;
            result.unwrap_or_else(|status| Some(response::error(&status)))
        }
        Err(refusal) => Some(*refusal),
    };
    if let Some((respond, response)) = exchange.respond.zip(unsent) {
        let _ = respond.send(response);
    }
    upload::discard(exchange.body).await;
}

struct Exchange<'a> {
    shared: &'a Shared,
    rpc: Rpc,
    body: Incoming,
    /// Taken once the response has begun.
    respond: Option<oneshot::Sender<Response>>,
}

impl Exchange<'_> {
    /// Returns a small response, and sends a large one itself.
    async fn answer(
        &mut self,
        call: &Call,
        content_type: &'static str,
    ) -> Result<Option<Response>, Status> {
        let left = || Status::cancelled("the client has left");
        let respond = self.respond.as_mut().ok_or_else(left)?;
        let reply = tokio::select! {
            reply = reply(self.shared, call, self.rpc, &mut self.body, content_type) => reply?,
            () = respond.closed() => return Err(left()),
        };
        if reply.len() <= CHUNK_BYTES {
            return Ok(Some(response::whole(StatusCode::OK, content_type, reply)));
        }
        let _held = call.hold(reply.len());
        let (response, chunks) = response::in_chunks(content_type, reply.len());
        self.respond.take().ok_or_else(left)?.send(response).map_err(|_| left())?;
        for chunk in reply.chunks(CHUNK_BYTES) {
            // A slice would keep the whole reply alive.
            chunks.send(Bytes::copy_from_slice(chunk)).await.map_err(|_| left())?;
        }
        Ok(None)
    }
}

async fn reply(
    shared: &Shared,
    call: &Call,
    rpc: Rpc,
    body: &mut Incoming,
    content_type: &str,
) -> Result<Bytes, Status> {
    let (limits, patience) = (shared.routes.limits(rpc), shared.settings.handshake_timeout);
    let (mut bytes, mut held) = upload::read(call, body, limits.message_bytes, patience).await?;
    if content_type == JSON {
        bytes = json::read_request(call, rpc, bytes, &limits.request).await?;
    }
    // From here on the codec counts the request.
    held.resize(0);
    let raw = RawMessage { bytes, is_compressed: false };
    let frame = shared.routes.unary(call, rpc, raw).await.map_err(blame_the_request)?;
    let length = frame.message().len();
    let framed = Bytes::from_owner(frame);
    let message = framed.slice(framed.len() - length..);
    if content_type == JSON { json::write_response(call, rpc, message).await } else { Ok(message) }
}

/// gRPC calls bytes that are no protobuf an internal error, and Connect an invalid argument.
fn blame_the_request(status: Status) -> Status {
    match status.message().strip_prefix(refusals::malformed("").message()) {
        Some(cause) => json::invalid_body(cause),
        None => status,
    }
}
