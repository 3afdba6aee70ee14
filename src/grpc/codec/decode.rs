//! Inflates and decodes requests, on the workers unless they are small and plain.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Write};
use std::iter;
use std::time::{Duration, Instant};

use bytes::Bytes;
use flate2::write::MultiGzDecoder;
use tonic::Status;

use super::bounded::Decoded;
use super::framing::RawMessage;
use crate::engine::{Call, Held};
use crate::grpc::refusals;
use crate::grpc::wire::{RequestLimits, status};

/// The largest message that a network thread decodes.
pub const INLINE_BYTES: usize = 16 << 10;
/// A job ends at the first chance after this long.
const JOB_TIME: Duration = Duration::from_millis(1);
/// Compressed input between two looks at the clock. Empty blocks yield nothing and yet take time, so
/// the limit on a message's size does not bound that.
const STEP_BYTES: usize = 4 << 10;
/// The inflater's window, tables and buffer.
const INFLATER_BYTES: usize = 80 << 10;

#[derive(Clone, Copy)]
pub struct Limits {
    /// After inflating.
    pub message_bytes: usize,
    pub request: RequestLimits,
}

impl Limits {
    #[inline]
    pub(super) fn decode_plain<M: Decoded>(&self, bytes: &[u8]) -> Result<M, Status> {
        M::decode_within(bytes, &self.request).map_err(refusals::malformed)
    }
}

pub async fn decode<M: Decoded>(call: &Call, raw: RawMessage, limits: Limits) -> Result<M, Status> {
    if !raw.is_compressed && raw.bytes.len() <= INLINE_BYTES {
        return limits.decode_plain(&raw.bytes);
    }
    let decoder = Decoder::new(call, raw.bytes.len(), iter::once(raw), limits);
    Box::pin(decoder.work(call.clone())).await?.pop().expect("it was given a message")
}

/// Decodes messages in short jobs, a few ahead of their reader.
pub(super) struct Decoder<M, I> {
    messages: I,
    input_bytes: usize,
    inflating: Option<Inflating>,
    /// An error is the last.
    decoded: VecDeque<Result<M, Status>>,
    limits: Limits,
    held: Held,
}

impl<M: Decoded, I: Iterator<Item = RawMessage> + Send + 'static> Decoder<M, I> {
    pub fn new(call: &Call, input_bytes: usize, messages: I, limits: Limits) -> Box<Self> {
        let (held, decoded) = (call.hold(input_bytes), VecDeque::new());
        Box::new(Self { messages, input_bytes, inflating: None, decoded, limits, held })
    }

    pub fn pop(&mut self) -> Option<Result<M, Status>> {
        self.decoded.pop_front()
    }

    pub fn messages(&self) -> &I {
        &self.messages
    }

    /// Decodes at least one more message, if there is one.
    pub async fn work(mut self: Box<Self>, call: Call) -> Result<Box<Self>, Status> {
        loop {
            self = call.run(move || self.job()).await.map_err(status)?;
            if self.inflating.is_none() {
                return Ok(self);
            }
        }
    }

    fn job(mut self: Box<Self>) -> Box<Self> {
        let (began, mut decoded_bytes) = (Instant::now(), 0);
        loop {
            let decoded = match self.inflating.take() {
                Some(inflating) => self.inflate(inflating),
                None => match self.messages.next() {
                    None => break,
                    Some(raw) if raw.is_compressed => {
                        self.inflate(Inflating::new(raw.bytes, self.limits.message_bytes))
                    }
                    Some(raw) => Some(self.limits.decode_plain(&raw.bytes)),
                },
            };
            if let Some(decoded) = decoded {
                let bytes = decoded.as_ref().map_or(INLINE_BYTES, M::bytes);
                decoded_bytes += size_of::<M>() + bytes;
                self.decoded.push_back(decoded);
            }
            if decoded_bytes >= INLINE_BYTES || began.elapsed() >= JOB_TIME {
                break;
            }
        }
        let inflated_bytes = self.inflating.as_ref().map_or(0, Inflating::bytes);
        self.held.resize(self.input_bytes + inflated_bytes + decoded_bytes);
        self
    }

    /// Takes one step, and decodes the message if that was its last.
    fn inflate(&mut self, mut inflating: Inflating) -> Option<Result<M, Status>> {
        let step = inflating.input.split_to(inflating.input.len().min(STEP_BYTES));
        let plain = match inflating.gzip.write_all(&step) {
            Ok(()) if inflating.input.is_empty() => inflating.gzip.finish(),
            Ok(()) => {
                self.inflating = Some(inflating);
                return None;
            }
            Err(error) => Err(error),
        };
        Some(match plain {
            Ok(plain) => self.limits.decode_plain(&plain.bytes),
            Err(error) if error.kind() == ErrorKind::FileTooLarge => {
                Err(refusals::message_too_large(self.limits.message_bytes))
            }
            Err(error) => Err(refusals::malformed(error)),
        })
    }
}

struct Inflating {
    input: Bytes,
    gzip: MultiGzDecoder<Capped>,
}

impl Inflating {
    fn new(input: Bytes, max_bytes: usize) -> Self {
        Self { input, gzip: MultiGzDecoder::new(Capped { bytes: Vec::new(), max_bytes }) }
    }

    fn bytes(&self) -> usize {
        INFLATER_BYTES + self.gzip.get_ref().bytes.len()
    }
}

struct Capped {
    bytes: Vec<u8>,
    max_bytes: usize,
}

impl Write for Capped {
    fn write(&mut self, more: &[u8]) -> io::Result<usize> {
        if self.bytes.len() + more.len() > self.max_bytes {
            return Err(ErrorKind::FileTooLarge.into());
        }
        self.bytes.write(more)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
