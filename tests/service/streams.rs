//! `SolveStream` under clients that are slow, or that frame each message by itself.

use std::future::poll_fn;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use bytes::{Buf, Bytes, BytesMut};
use h2::client::{ResponseFuture, SendRequest};
use mulgame::proto::{Query, SolveStreamRequest, SolveStreamResponse};
use prost::Message;
use tokio::net::TcpStream;

use crate::common::calls::{open_stream, request, result, solve};
use crate::common::{Server, eventually};

/// A bare HTTP/2 client, since tonic's merges small messages into large frames.
pub async fn connect(server: &Server) -> SendRequest<Bytes> {
    let socket = TcpStream::connect(server.address).await.unwrap();
    let mut settings = h2::client::Builder::new();
    let (client, connection) =
        settings.initial_connection_window_size(1 << 30).handshake(socket).await.unwrap();
    tokio::spawn(connection);
    client
}

/// Sends `count` requests, one frame each, as fast as flow control allows. Also returns how many
/// have gone.
async fn send_frames(
    client: &SendRequest<Bytes>,
    count: usize,
) -> (ResponseFuture, Arc<AtomicUsize>) {
    let head = http::Request::post("http://localhost/mulgame.v1.SolverService/SolveStream")
        .header("content-type", "application/grpc")
        .header("te", "trailers");
    let mut client = client.clone().ready().await.unwrap();
    let (response, mut body) = client.send_request(head.body(()).unwrap(), false).unwrap();
    let sent = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&sent);
    tokio::spawn(async move {
        for index in 0..count {
            let message =
                SolveStreamRequest { id: index.to_string(), ..request(Query::reach(index + 1)) };
            let frame =
                [&[0], &(message.encoded_len() as u32).to_be_bytes()[..], &message.encode_to_vec()]
                    .concat();
            body.reserve_capacity(frame.len());
            while body.capacity() < frame.len() {
                poll_fn(|cx| body.poll_capacity(cx)).await?.ok()?;
            }
            body.send_data(frame.into(), index + 1 == count).ok()?;
            counter.fetch_add(1, SeqCst);
        }
        Some(())
    });
    (response, sent)
}

/// How many requests had gone when flow control held the writer back.
async fn stalled(sent: &AtomicUsize) -> usize {
    eventually("the writer stalls", async || {
        let before = sent.load(SeqCst);
        tokio::time::sleep(Duration::from_millis(200)).await;
        (before > 0 && sent.load(SeqCst) == before).then_some(before)
    })
    .await
}

async fn expect_in_order(response: ResponseFuture, count: usize) {
    let (mut body, mut buffer, mut next) =
        (response.await.unwrap().into_body(), BytesMut::new(), 0);
    while let Some(data) = body.data().await {
        let data = data.unwrap();
        body.flow_control().release_capacity(data.len()).unwrap();
        buffer.extend_from_slice(&data);
        while buffer.len() >= 5 && buffer.len() >= 5 + (&buffer[1..]).get_u32() as usize {
            let length = (&buffer[1..]).get_u32() as usize;
            let response = SolveStreamResponse::decode(&buffer.split_to(5 + length)[5..]).unwrap();
            assert_eq!(response.id, next.to_string());
            assert!(result(response).is_ok());
            next += 1;
        }
    }
    assert_eq!(next, count);
    assert_eq!(body.trailers().await.unwrap().unwrap()["grpc-status"], "0");
}

#[tokio::test]
async fn a_slow_reader_with_one_frame_a_request_is_held_back_and_loses_nothing() {
    const COUNT: usize = 100_000;
    let server = Server::start(&[]).await;
    let client = connect(&server).await;
    let (response, sent) = send_frames(&client, COUNT).await;
    assert!(stalled(&sent).await < COUNT / 4);

    // Others are served meanwhile, even on the same connection.
    solve(&server.client().await, Query::reach(9)).await.unwrap();
    expect_in_order(send_frames(&client, 10).await.0, 10).await;
    expect_in_order(response, COUNT).await;
}

#[tokio::test]
async fn a_connection_survives_all_its_streams_being_full_of_small_frames() {
    const COUNT: usize = 12_000;
    let server = Server::start(&["--max-streams", "160"]).await;
    let client = connect(&server).await;
    let mut streams = Vec::new();
    for _ in 0..160 {
        streams.push(send_frames(&client, COUNT).await);
    }
    stalled(&streams[159].1).await;
    for (response, _) in streams.into_iter().rev().take(2) {
        expect_in_order(response, COUNT).await;
    }
}

#[tokio::test]
async fn a_stream_answers_while_the_client_is_still_writing() {
    let server = Server::start(&[]).await;
    let (requests, mut responses) = open_stream(&server.client().await).await;
    for prime in [2, 1031, 4294967291u64] {
        requests.send(request(Query::exact(prime))).unwrap();
        let verdict = result(responses.message().await.unwrap().unwrap()).unwrap();
        assert_eq!(verdict.best_move, prime.to_string());
    }
    drop(requests);
    assert!(responses.message().await.unwrap().is_none());
}
