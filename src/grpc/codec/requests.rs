//! The requests of a stream.

use std::mem;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, Stream};
use tokio_util::sync::{CancellationToken, WaitForCancellationFutureOwned};
use tonic::Status;

use super::bounded::Request;
use super::decode::{Decoder, INLINE_BYTES, Limits};
use super::framing::{Chunks, Framed, Messages};
use crate::engine::Held;
use crate::grpc::refusals;

/// Once `draining` is cancelled it reads no more, and ends in UNAVAILABLE. Any error is its end.
pub struct Requests<S, M> {
    framed: Framed<S>,
    limits: Limits,
    draining: Pin<Box<WaitForCancellationFutureOwned>>,
    /// What has arrived when a drain begins is still read.
    has_seen_drain: bool,
    state: State<M>,
    /// For the messages of [`State::Inline`].
    held: Held,
}

enum State<M> {
    Inline(Messages),
    OnWorkers(BoxFuture<'static, Result<Box<Decoder<M, Messages>>, Status>>),
    Decoded(Box<Decoder<M, Messages>>),
}

impl<S: Chunks, M: Request> Requests<S, M> {
    pub fn new(framed: Framed<S>, limits: Limits, draining: CancellationToken) -> Self {
        let (held, state) = (framed.call.hold(0), State::Inline(Messages::default()));
        let draining = Box::pin(draining.cancelled_owned());
        Self { framed, limits, draining, has_seen_drain: false, state, held }
    }

    /// Whatever is not a small, plain message that has already arrived.
    #[inline(never)]
    fn poll_other(&mut self, cx: &mut Context<'_>) -> Poll<Option<Result<M, Status>>> {
        loop {
            self.state = match mem::replace(&mut self.state, State::Inline(Messages::default())) {
                State::Inline(messages) if messages.bytes() > 0 => self.send_to_workers(messages),
                State::Inline(_) => {
                    self.held.resize(0);
                    let Some(mut messages) = ready!(self.poll_messages(cx))? else {
                        return Poll::Ready(None);
                    };
                    self.held.resize(messages.bytes());
                    let first = decode_inline(&mut messages, &self.limits);
                    self.state = State::Inline(messages);
                    match first {
                        Some(first) => return Poll::Ready(Some(first)),
                        None => continue,
                    }
                }
                State::OnWorkers(mut work) => match work.poll_unpin(cx) {
                    Poll::Ready(decoder) => State::Decoded(decoder?),
                    Poll::Pending => {
                        self.state = State::OnWorkers(work);
                        return Poll::Pending;
                    }
                },
                State::Decoded(mut decoder) => match decoder.pop() {
                    Some(request) => {
                        self.state = State::Decoded(decoder);
                        return Poll::Ready(Some(request));
                    }
                    None if decoder.messages().bytes() == 0 => continue,
                    None => State::OnWorkers(decoder.work(self.framed.call.clone()).boxed()),
                },
            };
        }
    }

    fn send_to_workers(&mut self, messages: Messages) -> State<M> {
        let decoder = Decoder::new(&self.framed.call, messages.bytes(), messages, self.limits);
        self.held.resize(0);
        State::Decoded(decoder)
    }

    fn poll_messages(&mut self, cx: &mut Context<'_>) -> Poll<Result<Option<Messages>, Status>> {
        let is_draining = self.has_seen_drain || self.draining.as_mut().poll(cx).is_ready();
        let is_last_read = is_draining && !mem::replace(&mut self.has_seen_drain, true);
        match self.framed.poll_messages(cx) {
            polled if !is_draining => polled,
            polled @ Poll::Ready(Ok(None)) => polled,
            polled @ Poll::Ready(_) if is_last_read => polled,
            _ => Poll::Ready(Err(refusals::shutting_down())),
        }
    }
}

#[inline]
fn decode_inline<M: Request>(
    messages: &mut Messages,
    limits: &Limits,
) -> Option<Result<M, Status>> {
    messages.take_plain(INLINE_BYTES, |bytes| limits.decode_plain(bytes))
}

impl<S: Chunks, M: Request> Stream for Requests<S, M> {
    type Item = Result<M, Status>;

    #[inline]
    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let this = self.get_mut();
        if let State::Inline(messages) = &mut this.state
            && let request @ Some(_) = decode_inline(messages, &this.limits)
        {
            return Poll::Ready(request);
        }
        this.poll_other(cx)
    }
}
