//! Reads the body of a request, within bounds on its size and its time.

use std::future::poll_fn;
use std::time::Duration;

use bytes::Bytes;
use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use tokio::time::{Instant, timeout, timeout_at};
use tonic::{Code, Status};

use crate::engine::{Call, Held};
use crate::grpc::refusals;
use crate::grpc::wire::refusal;

/// Each so many bytes that arrive earn the rest of the body one more second.
const MIN_BYTES_PER_SECOND: u32 = 16 << 10;
/// How long the rest of a request is discarded after its call has ended.
const DISCARD_TIME: Duration = Duration::from_secs(1);

/// The body must keep up with [`MIN_BYTES_PER_SECOND`], give or take `patience`.
pub async fn read(
    call: &Call,
    body: &mut Incoming,
    max_bytes: usize,
    patience: Duration,
) -> Result<(Bytes, Held), Status> {
    if body.size_hint().lower() > max_bytes as u64 {
        return Err(refusals::message_too_large(max_bytes));
    }
    let (mut bytes, mut held) = (Vec::new(), call.hold(0));
    let mut time_left = patience;
    loop {
        // The server's own wait for memory is not held against the client.
        poll_fn(|cx| call.poll_room(cx)).await;
        let deadline = Instant::now() + time_left;
        let frame = timeout_at(deadline, body.frame()).await.map_err(|_| too_slow(patience))?;
        let Some(frame) = frame else { return Ok((bytes.into(), held)) };
        let frame = frame.map_err(|_| Status::cancelled("the request's body broke off"))?;
        let chunk = frame.into_data().unwrap_or_default();
        if bytes.len() + chunk.len() > max_bytes {
            return Err(refusals::message_too_large(max_bytes));
        }
        bytes.extend_from_slice(&chunk);
        held.resize(bytes.capacity());
        let earned = Duration::from_secs(chunk.len() as u64) / MIN_BYTES_PER_SECOND;
        time_left = patience.min((deadline + earned).saturating_duration_since(Instant::now()));
    }
}

/// Dropping a body that is still coming resets its stream or connection, and many clients then
/// never see the response.
pub async fn discard(mut body: Incoming) {
    let _ = timeout(DISCARD_TIME, async { while let Some(Ok(_)) = body.frame().await {} }).await;
}

fn too_slow(patience: Duration) -> Status {
    let message = format_args!(
        "the request's body fell {patience:?} (--handshake-timeout) behind \
         {MIN_BYTES_PER_SECOND} bytes a second"
    );
    refusal(Code::DeadlineExceeded, "REQUEST_TOO_SLOW", message)
}
