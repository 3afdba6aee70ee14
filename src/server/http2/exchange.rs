//! One call, from its headers to the end of its stream.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use futures_util::{StreamExt, TryStreamExt};
use h2::server::SendResponse;
use h2::{Reason, RecvStream};
use http::{HeaderMap, Request};
use tokio::task::yield_now;
use tokio::time::timeout;
use tonic::{Code, Status};

use super::head;
use super::inbox::{Inbox, cancelled};
use super::outbox::Outbox;
use crate::engine::{Call, Held};
use crate::server::connection::{ActiveCall, Connection};
use crate::server::routes::Reply;
use crate::server::rpc::Rpc;

/// A stream makes its next frame while the last is being written, unless that is larger.
const PREFETCH_BYTES: usize = 128 << 10;
/// How long a call that was cut short waits for its client to read up to the status.
const STATUS_PATIENCE: Duration = Duration::from_millis(250);
/// How long, and how much, of a request is discarded after its call has ended.
const DISCARD_TIME: Duration = Duration::from_secs(1);
const DISCARD_BYTES: usize = 4 << 20;

pub async fn serve(active: ActiveCall, request: Request<RecvStream>, respond: SendResponse<Bytes>) {
    let (head, body) = request.into_parts();
    let mut exchange =
        Exchange { inbox: Inbox::new(body), outbox: Outbox::new(respond), held: None };
    let connection = &*active.connection;
    let mut reset_reason = Reason::CANCEL;
    let sent = match head::refusal(&head) {
        Some(response) => exchange.outbox.refuse(response),
        None => {
            let (rpc, headers) = (Rpc::at(head.uri.path()), &head.headers);
            let answer = async |call: &Call| exchange.answer(connection, call, rpc, headers).await;
            let layers = &connection.shared.layers;
            let result =
                layers.call(&connection.peer, rpc, headers, head::timeout(headers), answer).await;
            reset_reason = reset_reason_for(&result);
            exchange.outbox.end(&result)
        }
    };
    if sent.is_ok() && !(exchange.outbox.is_written() && exchange.inbox.has_ended()) {
        Box::pin(exchange.wind_down(reset_reason)).await;
    }
}

/// gRPC's clients turn a reset's reason into a code.
fn reset_reason_for(result: &Result<(), Status>) -> Reason {
    match result.as_ref().map_err(Status::code) {
        Err(Code::ResourceExhausted) => Reason::ENHANCE_YOUR_CALM,
        _ => Reason::CANCEL,
    }
}

struct Exchange {
    inbox: Inbox,
    outbox: Outbox,
    /// For the inbox, once it has had unread bytes.
    held: Option<Held>,
}

impl Exchange {
    /// Returns once the responses are written, so that the layers can end a call that goes unread.
    async fn answer(
        &mut self,
        connection: &Connection,
        call: &Call,
        rpc: Rpc,
        headers: &HeaderMap,
    ) -> Result<(), Status> {
        let (shared, allows_gzip) = (&connection.shared, head::allows_gzip(headers)?);
        let reply = {
            let inbox = self.inbox.clone();
            let routed = pin!(shared.routes.call(call, rpc, &connection.peer, inbox, allows_gzip));
            self.finish(call, routed).await?
        };
        let sent = &shared.metrics.of(rpc).sent;
        match reply {
            Reply::One(frame) => {
                self.outbox.send_only(frame, call).map_err(|_| cancelled())?;
                sent.inc();
            }
            Reply::Many(mut frames) => {
                // A client may wait for the headers before it sends anything.
                self.outbox.begin().map_err(|_| cancelled())?;
                loop {
                    let next = self.finish(call, pin!(frames.try_next())).await;
                    self.written(call).await?;
                    let Some(frame) = next? else { break };
                    let (is_full, bytes) = (frame.is_full(), frame.as_ref().len());
                    sent.inc_by(frame.messages());
                    self.outbox.send(frame).map_err(|_| cancelled())?;
                    if bytes > PREFETCH_BYTES {
                        self.written(call).await?;
                    } else if is_full {
                        // A stream that never has to wait must still share its thread.
                        yield_now().await;
                    }
                }
            }
        }
        self.written(call).await
    }

    async fn finish<T>(
        &mut self,
        call: &Call,
        mut work: Pin<&mut impl Future<Output = Result<T, Status>>>,
    ) -> Result<T, Status> {
        poll_fn(|cx| match work.as_mut().poll(cx) {
            Poll::Pending => self.poll_client(call, cx).map(Err),
            ready => ready,
        })
        .await
    }

    async fn written(&mut self, call: &Call) -> Result<(), Status> {
        poll_fn(|cx| match self.outbox.poll_written(cx) {
            Poll::Pending => self.poll_client(call, cx).map(Err),
            Poll::Ready(()) => Poll::Ready(Ok(())),
        })
        .await
    }

    /// While the call waits: counts what the client sends, and is ready if it leaves.
    fn poll_client(&mut self, call: &Call, cx: &mut Context<'_>) -> Poll<Status> {
        let unread = self.inbox.gather(cx);
        if unread > 0 || self.held.is_some() {
            self.held.get_or_insert_with(|| call.hold(0)).resize(unread);
        }
        self.outbox.poll_abandoned(cx).map(|()| cancelled())
    }

    /// The status is queued, but something is unwritten or the client is still sending.
    async fn wind_down(&mut self, reset_reason: Reason) {
        let Self { inbox, outbox, held } = self;
        *held = None;
        // Dropping the stream now would reset it, and HAProxy then gives its client CANCELLED in
        // place of the status.
        let discard = async {
            let mut bytes = 0;
            while bytes < DISCARD_BYTES {
                let Some(Ok(chunk)) = inbox.next().await else { return };
                bytes += chunk.len();
            }
            poll_fn(|cx| {
                inbox.gather(cx);
                if inbox.has_ended() { Poll::Ready(()) } else { Poll::Pending }
            })
            .await;
        };
        let write_or_reset = async {
            if timeout(STATUS_PATIENCE, poll_fn(|cx| outbox.poll_written(cx))).await.is_err() {
                outbox.reset(reset_reason);
            }
        };
        let _ = tokio::join!(timeout(DISCARD_TIME, discard), write_or_reset);
    }
}
