//! Between a call's bytes and its messages.
//!
//! Small messages are converted where they are. Large or compressed ones go to the workers, in
//! their caller's share, and whatever waits is counted against the server's bound on memory.

mod bounded;
mod decode;
mod encode;
mod framing;
mod requests;
#[cfg(test)]
mod tests;

pub use bounded::Request;
pub use decode::{Limits, decode};
pub use encode::{Frame, Frames, Response, add_prefix, encode, encode_all};
pub use framing::{Chunks, Framed, RawMessage};
pub use requests::Requests;
