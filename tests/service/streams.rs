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
use crate::common::numbers::{prime_pair, semiprime};
use crate::common::{Server, eventually};
use crate::hard::{FOREVER, hard};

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

#[tokio::test]
async fn any_order_neither_waits_nor_holds_back() {
    let server = Server::start(&["--workers", "1"]).await;
    let client = server.client().await;
    let (requests, mut responses) = open_stream(&client).await;
    let send = |id: &str, any_order, query| {
        requests.send(SolveStreamRequest { id: id.into(), any_order, query: Some(query) }).unwrap();
    };
    let mut next_id = async || responses.message().await.unwrap().unwrap().id;
    // A formula, a miss and a slow query.
    let easy = |seed| {
        [Query::reach(9), Query::exact(semiprime(64, seed)), Query::exact(semiprime(80, seed))]
    };

    (1..=5).for_each(|seed| send("hard", true, hard(seed, FOREVER)));
    easy(1).into_iter().zip(["a", "b", "c"]).for_each(|(query, id)| send(id, false, query));
    assert_eq!([next_id().await, next_id().await, next_id().await], ["a", "b", "c"]);

    send("first", false, hard(6, FOREVER));
    send("second", false, Query::reach(9));
    easy(2).into_iter().for_each(|query| send("free", true, query));
    assert_eq!([next_id().await, next_id().await, next_id().await], ["free"; 3]);

    let settle = async |seed| {
        let known_factors = vec![prime_pair(512, seed)[0].to_string()];
        solve(&client, Query { known_factors, ..hard(seed, 0) }).await.unwrap();
    };
    settle(6).await;
    assert_eq!([next_id().await, next_id().await], ["first", "second"]);
    drop(requests);
    for seed in 1..=5 {
        settle(seed).await;
        assert_eq!(next_id().await, "hard");
    }
    assert!(responses.message().await.unwrap().is_none());
}

#[tokio::test]
async fn a_mix_of_orders_gets_one_response_for_each_request() {
    let mut rng = fastrand::Rng::with_seed(5);
    let ask = |index: usize| {
        let query = match rng.u32(..100) {
            0 => Query::exact(semiprime(80, rng.u64(..50))),
            1..5 => Query::reach(rng.u128(1..)),
            5..10 => Query::reach("bad"),
            10..50 => Query::exact(rng.u32(1..)),
            _ => Query::reach(rng.u64(1..)),
        };
        SolveStreamRequest { id: index.to_string(), any_order: rng.bool(), query: Some(query) }
    };
    let requests: Vec<_> = (0..20_000).map(ask).collect();
    let server = Server::start(&[]).await;
    let stream = futures_util::stream::iter(requests.clone());
    let mut responses = server.client().await.solve_stream(stream).await.unwrap().into_inner();
    let mut indices = Vec::new();
    while let Some(response) = responses.message().await.unwrap() {
        let index: usize = response.id.parse().unwrap();
        assert_eq!(
            result(response).is_err(),
            requests[index].query.as_ref().unwrap().target == "bad"
        );
        indices.push(index);
    }
    assert!(indices.iter().filter(|&&index| !requests[index].any_order).is_sorted());
    assert!(!indices.is_sorted());
    indices.sort_unstable();
    assert!(indices.into_iter().eq(0..20_000));
}
