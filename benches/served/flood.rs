//! Greedy connections: the most that one caller can ask of the workers, or make the server hold.

use std::future::poll_fn;
use std::io::Write;
use std::net::SocketAddr;
use std::thread::{self, JoinHandle};

use bytes::Bytes;
use dashu_int::UBig;
use flate2::Compression;
use flate2::write::GzEncoder;
use futures_util::future::join_all;
use h2::SendStream;
use h2::client::SendRequest;
use mulgame::internals::CONNECTION_WINDOW;
use mulgame::proto::query::Multipliers;
use mulgame::proto::{BatchSolveRequest, Details, Game, MultiplierRange, Query, SolveRequest};
use prost::Message;
use tokio::net::TcpStream;
use tokio::sync::oneshot;

use crate::common::calls::{request, with_budget};
use crate::common::numbers::{prime, unfactorable};

/// The server's defaults for `--max-streams` and `--max-message-size`, and HTTP/2's for a frame.
const STREAMS: usize = 128;
const MAX_MESSAGE_BYTES: usize = 2 << 20;
const MAX_FRAME_BYTES: usize = 16 << 10;

/// What each stream of a connection sends.
#[derive(Clone)]
pub struct Flood {
    pub name: &'static str,
    method: &'static str,
    bodies: Vec<Bytes>,
    frame_bytes: usize,
    /// It reads each response and then calls again. Otherwise it calls once and reads nothing.
    reads: bool,
    /// A `grpc-timeout`.
    timeout: Option<&'static str>,
}

impl Flood {
    fn new(name: &'static str, method: &'static str, bodies: Vec<Bytes>) -> Self {
        Self { name, method, bodies, frame_bytes: MAX_FRAME_BYTES, reads: true, timeout: None }
    }

    fn on_every_stream(name: &'static str, method: &'static str, body: Vec<u8>) -> Self {
        Self::new(name, method, vec![body.into(); STREAMS])
    }

    fn unread(self) -> Self {
        Self { reads: false, ..self }
    }

    pub fn two_hard_targets() -> Self {
        let body = |seed| framed(&SolveRequest { query: Some(endless(unfactorable(seed))) }).into();
        Self::new("two 512-bit semiprimes", "Solve", vec![body(1), body(2)])
    }

    pub fn full_queue() -> Self {
        let queries: Vec<_> = products(256, 26).take(300).map(endless).collect();
        Self::new("300 hard targets on 100 streams", "SolveStream", streamed(&queries, 3))
    }

    pub fn largest_tests() -> Self {
        let base = unfactorable(1).pow(8);
        let has_no_small_prime = |n: &UBig| (2..1024u32).all(|divisor| n % divisor != 0);
        let targets = (1u32..).map(|step| &base + 2 * step).filter(has_no_small_prime);
        let queries: Vec<_> = targets.take(768).map(|n| with_budget(1, Query::exact(n))).collect();
        Self::new("768 targets of 4,096 bits, 1 ms each", "SolveStream", streamed(&queries, 6))
    }

    pub fn semiprime_batches() -> Self {
        let targets: Vec<_> = products(32, 1025).map(|n| u64::try_from(n).unwrap()).collect();
        let bodies =
            targets.chunks(4096).take(STREAMS).map(|it| framed(&batch(it.to_vec())).into());
        Self::new("128 batches of 4,096 semiprimes", "BatchSolve", bodies.collect())
    }

    pub fn empty_hints() -> Self {
        let query = Query { known_factors: vec![String::new(); 1_000_000], ..Query::exact(12) };
        let body = gzipped(&SolveRequest { query: Some(query) });
        Self::on_every_stream("gzip of a million empty `known_factors`", "Solve", body)
    }

    pub fn zeros() -> Self {
        let body = gzipped(&batch(vec![0; 65_536]));
        Self::on_every_stream("batches of 65,536 zeros", "BatchSolve", body)
    }

    pub fn unread_zeros() -> Self {
        Self { name: "batches of 65,536 zeros, unread", ..Self::zeros().unread() }
    }

    /// Doubling up to 2^3600 has a band for each bit, which comes to 3.8 MiB of digits.
    pub fn unread_bands() -> Self {
        let query = Query {
            multipliers: Some(Multipliers::Range(MultiplierRange { min: 2, max: 2 })),
            details: Some(Details { bands: true, ..Details::default() }),
            ..Query::reach(UBig::ONE << 3600)
        };
        let body = framed(&request(query)).repeat(1000);
        Self::on_every_stream("requests for 3.8 MiB responses, unread", "SolveStream", body)
            .unread()
    }

    pub fn unread_with_deadline() -> Self {
        Self { name: "the same, with a 5 s deadline", timeout: Some("5S"), ..Self::unread_bands() }
    }

    pub fn tiny_frames() -> Self {
        let name = "one frame for each empty message, unread";
        let flood = Self::on_every_stream(name, "SolveStream", vec![0; 5 * 50_000]);
        Self { frame_bytes: 5, ..flood.unread() }
    }

    pub fn unfinished_messages() -> Self {
        let mut body = prefixed(0, &vec![1; MAX_MESSAGE_BYTES]);
        body.pop();
        Self::on_every_stream("unfinished 2 MiB messages", "SolveStream", body).unread()
    }

    /// Keeps so many connections at it, from a thread of their own, until the result is dropped.
    pub fn start(&self, address: SocketAddr, connections: usize) -> Running {
        let (flood, (stop, stopped)) = (self.clone(), oneshot::channel());
        let thread = thread::spawn(move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
            runtime.unwrap().block_on(async {
                let all = join_all((0..connections).map(|_| flood.connection(address)));
                let _ = tokio::select! {
                    _ = all => Ok(()),
                    stopped = stopped => stopped,
                };
            });
        });
        Running { stop: Some(stop), thread: Some(thread) }
    }

    async fn connection(&self, address: SocketAddr) {
        let socket = TcpStream::connect(address).await.unwrap();
        socket.set_nodelay(true).unwrap();
        let mut builder = h2::client::Builder::new();
        builder.initial_connection_window_size(CONNECTION_WINDOW);
        let (client, connection) = builder.handshake(socket).await.unwrap();
        tokio::spawn(connection);
        let calls = self.bodies.iter().map(async |body| {
            // The server may end a call, or the connection, and that is no failure here.
            while self.call(client.clone(), body).await.is_ok() {}
        });
        join_all(calls).await;
        std::future::pending().await
    }

    async fn call(&self, client: SendRequest<Bytes>, body: &Bytes) -> Result<(), h2::Error> {
        let url = format!("http://localhost/mulgame.v1.SolverService/{}", self.method);
        let head = http::Request::post(url).header("content-type", "application/grpc");
        let mut head = head.header("grpc-encoding", "gzip");
        if let Some(timeout) = self.timeout {
            head = head.header("grpc-timeout", timeout);
        }
        let (response, mut stream) =
            client.ready().await?.send_request(head.body(()).unwrap(), false)?;
        send(&mut stream, body, self.frame_bytes).await?;
        if self.reads || self.method != "SolveStream" {
            stream.send_data(Bytes::new(), true)?;
        }
        if !self.reads {
            return Err(poll_fn(|cx| stream.poll_reset(cx)).await?.into());
        }
        let mut response = response.await?.into_body();
        while let Some(data) = response.data().await {
            response.flow_control().release_capacity(data?.len())?;
        }
        Ok(())
    }
}

/// Closes the connections when it is dropped.
pub struct Running {
    stop: Option<oneshot::Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

impl Drop for Running {
    fn drop(&mut self) {
        drop(self.stop.take());
        self.thread.take().map(JoinHandle::join).transpose().expect("a flood failed");
    }
}

/// Sends as fast as flow control allows.
async fn send(
    stream: &mut SendStream<Bytes>,
    body: &Bytes,
    frame_bytes: usize,
) -> Result<(), h2::Error> {
    stream.reserve_capacity(body.len());
    for frame in body.chunks(frame_bytes) {
        while stream.capacity() < frame.len() {
            poll_fn(|cx| stream.poll_capacity(cx)).await.ok_or(h2::Reason::STREAM_CLOSED)??;
        }
        stream.send_data(body.slice_ref(frame), false)?;
    }
    Ok(())
}

fn endless(target: UBig) -> Query {
    with_budget(u32::MAX, Query::exact(target))
}

fn batch(targets: Vec<u64>) -> BatchSolveRequest {
    BatchSolveRequest {
        game: Game::Exact.into(),
        targets,
        budget_ms: u32::MAX,
        ..Default::default()
    }
}

/// The product of each pair of so many primes.
fn products(bits: usize, primes: u64) -> impl Iterator<Item = UBig> {
    let primes: Vec<_> = (0..primes).map(|seed| prime(bits, seed)).collect();
    let pairs = (0..primes.len()).flat_map(|high| (0..high).map(move |low| (low, high)));
    pairs.map(move |(low, high)| &primes[low] * &primes[high])
}

fn streamed(queries: &[Query], each: usize) -> Vec<Bytes> {
    let body = |some: &[Query]| some.iter().flat_map(|it| framed(&request(it.clone()))).collect();
    queries.chunks(each).map(body).collect()
}

fn framed(message: &impl Message) -> Vec<u8> {
    prefixed(0, &message.encode_to_vec())
}

fn gzipped(message: &impl Message) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(&message.encode_to_vec()).unwrap();
    prefixed(1, &encoder.finish().unwrap())
}

/// Adds gRPC's prefix: a flag for compression, and the length.
fn prefixed(is_compressed: u8, message: &[u8]) -> Vec<u8> {
    [&[is_compressed], &(message.len() as u32).to_be_bytes()[..], message].concat()
}
