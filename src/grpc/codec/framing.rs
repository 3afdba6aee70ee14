//! Splits a request's bytes into gRPC's messages, each of which follows a prefix: a flag for
//! compression, and a big-endian length.

use std::future::poll_fn;
use std::mem;
use std::task::{Context, Poll, ready};

use bytes::{Buf, Bytes};
use futures_util::{Stream, StreamExt};
use prometheus_client::metrics::counter::Counter;
use tonic::Status;

use crate::engine::{Call, Held};
use crate::grpc::refusals;

pub const PREFIX_BYTES: usize = 5;

/// A request's bytes, cut anywhere.
pub trait Chunks: Stream<Item = Result<Vec<u8>, Status>> + Send + Unpin + 'static {}

impl<S: Stream<Item = Result<Vec<u8>, Status>> + Send + Unpin + 'static> Chunks for S {}

/// A message without its prefix.
pub struct RawMessage {
    pub bytes: Bytes,
    /// With gzip.
    pub is_compressed: bool,
}

/// Whole messages, with their prefixes.
#[derive(Default)]
pub struct Messages(Bytes);

impl Messages {
    pub fn bytes(&self) -> usize {
        self.0.len()
    }

    /// Applies `read` to the next message and drops it, if it is plain and has at most `max_bytes`.
    #[inline]
    pub fn take_plain<T>(&mut self, max_bytes: usize, read: impl FnOnce(&[u8]) -> T) -> Option<T> {
        let (flag, length) = prefix(&self.0)?;
        (flag == 0 && length <= max_bytes).then(|| {
            let message = read(&self.0[PREFIX_BYTES..][..length]);
            self.0.advance(PREFIX_BYTES + length);
            message
        })
    }
}

impl Iterator for Messages {
    type Item = RawMessage;

    fn next(&mut self) -> Option<RawMessage> {
        let (flag, length) = prefix(&self.0)?;
        self.0.advance(PREFIX_BYTES);
        Some(RawMessage { bytes: self.0.split_to(length), is_compressed: flag == 1 })
    }
}

#[inline]
fn prefix(bytes: &[u8]) -> Option<(u8, usize)> {
    let &[flag, length @ ..] = bytes.first_chunk::<PREFIX_BYTES>()?;
    Some((flag, u32::from_be_bytes(length) as usize))
}

/// The messages of one call's request.
pub struct Framed<S> {
    chunks: S,
    pub(super) call: Call,
    max_bytes: usize,
    allows_gzip: bool,
    received: Counter,
    /// It grows as bytes arrive, whatever length the prefix claims.
    unfinished: Vec<u8>,
    held: Option<Held>,
}

impl<S: Chunks> Framed<S> {
    pub fn new(
        chunks: S,
        call: Call,
        max_bytes: usize,
        allows_gzip: bool,
        received: Counter,
    ) -> Self {
        Self { chunks, call, max_bytes, allows_gzip, received, unfinished: Vec::new(), held: None }
    }

    /// Reads a request that must be exactly one message.
    pub async fn only(mut self) -> Result<RawMessage, Status> {
        let mut messages = poll_fn(|cx| self.poll_messages(cx)).await?.unwrap_or_default();
        let message = messages.next().ok_or_else(|| refusals::malformed("it has no message"))?;
        // The request may not end for a long time.
        let _held = self.call.hold(message.bytes.len());
        if messages.bytes() > 0 || poll_fn(|cx| self.poll_messages(cx)).await?.is_some() {
            return Err(refusals::malformed("it has more than one message"));
        }
        Ok(message)
    }

    /// All the whole messages that have arrived, or `None` at the request's end.
    pub(super) fn poll_messages(
        &mut self,
        cx: &mut Context<'_>,
    ) -> Poll<Result<Option<Messages>, Status>> {
        loop {
            let whole = self.take_whole()?;
            if self.held.is_some() || !self.unfinished.is_empty() {
                // The spare room counts, since it is often memory that was in use before.
                let bytes = self.unfinished.capacity();
                self.held.get_or_insert_with(|| self.call.hold(0)).resize(bytes);
            }
            if whole.is_some() {
                return Poll::Ready(Ok(whole));
            }
            ready!(self.call.poll_room(cx));
            match ready!(self.chunks.poll_next_unpin(cx)).transpose()? {
                Some(chunk) if self.unfinished.is_empty() => self.unfinished = chunk,
                Some(chunk) => self.unfinished.extend_from_slice(&chunk),
                None if self.unfinished.is_empty() => return Poll::Ready(Ok(None)),
                None => return Poll::Ready(Err(refusals::malformed("it ends within a message"))),
            }
        }
    }

    /// A bad prefix is an error only once the messages before it have been taken.
    fn take_whole(&mut self) -> Result<Option<Messages>, Status> {
        let (mut end, mut count) = (0, 0);
        while let Some((flag, length)) = prefix(&self.unfinished[end..]) {
            match self.check(flag, length) {
                Err(status) if count == 0 => return Err(status),
                Ok(()) if end + PREFIX_BYTES + length <= self.unfinished.len() => {
                    (end, count) = (end + PREFIX_BYTES + length, count + 1);
                }
                _ => break,
            }
        }
        Ok((count > 0).then(|| {
            self.received.inc_by(count);
            let rest = self.unfinished.split_off(end);
            Messages(mem::replace(&mut self.unfinished, rest).into())
        }))
    }

    #[inline]
    fn check(&self, flag: u8, length: usize) -> Result<(), Status> {
        if flag > u8::from(self.allows_gzip) {
            let cause = "a message's flag must be 0, or 1 with \"grpc-encoding: gzip\"";
            return Err(refusals::malformed(cause));
        }
        if length > self.max_bytes {
            return Err(refusals::message_too_large(self.max_bytes));
        }
        Ok(())
    }
}
