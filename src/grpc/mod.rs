//! The gRPC face of the engine: the wire format, the RPCs, and a client.

mod client;
mod handler;
mod open_queries;
mod solver;
mod stream;

pub mod codec;
pub mod refusals;
pub mod service;
pub mod wire;

pub use client::endpoint;
pub use solver::Solver;

// h2 drops a whole connection once its unread DATA frames of under 256 bytes, each counted as 256,
// outweigh half the connection's window. Go and Python peers send one small frame for each message.
// A stream's window holds at most 65,535 / 5 of them, which count as 3.2 MiB, so with these three
// numbers open streams cannot reach the limit. An adaptive window would let them. Small frames that
// arrive for a stream that has ended stay counted, so a connection that lives long enough still can:
// `--max-connection-age` bounds that.

/// HTTP/2's flow-control window for each stream.
pub const STREAM_WINDOW: u32 = 65_535;
/// HTTP/2's flow-control window for each connection.
pub const CONNECTION_WINDOW: u32 = 1 << 30;
/// The most streams that one connection may be allowed.
pub const MAX_STREAMS: u32 = 160;
