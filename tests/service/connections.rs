//! Deadlines, and connections that are idle, silent or too many.

use std::time::Duration;

use bytes::Bytes;
use mulgame::proto::{Query, SolveRequest};
use prost::Message;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tonic::Code;

use crate::common::calls::{open_stream, reason, request, solve, with_budget};
use crate::common::numbers::unfactorable;
use crate::common::{PATIENCE, Server, eventually};
use crate::streams::connect;

/// The client's preface, and its empty SETTINGS frame.
const GREETING: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0";

/// A bare client enforces no deadline of its own, so the status is the server's.
#[tokio::test]
async fn the_deadline_holds_on_every_kind_of_call() {
    let server = Server::start(&[]).await;
    let client = connect(&server).await;
    // A stream's request has its query in the same field.
    let hard = SolveRequest { query: Some(with_budget(300_000, Query::exact(unfactorable(1)))) }
        .encode_to_vec();
    let hard = [&[0], &(hard.len() as u32).to_be_bytes()[..], &hard].concat();
    for (method, message, ends) in [
        ("mulgame.v1.SolverService/Solve", &hard[..], true),
        ("mulgame.v1.SolverService/SolveStream", &hard, false),
        ("mulgame.v1.SolverService/SolveStream", &[], false),
        ("mulgame.v1.SolverService/BatchSolve", &[], false),
        ("mulgame.v1.SolverService/GetStats", &[], false),
        ("grpc.health.v1.Health/Watch", &[0; 5], true),
    ] {
        let head = http::Request::post(format!("http://localhost/{method}"))
            .header("content-type", "application/grpc")
            .header("grpc-timeout", "100m");
        let mut client = client.clone().ready().await.unwrap();
        let (response, mut requests) = client.send_request(head.body(()).unwrap(), false).unwrap();
        if !message.is_empty() {
            requests.send_data(Bytes::copy_from_slice(message), ends).unwrap();
        }
        let (head, mut body) = response.await.unwrap().into_parts();
        while body.data().await.transpose().unwrap().is_some() {}
        let status = body.trailers().await.unwrap().unwrap_or(head.headers);
        assert_eq!(status["grpc-status"], "4", "{method}");
        server.wait_for_metric("mulgame_running_jobs", &[], 0).await;
    }
}

#[tokio::test]
async fn silent_idle_and_half_open_connections_are_closed() {
    for (flags, greeting) in [
        (&["--handshake-timeout", "50ms"][..], &b""[..]),
        (&["--handshake-timeout", "50ms"], b"PRI"),
        (&["--idle-timeout", "50ms"], GREETING),
        (&["--keepalive-interval", "50ms", "--keepalive-timeout", "50ms"], GREETING),
        (&[], b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"),
    ] {
        let server = Server::start(&[flags, &["--drain-timeout", "1s"]].concat()).await;
        let mut socket = TcpStream::connect(server.address).await.unwrap();
        socket.write_all(greeting).await.unwrap();
        assert!(timeout(PATIENCE, socket.read_to_end(&mut Vec::new())).await.is_ok(), "{flags:?}");
        drop(socket);
        server.wait_for_metric("mulgame_connections", &[], 0).await;
    }
}

#[tokio::test]
async fn a_connection_with_a_quiet_stream_is_not_idle() {
    let server = Server::start(&["--idle-timeout", "500ms"]).await;
    let (requests, mut responses) = open_stream(&server.client().await).await;
    tokio::time::sleep(Duration::from_secs(2)).await;
    requests.send(request(Query::reach(9))).unwrap();
    assert!(responses.message().await.unwrap().is_some());
}

#[tokio::test]
async fn a_connection_past_the_limit_is_told_so() {
    let server = Server::start(&["--max-connections", "1"]).await;
    let first = server.client().await;
    solve(&first, Query::reach(9)).await.unwrap();

    let status = solve(&server.client().await, Query::reach(9)).await.unwrap_err();
    assert_eq!((status.code(), reason(&status)), (Code::Unavailable, "TOO_MANY_CONNECTIONS"));
    assert!(status.message().contains("--max-connections"));
    solve(&first, Query::reach(9)).await.unwrap();

    drop(first);
    eventually("there is room", async || solve(&server.client().await, Query::reach(9)).await.ok())
        .await;
}

#[tokio::test]
async fn calls_past_the_limit_on_streams_wait_in_the_client() {
    let server = Server::start(&["--max-streams", "1"]).await;
    let client = server.client().await;
    let stream = open_stream(&client).await;
    let mut call = Box::pin(solve(&client, Query::reach(9)));
    assert!(timeout(Duration::from_millis(200), &mut call).await.is_err());
    drop(stream);
    call.await.unwrap();
}

#[cfg(unix)]
#[tokio::test]
async fn running_out_of_file_descriptors_does_not_end_the_server() {
    let mut shell = std::process::Command::new("sh");
    shell
        .args(["-c", r#"ulimit -n 40 && exec "$0" serve"#, env!("CARGO_BIN_EXE_mulgame")])
        .env_remove("RUST_LOG");
    let server = Server::spawn(&mut shell).await;
    let mut sockets = Vec::new();
    for _ in 0..60 {
        sockets.push(TcpStream::connect(server.address).await.unwrap());
    }
    server.logged("cannot accept connections").await;
    drop(sockets);
    solve(&server.client().await, Query::reach(9)).await.unwrap();
}
