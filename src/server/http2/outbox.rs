//! The response of a call: its headers, its messages, and its status.

use std::convert::Infallible;
use std::task::{Context, Poll};

use bytes::Bytes;
use futures_util::FutureExt;
use h2::server::SendResponse;
use h2::{Reason, SendStream};
use http::header::CONTENT_TYPE;
use http::{HeaderMap, HeaderValue, Response};
use tokio::sync::oneshot;
use tonic::Status;

use crate::engine::Call;
use crate::grpc::codec::Frame;

/// A response that is no larger is not waited for, if the client has room for it.
const SMALL_BYTES: usize = 4 << 10;

pub struct Outbox {
    respond: SendResponse<Bytes>,
    /// Set once the headers are sent.
    body: Option<SendStream<Bytes>>,
    /// Closes when h2 has written the last frame that it was given, or dropped it.
    unwritten: Option<oneshot::Receiver<Infallible>>,
}

struct Tracked {
    frame: Frame,
    _written: oneshot::Sender<Infallible>,
}

impl AsRef<[u8]> for Tracked {
    fn as_ref(&self) -> &[u8] {
        self.frame.as_ref()
    }
}

impl Outbox {
    pub fn new(respond: SendResponse<Bytes>) -> Self {
        Self { respond, body: None, unwritten: None }
    }

    /// Sends the headers, unless they have gone.
    pub fn begin(&mut self) -> Result<&mut SendStream<Bytes>, h2::Error> {
        let body = match self.body.take() {
            Some(body) => body,
            None => self.respond.send_response(headers(), false)?,
        };
        Ok(self.body.insert(body))
    }

    /// The frame before it must have been written.
    pub fn send(&mut self, frame: Frame) -> Result<(), h2::Error> {
        let (written, unwritten) = oneshot::channel();
        self.begin()?.send_data(Bytes::from_owner(Tracked { frame, _written: written }), false)?;
        self.unwritten = Some(unwritten);
        Ok(())
    }

    /// A small response goes out in one write with its headers and its status.
    pub fn send_only(&mut self, mut frame: Frame, call: &Call) -> Result<(), h2::Error> {
        let (body, bytes) = (self.begin()?, frame.as_ref().len());
        if bytes <= SMALL_BYTES {
            body.reserve_capacity(bytes);
            if body.capacity() >= bytes {
                return body.send_data(Bytes::from_owner(frame), false);
            }
        }
        frame.hold(call);
        self.send(frame)
    }

    pub fn poll_written(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        if self.unwritten.as_mut().is_some_and(|unwritten| unwritten.poll_unpin(cx).is_pending()) {
            return Poll::Pending;
        }
        self.unwritten = None;
        Poll::Ready(())
    }

    pub fn is_written(&self) -> bool {
        self.unwritten.is_none()
    }

    /// Ready once the client has reset the stream, or the connection has gone.
    pub fn poll_abandoned(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        match &mut self.body {
            Some(body) => body.poll_reset(cx).map(drop),
            None => self.respond.poll_reset(cx).map(drop),
        }
    }

    /// A failure before any message goes in the headers, since only then may a client retry it.
    pub fn end(&mut self, result: &Result<(), Status>) -> Result<(), h2::Error> {
        let mut response = if self.body.is_some() { Response::new(()) } else { headers() };
        write_status(result, response.headers_mut());
        match &mut self.body {
            Some(body) => body.send_trailers(response.into_parts().0.headers),
            None => self.refuse(response),
        }
    }

    /// Answers with headers alone.
    pub fn refuse(&mut self, response: Response<()>) -> Result<(), h2::Error> {
        self.respond.send_response(response, true).map(drop)
    }

    /// Drops whatever is unsent.
    pub fn reset(&mut self, reason: Reason) {
        self.respond.send_reset(reason);
    }
}

fn headers() -> Response<()> {
    let mut response = Response::new(());
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/grpc"));
    response
}

fn write_status(result: &Result<(), Status>, headers: &mut HeaderMap) {
    match result {
        Ok(()) => drop(headers.insert(Status::GRPC_STATUS, HeaderValue::from_static("0"))),
        Err(status) => status.add_header(headers).expect("tonic escapes a status for headers"),
    }
}
