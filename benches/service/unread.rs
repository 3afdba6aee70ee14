//! The most memory that one connection can hold, by opening every stream and reading none.

use std::future::poll_fn;
use std::time::{Duration, Instant};

use bytes::Bytes;
use bytesize::ByteSize;
use dashu_int::UBig;
use h2::SendStream;
use mulgame::internals::CONNECTION_WINDOW;
use mulgame::proto::query::Multipliers;
use mulgame::proto::{Details, MultiplierRange, Outcome, Query};
use prost::Message;
use tokio::net::TcpStream;
use tokio::task::JoinSet;

use crate::common::calls::{request, solve};
use crate::common::{PATIENCE, Server};
use crate::load::MAX_STREAMS;
use crate::report;
use crate::served::process::Process;

/// The server's default for `--max-message-size`.
const MAX_MESSAGE_BYTES: usize = 2 << 20;
/// HTTP/2's default.
const MAX_FRAME_BYTES: usize = 16 << 10;
/// Spares the machine, should the server's memory have no bound.
const CEILING: ByteSize = ByteSize::gib(4);

pub async fn run() {
    let empty = framed(&[]);
    let mut unfinished = framed(&vec![1; MAX_MESSAGE_BYTES]);
    unfinished.truncate(unfinished.len() - 1);
    let large = framed(&request(large_response()).encode_to_vec());

    // More of the first and the last than flow control lets through.
    for (sent, body, frame_bytes) in [
        ("one frame for each empty message", empty.repeat(50_000), empty.len()),
        ("unfinished messages of the largest size", unfinished, MAX_FRAME_BYTES),
        ("requests for responses of nearly the largest size", large.repeat(1000), MAX_FRAME_BYTES),
    ] {
        let held = held_by(body.into(), frame_bytes).await;
        report::memory(&format!("one unread connection: {sent}"), held, None);
    }
}

/// Doubling up to 2^3600 has a band for each bit, which comes to 3.8 MiB of digits.
fn large_response() -> Query {
    Query {
        multipliers: Some(Multipliers::Range(MultiplierRange { min: 2, max: 2 })),
        details: Some(Details { bands: true, ..Details::default() }),
        ..Query::reach(UBig::ONE << 3600)
    }
}

/// Adds gRPC's prefix: a flag for compression, and the length.
fn framed(message: &[u8]) -> Vec<u8> {
    [&[0], &(message.len() as u32).to_be_bytes()[..], message].concat()
}

/// How far a fresh server grows when every stream of a connection sends it `body`.
async fn held_by(body: Bytes, frame_bytes: usize) -> ByteSize {
    let server = Server::start(&[]).await;
    let process = Process { id: server.pid() };
    let before = process.resident();

    let socket = TcpStream::connect(server.address).await.unwrap();
    let mut builder = h2::client::Builder::new();
    builder.initial_connection_window_size(CONNECTION_WINDOW);
    let (mut client, connection) = builder.handshake(socket).await.unwrap();
    let mut tasks = JoinSet::new();
    tasks.spawn(connection);
    let mut unread = Vec::new();
    for _ in 0..MAX_STREAMS {
        let head = http::Request::post("http://localhost/mulgame.v1.SolverService/SolveStream")
            .header("content-type", "application/grpc");
        client = client.ready().await.unwrap();
        let (response, stream) = client.send_request(head.body(()).unwrap(), false).unwrap();
        unread.push(response);
        tasks.spawn(send_and_hold(stream, body.clone(), frame_bytes));
    }

    come_to_rest(process).await;
    if let Some(ended) = tasks.try_join_next() {
        panic!("the server let go of a stream or the connection: {ended:?}");
    }
    let other_caller = solve(&server.client().await, Query::reach(9)).await;
    assert_eq!(other_caller.unwrap().outcome(), Outcome::FirstPlayerWins);
    ByteSize(process.peak_resident().as_u64() - before.as_u64())
}

/// The server may be idle only because this process is still queueing frames, so both must be.
async fn come_to_rest(server: Process) {
    const WATCH: Duration = Duration::from_millis(300);
    let (client, start) = (Process::this(), Instant::now());
    while tokio::join!(client.is_idle_for(WATCH), server.is_idle_for(WATCH)) != (true, true) {
        assert!(server.resident() < CEILING, "the server grew past {CEILING}");
        assert!(start.elapsed() < 2 * PATIENCE, "the server never came to rest");
    }
}

/// Sends as much as flow control allows. It returns only if the stream breaks.
async fn send_and_hold(
    mut stream: SendStream<Bytes>,
    body: Bytes,
    frame_bytes: usize,
) -> Result<(), h2::Error> {
    stream.reserve_capacity(body.len());
    for frame in body.chunks(frame_bytes) {
        while stream.capacity() < frame.len() {
            poll_fn(|cx| stream.poll_capacity(cx)).await.ok_or(h2::Reason::STREAM_CLOSED)??;
        }
        stream.send_data(body.slice_ref(frame), false)?;
    }
    Err(poll_fn(|cx| stream.poll_reset(cx)).await?.into())
}
