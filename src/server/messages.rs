//! Counts the gRPC messages in a body, whatever the service.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use http_body::{Body, Frame};
use prometheus_client::metrics::counter::Counter;

/// A message starts with a flag byte and a big-endian length.
const PREFIX_BYTES: usize = 5;

pub struct Counted<B> {
    body: B,
    framing: Framing,
    messages: Counter,
}

impl<B> Counted<B> {
    pub fn new(body: B, messages: Counter) -> Self {
        Self { body, framing: Framing::default(), messages }
    }

    pub fn replace(&mut self, body: B) {
        self.body = body;
    }
}

impl<B: Body<Data = Bytes> + Unpin> Body for Counted<B> {
    type Data = Bytes;
    type Error = B::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, B::Error>>> {
        let frame = ready!(Pin::new(&mut self.body).poll_frame(cx));
        if let Some(Ok(frame)) = &frame
            && let Some(data) = frame.data_ref()
        {
            let begun = self.framing.count(data);
            self.messages.inc_by(begun);
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }
}

/// Where the next byte falls. A frame may end anywhere, even inside a prefix.
#[derive(Default)]
struct Framing {
    prefix_seen: usize,
    length: u32,
    payload_left: usize,
}

impl Framing {
    /// How many prefixes end in `data`.
    fn count(&mut self, mut data: &[u8]) -> u64 {
        let mut messages = 0;
        loop {
            let skipped = self.payload_left.min(data.len());
            self.payload_left -= skipped;
            data = &data[skipped..];
            if let (0, &[_flag, a, b, c, d, ref rest @ ..]) = (self.prefix_seen, data) {
                (self.length, self.prefix_seen, data) =
                    (u32::from_be_bytes([a, b, c, d]), PREFIX_BYTES, rest);
            } else if let [byte, rest @ ..] = data {
                // The flag is shifted out by the four bytes after it.
                (self.length, data) = (self.length << 8 | u32::from(*byte), rest);
                self.prefix_seen += 1;
            } else {
                return messages;
            }
            if self.prefix_seen == PREFIX_BYTES {
                (self.prefix_seen, self.payload_left) = (0, self.length as usize);
                messages += 1;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_messages_wherever_frames_end() {
        let mut body = Vec::new();
        for length in [0u32, 1, 300, 0, 7] {
            body.push(1);
            body.extend(length.to_be_bytes());
            body.extend(vec![0xff; length as usize]);
        }
        for frame_bytes in 1..=body.len() {
            let mut framing = Framing::default();
            assert_eq!(body.chunks(frame_bytes).map(|frame| framing.count(frame)).sum::<u64>(), 5);
        }
    }
}
