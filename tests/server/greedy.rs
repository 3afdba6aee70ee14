//! Clients that send what is costly to decode, or that read nothing. Linux's `/proc` tells the cost.

use std::fs;
use std::future::poll_fn;

use bytes::Bytes;
use dashu_int::UBig;
use futures_util::future::join_all;
use h2::client::ResponseFuture;
use h2::{Reason, SendStream};
use mulgame::proto::query::Multipliers;
use mulgame::proto::{
    BatchSolveRequest, Details, Game, MultiplierRange, Query, SolveStreamResponse,
};
use tokio::task::JoinSet;
use tonic::Code;

use crate::common::bare::{Bare, Reply, framed, gzipped, head, with_prefix};
use crate::common::calls::{reason, request, result, solve};
use crate::common::{Server, eventually};

const MIB: u64 = 1 << 20;
/// The default of `--max-streams`.
const STREAMS: usize = 128;
const BUFFERED: &str = "mulgame_caller_buffered_bytes";

fn peak_memory(server: &Server) -> u64 {
    let status = fs::read_to_string(format!("/proc/{}/status", server.pid())).unwrap();
    let kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    kib.trim_end_matches("kB").trim().parse::<u64>().unwrap() << 10
}

/// The CPU time of the network threads, as a part of the process's.
fn network_share(server: &Server) -> f64 {
    let ticks = |stat: &str| -> f64 {
        let times = stat.rsplit_once(')').unwrap().1.split_whitespace().skip(11).take(2);
        times.map(|time| time.parse::<f64>().unwrap()).sum()
    };
    let threads = fs::read_dir(format!("/proc/{}/task", server.pid())).unwrap().flatten();
    let stats = threads.filter_map(|thread| fs::read_to_string(thread.path().join("stat")).ok());
    let network: Vec<_> = stats.filter(|stat| stat.contains("(tokio")).collect();
    assert!(!network.is_empty());
    let process = fs::read_to_string(format!("/proc/{}/stat", server.pid())).unwrap();
    network.iter().map(|stat| ticks(stat)).sum::<f64>() / ticks(&process)
}

/// Doubling up to 2^3600 has a band for each bit, which comes to 3.8 MiB of digits.
fn large_response() -> Vec<u8> {
    framed(&request(Query {
        multipliers: Some(Multipliers::Range(MultiplierRange { min: 2, max: 2 })),
        details: Some(Details { bands: true, ..Details::default() }),
        ..Query::reach(UBig::ONE << 3600)
    }))
}

/// Each target gets an error, so 600 bytes ask for megabytes.
fn batch_of_zeros() -> Vec<u8> {
    let (game, targets) = (Game::Reach.into(), vec![0; 65_536]);
    gzipped(&BatchSolveRequest { game, targets, ..BatchSolveRequest::default() })
}

#[tokio::test]
async fn costly_messages_are_decoded_and_refused_off_the_network_threads() {
    let hints = Query { known_factors: vec![String::new(); 1_000_000], ..Query::exact(12) };
    let (hints, zeros) = (Bytes::from(gzipped(&request(hints))), Bytes::from(batch_of_zeros()));
    let server = Server::start(&["--workers", "2"]).await;
    let (client, before) = (Bare::connect(server.address).await, peak_memory(&server));
    let call = |method, body: &Bytes| {
        client.call(head(method).header("grpc-encoding", "gzip"), body.clone())
    };

    for reply in join_all((0..STREAMS / 2).map(|_| call("Solve", &hints))).await {
        assert_eq!(reason(&reply.status()), "REQUEST_TOO_LARGE");
    }
    for reply in join_all((0..STREAMS / 2).map(|_| call("SolveStream", &hints))).await {
        let refused = result(reply.messages::<SolveStreamResponse>().remove(0)).unwrap_err();
        assert!(refused.message.contains("--max-known-factors"), "{refused}");
        assert_eq!(reply.status().code(), Code::Ok);
    }
    // Decoded whole, each of these messages would take 24 MB.
    assert!(peak_memory(&server) - before < 40 * MIB);
    for reply in join_all((0..8).map(|_| call("BatchSolve", &zeros))).await {
        assert!(matches!(reply.status().code(), Code::Ok | Code::ResourceExhausted));
    }
    assert!(network_share(&server) < 0.3, "{}", network_share(&server));
}

/// What every stream of a connection sends, before it falls silent.
struct Greed {
    method: &'static str,
    body: Bytes,
    frame_bytes: usize,
    ends: bool,
}

impl Greed {
    fn new(method: &'static str, body: Vec<u8>, ends: bool) -> Self {
        Self { method, body: body.into(), frame_bytes: 16 << 10, ends }
    }

    /// The streams stay open for as long as the tasks and the responses are kept.
    async fn start(&self, server: &Server, tasks: &mut JoinSet<()>) -> Vec<ResponseFuture> {
        let (client, mut unread) = (Bare::connect(server.address).await, Vec::new());
        for _ in 0..STREAMS {
            let head = head(self.method).header("grpc-encoding", "gzip");
            let (response, stream) = client.open(head).await.unwrap();
            let sending = send(stream, self.body.clone(), self.frame_bytes, self.ends);
            tasks.spawn(async { _ = sending.await });
            unread.push(response);
        }
        unread
    }
}

async fn send(
    mut stream: SendStream<Bytes>,
    mut body: Bytes,
    frame_bytes: usize,
    ends: bool,
) -> Option<()> {
    stream.reserve_capacity(body.len());
    while !body.is_empty() {
        let frame = body.split_to(frame_bytes.min(body.len()));
        while stream.capacity() < frame.len() {
            poll_fn(|cx| stream.poll_capacity(cx)).await?.ok()?;
        }
        stream.send_data(frame, ends && body.is_empty()).ok()?;
    }
    poll_fn(|cx| stream.poll_reset(cx)).await.ok().map(drop)
}

/// Returns the responses, none of which has been read, once half of their calls have been ended.
async fn stays_within(
    limit_mib: u64,
    connections: usize,
    greed: Greed,
) -> (Server, Vec<ResponseFuture>) {
    let server =
        Server::start(&["--workers", "2", "--max-buffered", &format!("{limit_mib}MiB")]).await;
    let (mut tasks, mut unread) = (JoinSet::new(), Vec::new());
    for _ in 0..connections {
        unread.extend(greed.start(&server, &mut tasks).await);
    }
    let other_caller = server.client().await;
    eventually("calls are ended", async || {
        assert_eq!(solve(&other_caller, Query::exact(12)).await.unwrap().best_move, "2");
        let ended = server.metric("grpc_server_handled_total", &["ResourceExhausted"]).await;
        (ended as usize >= connections * STREAMS / 2).then_some(())
    })
    .await;
    let peak_mib = peak_memory(&server) / MIB;
    assert!(peak_mib < limit_mib + 150, "{peak_mib} MiB");
    tasks.detach_all();
    (server, unread)
}

#[tokio::test]
async fn unfinished_requests_stay_within_the_bound_and_are_told_why_they_end() {
    let mut unfinished = with_prefix(0, &vec![1; 2 << 20]);
    unfinished.pop();
    let (_server, unread) = stays_within(32, 8, Greed::new("Solve", unfinished, false)).await;
    let replies = unread.into_iter().map(|response| Box::pin(Reply::read(response)));
    let status = futures_util::future::select_all(replies).await.0.unwrap().status();
    assert_eq!((status.code(), reason(&status)), (Code::ResourceExhausted, "TOO_MUCH_BUFFERED"));
}

#[tokio::test]
async fn unread_batches_stay_within_the_bound() {
    stays_within(32, 8, Greed::new("BatchSolve", batch_of_zeros(), true)).await;
}

#[tokio::test]
async fn unread_streams_of_large_responses_stay_within_the_bound() {
    stays_within(32, 8, Greed::new("SolveStream", large_response().repeat(100), false)).await;
}

#[tokio::test]
async fn unread_streams_of_tiny_frames_stay_within_the_bound() {
    let empty_messages = Greed::new("SolveStream", framed(&()).repeat(50_000), false);
    stays_within(4, 1, Greed { frame_bytes: 5, ..empty_messages }).await;
}

#[tokio::test]
async fn a_deadline_resets_a_call_that_goes_unread_and_frees_its_memory() {
    let server = Server::start(&[]).await;
    let client = Bare::connect(server.address).await;
    for (method, ends) in [("Solve", true), ("SolveStream", true), ("SolveStream", false)] {
        // On a slow machine the deadline may pass before there is a response to leave unread.
        let mut seconds = 1;
        let (mut requests, _unread) = loop {
            let head = head(method).header("grpc-timeout", format!("{seconds}S"));
            let (response, mut requests) = client.open(head).await.unwrap();
            requests.send_data(large_response().into(), ends).unwrap();
            if let Ok(mut response) = response.await
                && let Some(Ok(_)) = response.body_mut().data().await
            {
                break (requests, response);
            }
            seconds *= 2;
        };
        assert_eq!(poll_fn(|cx| requests.poll_reset(cx)).await.unwrap(), Reason::CANCEL);
        server.wait_for_metric(BUFFERED, &[], 0).await;
    }
    assert_eq!(server.metric("grpc_server_handled_total", &["\"OK\""]).await, 0.0);
}
