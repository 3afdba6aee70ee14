//! What clients of the shipped HAProxy configuration see.

use std::time::Duration;

use futures_util::future::join_all;
use futures_util::{FutureExt, StreamExt, stream};
use mulgame::proto::{Outcome, Query, Source};
use rustix::process::Signal;
use tokio_util::sync::CancellationToken;
use tonic::Code;

use crate::common::calls::{Client, open_stream, reason, request, result, solve, with_budget};
use crate::common::numbers::{prime_pair, semiprime};
use crate::common::{PATIENCE, eventually};
use crate::fleet::{Fleet, connect};

/// A target of a shape whose outcome is known.
fn case(seed: u64) -> (Query, Outcome) {
    let [p, q] = prime_pair(40 + 8 * (seed as usize % 7), seed);
    let (target, outcome) = match seed % 3 {
        0 => (&p * &q, Outcome::SecondPlayerWins),
        1 => (&p * &p * &q, Outcome::FirstPlayerWins),
        _ => (&p * &q * 2u8, Outcome::Tie),
    };
    (with_budget(60_000, Query::exact(target)), outcome)
}

/// Asks one call at a time, and repeats any that fails.
async fn call_with_retries(client: &Client, query: &Query) -> Outcome {
    eventually("a call succeeds", async || solve(client, query.clone()).await.ok()).await.outcome()
}

/// A stream that resends from the first unanswered query whenever it breaks. It holds back its last
/// query until `may_finish` is cancelled. Returns the outcomes, and how often it broke.
async fn stream_with_retries(
    client: &Client,
    queries: &[Query],
    may_finish: &CancellationToken,
) -> (Vec<Outcome>, u32) {
    let (mut outcomes, mut breaks) = (Vec::new(), 0);
    loop {
        let mut unanswered = queries[outcomes.len()..].to_vec();
        let Some(last) = unanswered.pop() else { return (outcomes, breaks) };
        let last = may_finish.clone().cancelled_owned().map(|()| last);
        let requests = stream::iter(unanswered).chain(stream::once(last)).map(request);
        if let Ok(responses) = client.clone().solve_stream(requests).await {
            let mut responses = responses.into_inner();
            while let Ok(Some(response)) = responses.message().await {
                outcomes.push(result(response).unwrap().outcome());
            }
        }
        breaks += u32::from(outcomes.len() < queries.len());
    }
}

#[tokio::test]
#[ignore = "needs haproxy and redis-server"]
async fn a_replica_killed_under_load_loses_no_answer() {
    let fleet = Fleet::start(&[], &[]).await;
    let (queries, expected): (Vec<_>, Vec<_>) = (0..600).map(case).unzip();
    let killed = CancellationToken::new();

    let streams = join_all((0..6).map(|_| stream_with_retries(&fleet.client, &queries, &killed)));
    let calls = join_all((0..6).map(async |_| {
        let ask = |query| call_with_retries(&fleet.client, query);
        stream::iter(&queries).then(ask).collect::<Vec<_>>().await
    }));
    let kill = async {
        let victim = &fleet.replicas[0];
        let is_busy = async || (victim.stats().await.verdicts >= 200).then_some(());
        eventually("the victim is under load", is_busy).await;
        victim.signal(Signal::KILL);
        killed.cancel();
    };
    let load = async { tokio::join!(streams, calls, kill) };
    let (streams, calls, ()) = tokio::time::timeout(PATIENCE, load).await.unwrap();

    let (streamed, breaks): (Vec<_>, Vec<_>) = streams.into_iter().unzip();
    assert!(breaks.iter().any(|&breaks| breaks > 0), "the kill hit no stream");
    assert!(streamed.iter().chain(&calls).all(|outcomes| *outcomes == expected));
}

#[tokio::test]
#[ignore = "needs haproxy and redis-server"]
async fn what_one_replica_factored_is_a_store_hit_at_the_others() {
    let fleet = Fleet::start(&[], &[]).await;
    let query = with_budget(60_000, Query::exact(semiprime(140, 1)));
    assert_eq!(solve(&fleet.client, query.clone()).await.unwrap().source(), Source::Computed);

    let mut sources = Vec::new();
    for replica in &fleet.replicas {
        let verdict = solve(&replica.client().await, query.clone()).await.unwrap();
        assert_eq!(verdict.outcome(), Outcome::SecondPlayerWins);
        sources.push(verdict.source());
    }
    sources.sort();
    assert_eq!(sources, [Source::Cache, Source::Store, Source::Store]);
}

#[tokio::test]
#[ignore = "needs haproxy and redis-server"]
async fn a_draining_replica_is_taken_out_while_it_still_answers() {
    let fleet = Fleet::start(&["--drain-delay", "10m"], &[]).await;
    assert_eq!(fleet.replicas_in_use().await, [true, true, true]);
    fleet.replicas[0].signal(Signal::TERM);
    let is_out = async || (fleet.replicas_in_use().await == [false, true, true]).then_some(());
    eventually("only the other replicas get calls", is_out).await;
}

#[tokio::test]
#[ignore = "needs haproxy and redis-server"]
async fn a_call_that_ends_while_its_client_is_sending_keeps_its_status() {
    let tokens = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&tokens, "s3cret").unwrap();
    let guarded = Fleet::start(&["--token-file", tokens.path().to_str().unwrap()], &[]).await;
    let fleet = Fleet::start(&[], &[]).await;
    for _ in 0..10 {
        let endless = stream::iter([request(Query::reach(9))]).chain(stream::pending());
        let status = guarded.client.clone().solve_stream(endless).await.unwrap_err();
        assert_eq!(reason(&status), "UNAUTHENTICATED", "{status}");
        for megabytes in [3, 20] {
            let too_large = Query::reach("0".repeat(megabytes << 20));
            let status = solve(&fleet.client, too_large).await.unwrap_err();
            assert_eq!(reason(&status), "MESSAGE_TOO_LARGE", "{status}");
        }
    }

    let streams = join_all((0..12).map(|_| open_stream(&fleet.client))).await;
    fleet.replicas.iter().for_each(|replica| replica.signal(Signal::TERM));
    for (_requests, mut responses) in streams {
        let status = responses.message().await.unwrap_err();
        assert_eq!((status.code(), reason(&status)), (Code::Unavailable, "SHUTTING_DOWN"));
    }
}

/// The same margin as between the defaults, 900 and 1,024.
#[tokio::test]
#[ignore = "needs haproxy and redis-server"]
async fn more_clients_than_the_replicas_have_connections_wait_at_the_balancer() {
    let fleet = Fleet::start(&["--max-connections", "134"], &[("REPLICA_CALLS", "10")]).await;
    let may_finish = CancellationToken::new();
    let clients = join_all((0..450).map(async |_| {
        let client = connect(fleet.address);
        let last = may_finish.clone().cancelled_owned().map(|()| request(Query::reach(9)));
        let mut responses = client.clone().solve_stream(stream::once(last)).await.unwrap();
        assert!(result(responses.get_mut().message().await.unwrap().unwrap()).is_ok());
        // Its connection to the balancer stays open.
        client
    }));
    let release = async {
        for replica in &fleet.replicas {
            replica.wait_for_metric("grpc_server_started_total", &["SolveStream"], 10).await;
        }
        tokio::time::sleep(Duration::from_secs(1)).await;
        may_finish.cancel();
    };
    let _clients = tokio::join!(clients, release);
    for replica in &fleet.replicas {
        assert_eq!(replica.metric("mulgame_refused_connections_total", &[]).await, 0.0);
    }
}
