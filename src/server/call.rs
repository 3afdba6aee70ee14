//! Follows a call to its end, which for a stream comes long after its handler has returned.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use bytes::Bytes;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use http::{HeaderMap, Request, Response};
use http_body::Frame;
use tokio::time::{Instant, timeout_at};
use tonic::body::Body;
use tonic::{Code, Status};
use tracing::debug;

use super::connection::Connection;
use super::messages::Counted;
use super::metrics::MethodMetrics;
use super::rpc::{Rpc, Service};
use super::{Shared, deadline};
use crate::grpc::refusals;

pub struct Call {
    pub connection: Arc<Connection>,
    pub method: Rpc,
    deadline: Option<Instant>,
    began: Instant,
    /// A call that is dropped before it has a status was cancelled by its client.
    code: Code,
}

impl Call {
    pub fn begin<B>(connection: Arc<Connection>, request: &Request<B>) -> Self {
        let began = Instant::now();
        let deadline =
            deadline::timeout(request.headers()).and_then(|time| began.checked_add(time));
        let method = Rpc::at(request.uri().path());
        connection.call_began();
        let call = Self { connection, method, deadline, began, code: Code::Cancelled };
        call.metrics().started.inc();
        call
    }

    pub fn metrics(&self) -> &MethodMetrics {
        self.connection.shared.metrics.of(self.method)
    }

    pub fn is_overdue(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    pub fn respond(mut self, mut response: Response<Body>) -> Response<CallBody> {
        self.note_status(response.headers_mut());
        let sent = self.metrics().sent.clone();
        response.map(|body| CallBody { body: Counted::new(body, sent), alarm: None, call: self })
    }

    /// The status comes in the trailers, or in the headers if there is no body.
    fn note_status(&mut self, headers: &mut HeaderMap) {
        let Some(code) = headers.get(Status::GRPC_STATUS) else { return };
        self.code = Code::from_bytes(code.as_bytes());
        // These two, with no reason attached, are how tonic refuses a message for its size, before
        // and after decompression.
        if matches!(self.code, Code::OutOfRange | Code::ResourceExhausted)
            && !headers.contains_key(Status::GRPC_STATUS_DETAILS)
            && self.method.service() == Service::Solver
        {
            let limit = self.connection.shared.settings.max_message_bytes;
            self.set_status(&refusals::message_too_large(limit), headers);
        }
    }

    fn set_status(&mut self, status: &Status, headers: &mut HeaderMap) {
        self.code = status.code();
        status.add_header(headers).expect("tonic escapes a status into valid headers");
    }

    /// Goes off, with the status to end on, if the call outlives its deadline or the server.
    pub fn alarm(&self) -> impl Future<Output = Status> + use<> {
        let (deadline, method) = (self.deadline, self.method);
        let connection = Arc::clone(&self.connection);
        async move {
            // The solver's calls answer what they have read, for as long as the drain lasts.
            let Shared { draining, cancelled, .. } = &*connection.shared;
            let shutdown =
                if method.service() == Service::Solver { cancelled } else { draining }.cancelled();
            let in_time = match deadline {
                Some(deadline) => timeout_at(deadline, shutdown).await.is_ok(),
                None => shutdown.map(|()| true).await,
            };
            if in_time { refusals::shutting_down() } else { refusals::deadline_exceeded() }
        }
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        let now = Instant::now();
        // A client whose deadline passes cancels the call, and may well be first to notice.
        if self.code == Code::Cancelled && self.deadline.is_some_and(|deadline| now >= deadline) {
            self.code = Code::DeadlineExceeded;
        }
        let took = now - self.began;
        self.connection.call_ended(now);
        self.connection.shared.metrics.handled(self.method, self.code, took);
        debug!(method = self.method.name(), code = ?self.code, ?took, "call ended");
    }
}

pub struct CallBody {
    body: Counted<Body>,
    /// Set the first time that the body has to wait.
    alarm: Option<BoxFuture<'static, Status>>,
    call: Call,
}

impl CallBody {
    /// Dropping the body cancels the work behind it.
    fn cut_short(&mut self, status: &Status) -> Frame<Bytes> {
        self.body.replace(Body::empty());
        let mut trailers = HeaderMap::new();
        self.call.set_status(status, &mut trailers);
        Frame::trailers(trailers)
    }
}

impl http_body::Body for CallBody {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let this = &mut *self;
        // A busy stream may never have to wait, and so never set its alarm.
        if !this.body.is_end_stream() && this.call.is_overdue() {
            return Poll::Ready(Some(Ok(this.cut_short(&refusals::deadline_exceeded()))));
        }
        match Pin::new(&mut this.body).poll_frame(cx) {
            Poll::Ready(Some(Ok(mut frame))) => {
                if let Some(trailers) = frame.trailers_mut() {
                    this.call.note_status(trailers);
                }
                Poll::Ready(Some(Ok(frame)))
            }
            Poll::Ready(end) => Poll::Ready(end),
            Poll::Pending => {
                let alarm =
                    this.alarm.get_or_insert_with(|| this.call.alarm().boxed()).poll_unpin(cx);
                alarm.map(|status| Some(Ok(this.cut_short(&status))))
            }
        }
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }
}
