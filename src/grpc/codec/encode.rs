//! Encodes responses, on the workers if they are large.

use std::future::poll_fn;
use std::task::{Context, Poll};

use futures_util::stream::{self, BoxStream};
use futures_util::{Stream, StreamExt};
use prost::Message;
use tonic::Status;

use super::framing::PREFIX_BYTES;
use crate::engine::{Call, Held};
use crate::grpc::wire::proto::{self, solve_stream_response};
use crate::grpc::wire::status;

/// The most memory that a response may take and still be encoded by a network thread.
const INLINE_BYTES: usize = 64 << 10;
/// The most that a network thread copies at once.
const INLINE_COPY_BYTES: usize = 1 << 20;
/// A stream's ready responses are sent together, until they have this many bytes.
const FULL_BYTES: usize = 32 << 10;
/// What a string takes in memory, besides its text.
const STRING_BYTES: usize = 56;

/// A message that the server sends.
pub trait Response: Message + 'static {
    /// Roughly the memory of its lists. Finding its exact length costs half as much as encoding it.
    #[inline]
    fn list_bytes(&self) -> usize {
        0
    }
}

/// Encoded responses, each after its prefix.
#[derive(Default)]
pub struct Frame {
    bytes: Vec<u8>,
    messages: u64,
    held: Option<Held>,
}

pub type Frames = BoxStream<'static, Result<Frame, Status>>;

impl Frame {
    pub fn messages(&self) -> u64 {
        self.messages
    }

    /// Its only message, without the prefix.
    pub fn message(&self) -> &[u8] {
        &self.bytes[PREFIX_BYTES..]
    }

    /// Whether the stream that made it had more to give, or worked long on it.
    pub fn is_full(&self) -> bool {
        self.bytes.len() >= FULL_BYTES
    }

    /// Counts it against the bound on memory, for as long as it lives.
    pub fn hold(&mut self, call: &Call) {
        self.held.get_or_insert_with(|| call.hold(self.bytes.capacity()));
    }

    #[inline]
    fn push(&mut self, response: &impl Response) {
        let length = response.encoded_len();
        self.messages += 1;
        self.bytes.reserve(PREFIX_BYTES + length);
        self.bytes.extend_from_slice(&prefix(length));
        response.encode_raw(&mut self.bytes);
    }

    /// `push` owns something of about `bytes`, and drops it.
    async fn on_workers(
        mut self,
        call: &Call,
        bytes: usize,
        push: impl FnOnce(&mut Self) + Send + 'static,
    ) -> Result<Self, Status> {
        let mut held = call.hold(self.bytes.len() + bytes);
        let job = move || {
            push(&mut self);
            held.resize(self.bytes.len());
            Self { held: Some(held), ..self }
        };
        call.run(job).await.map_err(status)
    }
}

impl AsRef<[u8]> for Frame {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

#[inline]
fn prefix(length: usize) -> [u8; PREFIX_BYTES] {
    let mut prefix = [0; PREFIX_BYTES];
    prefix[1..].copy_from_slice(&(length as u32).to_be_bytes());
    prefix
}

pub async fn encode(call: &Call, response: impl Response) -> Result<Frame, Status> {
    let (mut frame, bytes) = (Frame::default(), response.list_bytes());
    if bytes > INLINE_BYTES {
        return Box::pin(frame.on_workers(call, bytes, move |frame| frame.push(&response))).await;
    }
    frame.push(&response);
    Ok(frame)
}

/// For a response that is already encoded.
pub async fn add_prefix(call: &Call, mut message: Vec<u8>) -> Result<Frame, Status> {
    let (mut frame, bytes) = (Frame::default(), message.len());
    // In place, since new pages cost several times as much as moving the bytes.
    let copy = move |frame: &mut Frame| {
        message.reserve_exact(PREFIX_BYTES);
        message.splice(..0, prefix(bytes));
        message.shrink_to_fit();
        (frame.bytes, frame.messages) = (message, 1);
    };
    if bytes > INLINE_COPY_BYTES {
        return frame.on_workers(call, bytes, copy).await;
    }
    copy(&mut frame);
    Ok(frame)
}

/// Never waits to fill a frame. An error follows the responses before it, and is the end.
pub fn encode_all<M: Response>(
    call: Call,
    responses: impl Stream<Item = Result<M, Status>> + Send + 'static,
) -> Frames {
    let encoder = Encoder { responses: Box::pin(responses), ending: None };
    stream::try_unfold((encoder, call), |(mut encoder, call)| async {
        let mut frame = Frame::default();
        if let Some(large) = poll_fn(|cx| encoder.fill(&mut frame, cx)).await {
            let bytes = large.list_bytes();
            frame = frame.on_workers(&call, bytes, move |frame| frame.push(&large)).await?;
        }
        if frame.messages == 0 {
            return encoder.ending.transpose().map(|_| None);
        }
        frame.hold(&call);
        Ok(Some((frame, (encoder, call))))
    })
    .boxed()
}

struct Encoder<S> {
    responses: S,
    ending: Option<Result<(), Status>>,
}

impl<M: Response, S: Stream<Item = Result<M, Status>> + Unpin> Encoder<S> {
    /// Adds the responses that are ready, but stops at a large one and returns it.
    fn fill(&mut self, frame: &mut Frame, cx: &mut Context<'_>) -> Poll<Option<M>> {
        while self.ending.is_none() && !frame.is_full() {
            match self.responses.poll_next_unpin(cx) {
                Poll::Ready(Some(Ok(ref small))) if small.list_bytes() <= INLINE_BYTES => {
                    frame.push(small);
                }
                Poll::Ready(Some(Ok(large))) => return Poll::Ready(Some(large)),
                Poll::Ready(Some(Err(status))) => self.ending = Some(Err(status)),
                Poll::Ready(None) => self.ending = Some(Ok(())),
                Poll::Pending if frame.messages == 0 => return Poll::Pending,
                Poll::Pending => break,
            }
        }
        Poll::Ready(None)
    }
}

#[inline]
fn verdict_bytes(verdict: &proto::Verdict) -> usize {
    let run_bytes = |run: &proto::Run| 2 * STRING_BYTES + run.min.len() + run.max.len();
    let runs: usize = verdict.moves.iter().chain(&verdict.bands).map(run_bytes).sum();
    runs + verdict.line.len() * STRING_BYTES
}

impl Response for proto::SolveResponse {
    #[inline]
    fn list_bytes(&self) -> usize {
        self.verdict.as_ref().map_or(0, verdict_bytes)
    }
}

impl Response for proto::SolveStreamResponse {
    #[inline]
    fn list_bytes(&self) -> usize {
        match &self.result {
            Some(solve_stream_response::Result::Verdict(verdict)) => verdict_bytes(verdict),
            _ => 0,
        }
    }
}

impl Response for proto::SurveyResponse {}

impl Response for proto::GetStatsResponse {}
