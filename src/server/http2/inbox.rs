//! The bytes of a request that have arrived, and that its call has not read.

use std::mem;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use futures_util::Stream;
use h2::RecvStream;
use parking_lot::Mutex;
use tonic::Status;

/// Reading it lets the client send more. Clones share one request, and must stay in one task.
#[derive(Clone)]
pub struct Inbox(Arc<Mutex<State>>);

struct State {
    stream: RecvStream,
    unread: Vec<u8>,
    ending: Option<Ending>,
}

#[derive(Clone, Copy)]
enum Ending {
    Complete,
    Broken,
}

impl Inbox {
    pub fn new(stream: RecvStream) -> Self {
        Self(Arc::new(Mutex::new(State { stream, unread: Vec::new(), ending: None })))
    }

    /// Takes what h2 has received, without letting the client send more, and tells the memory that
    /// it now takes. Left with h2, a window full of tiny frames would take 50 times as much.
    pub fn gather(&self, cx: &mut Context<'_>) -> usize {
        let mut state = self.0.lock();
        state.gather(cx);
        state.unread.capacity()
    }

    /// Whether the client can send no more.
    pub fn has_ended(&self) -> bool {
        let state = self.0.lock();
        state.ending.is_some() || state.stream.is_end_stream()
    }
}

impl State {
    fn gather(&mut self, cx: &mut Context<'_>) {
        while self.ending.is_none()
            && let Poll::Ready(data) = self.stream.poll_data(cx)
        {
            match data {
                Some(Ok(data)) => self.unread.extend_from_slice(&data),
                Some(Err(_)) => self.ending = Some(Ending::Broken),
                None => self.ending = Some(Ending::Complete),
            }
        }
    }
}

impl Stream for Inbox {
    type Item = Result<Vec<u8>, Status>;

    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let mut state = self.0.lock();
        state.gather(cx);
        let chunk = mem::take(&mut state.unread);
        Poll::Ready(match state.ending {
            Some(Ending::Broken) => Some(Err(cancelled())),
            Some(Ending::Complete) => (!chunk.is_empty()).then_some(Ok(chunk)),
            None if chunk.is_empty() => return Poll::Pending,
            None => {
                let released = state.stream.flow_control().release_capacity(chunk.len());
                Some(released.map(|()| chunk).map_err(|_| cancelled()))
            }
        })
    }
}

/// The status of a call whose stream or connection has gone.
pub fn cancelled() -> Status {
    Status::cancelled("the client has left")
}
