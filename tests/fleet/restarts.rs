//! Every replica restarts in turn, under unary and streaming load.

use std::cell::Cell;
use std::pin::pin;
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::join_all;
use mulgame::proto::{Query, SolveRequest, SolveResponse, SolveStreamResponse};
use rustix::process::Signal;
use tonic::Code;

use crate::balancing::{RoundRobin, was_never_accepted};
use crate::common::bare::{Reply, framed};
use crate::common::calls::{reason, request, result};
use crate::common::{Server, eventually};
use crate::fleet::Fleet;

/// `None` if the server never accepted the call.
fn accepted(reply: Result<Reply, h2::Error>) -> Option<Reply> {
    reply.inspect_err(|error| assert!(was_never_accepted(error), "{error}")).ok()
}

async fn call_until(is_done: &Cell<bool>, client: &RoundRobin) {
    let body = Bytes::from(framed(&SolveRequest { query: Some(Query::exact(12)) }));
    while !is_done.get() {
        let (response, mut requests) = client.open("Solve").await;
        let _ = requests.send_data(body.clone(), true);
        if let Some(reply) = accepted(Reply::read(response).await) {
            assert_eq!(reply.status().code(), Code::Ok, "{}", reply.status());
            assert_eq!(reply.messages::<SolveResponse>().remove(0).verdict.unwrap().best_move, "2");
        }
    }
}

/// Keeps a stream open, and opens another whenever it breaks. Returns how often it did.
async fn stream_until(is_done: &Cell<bool>, client: &RoundRobin) -> u32 {
    let body = Bytes::from(framed(&request(Query::exact(12))));
    let mut breaks = 0;
    while !is_done.get() {
        let (response, mut requests) = client.open("SolveStream").await;
        let mut reply = pin!(Reply::read(response));
        let reply = loop {
            let _ = requests.send_data(body.clone(), is_done.get());
            if let Ok(reply) = tokio::time::timeout(Duration::from_millis(2), &mut reply).await {
                break reply;
            }
        };
        let Some(reply) = accepted(reply) else { continue };
        for response in reply.messages::<SolveStreamResponse>() {
            assert_eq!(result(response).unwrap().best_move, "2");
        }
        let status = reply.status();
        if status.code() != Code::Ok || !is_done.get() {
            assert_eq!((status.code(), reason(&status)), (Code::Unavailable, "SHUTTING_DOWN"));
            breaks += 1;
        }
    }
    breaks
}

async fn restart_under_load(replicas: &mut [Server], flags: &[&str], client: RoundRobin) {
    let is_done = Cell::new(false);
    let calls = join_all((0..16).map(|_| call_until(&is_done, &client)));
    let streams = join_all((0..12).map(|_| stream_until(&is_done, &client)));
    let restarts = async {
        for replica in replicas {
            until_busy(replica).await;
            replica.signal(Signal::TERM);
            assert_eq!(replica.exit_code().await, Some(0));
            assert!(!replica.log().contains("timed out"), "{}", replica.log());
            let address = replica.address.to_string();
            *replica = Server::start(&[flags, &["--listen", &address]].concat()).await;
            until_busy(replica).await;
        }
        is_done.set(true);
    };
    let (_, breaks, ()) = tokio::join!(calls, streams, restarts);
    assert!(breaks.iter().all(|&breaks| breaks > 0), "{breaks:?}");
}

async fn until_busy(replica: &Server) {
    let calls = async || replica.metric("grpc_server_handled_total", &["\"Solve\""]).await;
    eventually("the replica has calls", async || (calls().await >= 200.0).then_some(())).await;
}

#[tokio::test]
async fn a_client_that_balances_by_itself_loses_no_call() {
    let mut replicas = join_all((0..3).map(|_| Server::start(&[]))).await;
    let client = RoundRobin::new(replicas.iter().map(|replica| replica.address));
    restart_under_load(&mut replicas, &[], client).await;
}

#[tokio::test]
#[ignore = "needs haproxy and redis-server"]
async fn a_client_of_haproxy_loses_no_call() {
    let mut fleet = Fleet::start(&["--drain-delay", "3s"], &[]).await;
    let flags: Vec<_> = fleet.flags.iter().map(String::as_str).collect();
    restart_under_load(&mut fleet.replicas, &flags, RoundRobin::new([fleet.address])).await;
}
