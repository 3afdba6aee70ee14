//! gRPC's specification, as a client sees it on the wire.

use bytes::Bytes;
use mulgame::proto::{Query, SolveRequest, SolveResponse, SolveStreamRequest, SolveStreamResponse};
use prost::Message;
use prost_types::FileDescriptorSet;
use tonic::Code;

use crate::common::Server;
use crate::common::bare::{Bare, Reply, framed, gzipped, head, with_prefix};
use crate::common::calls::{reason, request, result, with_budget};
use crate::common::numbers::unfactorable;

fn asking(query: Query) -> SolveRequest {
    SolveRequest { query: Some(query) }
}

#[tokio::test]
async fn what_is_not_grpc_gets_an_http_error() {
    let server = Server::start(&[]).await;
    let client = Bare::connect(server.address).await;
    let solve = |content_type| {
        let url = "http://localhost/mulgame.v1.SolverService/Solve";
        http::Request::post(url).header("content-type", content_type)
    };
    for (head, expected) in [
        (http::Request::get("http://localhost/healthz"), 405),
        (head("Solve").method("PUT"), 405),
        (http::Request::post("http://localhost/healthz"), 415),
        (solve("text/plain"), 415),
        (solve("application/grpc-web"), 415),
        (solve("application/grpc+proto"), 200),
        (solve("application/grpc; charset=utf-8"), 200),
    ] {
        let reply = client.call(head, framed(&asking(Query::reach(9)))).await;
        assert_eq!(reply.http_status, expected);
        assert_eq!(reply.status().code() == Code::Ok, expected == 200);
        assert_eq!(reply.trailers.contains_key("allow"), expected == 405);
    }
}

#[tokio::test]
async fn every_method_of_the_proto_is_served_and_no_other() {
    let server = Server::start(&[]).await;
    let client = Bare::connect(server.address).await;
    let descriptors = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
    let files = FileDescriptorSet::decode(&descriptors[..]).unwrap().file;
    let methods = &files.last().unwrap().service[0].method;
    assert!(methods.len() >= 4);
    for method in methods {
        let status = client.call(head(method.name()), framed(&())).await.status();
        assert!(matches!(status.code(), Code::Ok | Code::InvalidArgument), "{status}");
    }
    for method in ["Resolve", "grpc.health.v1.Health/Solve", "other.Service/Solve"] {
        assert_eq!(client.call(head(method), "").await.status().code(), Code::Unimplemented);
    }
}

#[tokio::test]
async fn a_malformed_request_fails_alone_and_names_its_fault() {
    let server = Server::start(&[]).await;
    let client = Bare::connect(server.address).await;
    let good = asking(Query::reach(9));
    let (plain, gzip) = (framed(&good), gzipped(&good));
    let mut bad_checksum = gzip.clone();
    bad_checksum[gzip.len() - 6] ^= 1;
    for (encoding, body, named) in [
        ("identity", vec![], "no message"),
        ("identity", plain.repeat(2), "more than one"),
        ("identity", plain[..3].to_vec(), "ends within"),
        ("identity", plain[..7].to_vec(), "ends within"),
        ("identity", gzip.clone(), "flag"),
        ("gzip", with_prefix(2, &[]), "flag"),
        ("identity", with_prefix(0, &[0xff]), "decode"),
        ("identity", with_prefix(0, &[0xff; 100_000]), "decode"),
        ("gzip", with_prefix(1, b"this is no gzip"), "gzip"),
        ("gzip", with_prefix(1, &gzip[5..gzip.len() - 4]), "gzip"),
        ("gzip", bad_checksum, "checksum"),
    ] {
        let status =
            client.call(head("Solve").header("grpc-encoding", encoding), body).await.status();
        assert_eq!(status.code(), Code::Internal);
        assert!(status.message().contains(named), "{named}: {status}");
    }
    let reply = client.call(head("Solve").header("grpc-encoding", "zstd"), plain.clone()).await;
    assert_eq!(reply.status().code(), Code::Unimplemented);
    assert_eq!(reply.trailers["grpc-accept-encoding"], "gzip,identity");

    let reply =
        client.call(head("SolveStream"), [plain.clone(), with_prefix(0, &[0xff])].concat()).await;
    assert_eq!(reply.messages::<SolveStreamResponse>().len(), 1);
    assert_eq!(reply.status().code(), Code::Internal);
    assert_eq!(client.call(head("Solve"), plain).await.messages::<SolveResponse>().len(), 1);
}

#[tokio::test]
async fn small_large_and_compressed_requests_keep_their_order_wherever_frames_end() {
    let server = Server::start(&[]).await;
    let client = Bare::connect(server.address).await;
    let mut rng = fastrand::Rng::with_seed(1);
    let mut body = Vec::new();
    for index in 0..600 {
        // White space that does not compress well, so that inflating takes several steps.
        let length = if rng.u8(..20) == 0 { rng.usize(..100_000) } else { 0 };
        let padding: String = (0..length).map(|_| [' ', '\t', '\n'][rng.usize(..3)]).collect();
        let query = Query::reach(padding + "1000");
        let message = SolveStreamRequest { id: index.to_string(), ..request(query) };
        body.extend(if rng.bool() { gzipped(&message) } else { framed(&message) });
    }
    let head = head("SolveStream").header("grpc-encoding", "gzip");
    let (response, mut requests) = client.open(head).await.unwrap();
    let mut body = Bytes::from(body);
    while !body.is_empty() {
        let longest = 1 << rng.u32(..14);
        let frame = body.split_to(rng.usize(1..=longest).min(body.len()));
        requests.send_data(frame, body.is_empty()).unwrap();
    }
    let reply = Reply::read(response).await.unwrap();
    let responses = reply.messages::<SolveStreamResponse>();
    assert_eq!((reply.status().code(), responses.len()), (Code::Ok, 600));
    for (index, response) in responses.into_iter().enumerate() {
        assert_eq!(response.id, index.to_string());
        assert_eq!(result(response).unwrap().best_move, "4");
    }
}

#[tokio::test]
async fn only_an_error_that_a_retry_cannot_mend_forbids_one() {
    let server = Server::start(&["--max-states", "10", "--max-message-size", "1KiB"]).await;
    let client = Bare::connect(server.address).await;
    let set = mulgame::proto::MultiplierSet { values: vec![3, 1000, 100_003] };
    let multipliers = Some(mulgame::proto::query::Multipliers::Set(set));
    for (query, expected, is_forbidden) in [
        (Query { multipliers, ..Query::reach(u64::MAX) }, "TOO_MANY_STATES", true),
        (Query::reach("0".repeat(2000)), "MESSAGE_TOO_LARGE", true),
        (Query::reach(0), "INVALID_TARGET", true),
        (with_budget(1, Query::exact(unfactorable(1))), "BUDGET_EXHAUSTED", false),
    ] {
        let reply = client.call(head("Solve"), framed(&asking(query))).await;
        assert_eq!(reason(&reply.status()), expected);
        let pushback = reply.trailers.get("grpc-retry-pushback-ms");
        assert_eq!(pushback.map(|value| value.as_bytes()), is_forbidden.then_some(&b"-1"[..]));
        // A client retries only a call whose status came in its headers.
        assert!(reply.trailers.contains_key("content-type"));
    }
}

#[tokio::test]
async fn a_full_queue_may_be_retried() {
    let server = Server::start(&["--workers", "1", "--max-queued", "1"]).await;
    let client = Bare::connect(server.address).await;
    let hard = |seed| framed(&asking(with_budget(300_000, Query::exact(unfactorable(seed)))));
    let calls = (1..9).map(|seed| Box::pin(client.call(head("Solve"), hard(seed))));
    let (first, ..) = futures_util::future::select_all(calls).await;
    assert_eq!(reason(&first.status()), "QUEUE_FULL");
    assert!(!first.trailers.contains_key("grpc-retry-pushback-ms"));
}

/// Its frames are written by hand, since a library would answer the GOAWAY's ping first.
#[cfg(unix)]
#[tokio::test]
async fn a_call_that_crosses_a_drains_goaway_is_served() {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    use tokio::net::TcpStream;

    const DATA: u8 = 0;
    const HEADERS: u8 = 1;
    const SETTINGS: u8 = 4;
    const GOAWAY: u8 = 7;
    const END_STREAM: u8 = 1;
    const END_HEADERS: u8 = 4;
    fn frame(kind: u8, flags: u8, stream: u8, payload: &[u8]) -> Vec<u8> {
        [&[0, 0, payload.len() as u8, kind, flags, 0, 0, 0, stream], payload].concat()
    }
    async fn next_of(kind: u8, socket: &mut TcpStream) -> Vec<u8> {
        loop {
            let mut head = [0; 9];
            socket.read_exact(&mut head).await.unwrap();
            let mut payload = vec![0; usize::from(u16::from_be_bytes([head[1], head[2]]))];
            socket.read_exact(&mut payload).await.unwrap();
            if head[3] == kind {
                return payload;
            }
        }
    }
    // HPACK: POST, http, and the path and the content type as literals.
    let fields = b"\x83\x86\x04\x1f/mulgame.v1.SolverService/Solve\x0f\x10\x10application/grpc";
    let call = |stream| {
        let body = framed(&asking(Query::reach(1000)));
        [frame(HEADERS, END_HEADERS, stream, fields), frame(DATA, END_STREAM, stream, &body)]
            .concat()
    };

    let server = Server::start(&["--drain-timeout", "5m"]).await;
    let mut socket = TcpStream::connect(server.address).await.unwrap();
    // The call of stream 1 never ends, which keeps the connection open however slow this test is.
    let (preface, settings) = (b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", frame(SETTINGS, 0, 0, &[]));
    let opening = [&preface[..], &settings, &frame(HEADERS, END_HEADERS, 1, fields), &call(3)];
    socket.write_all(&opening.concat()).await.unwrap();
    let answer = next_of(DATA, &mut socket).await;
    assert_eq!(SolveResponse::decode(&answer[5..]).unwrap().verdict.unwrap().best_move, "4");

    server.signal(rustix::process::Signal::TERM);
    next_of(GOAWAY, &mut socket).await;
    socket.write_all(&call(5)).await.unwrap();
    assert_eq!(next_of(DATA, &mut socket).await, answer);
}
