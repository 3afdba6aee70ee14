//! Three replicas that share a Redis, behind HAProxy with the configuration in `deploy/`.

#![cfg(unix)]

mod common;
mod programs;

use std::process::Command;

use futures_util::future::join_all;
use futures_util::{FutureExt, StreamExt, stream};
use mulgame::proto::{Outcome, Query, SolverServiceClient, Source};
use rustix::process::Signal;
use tokio_util::sync::CancellationToken;

use common::calls::{Client, request, result, solve, with_budget};
use common::numbers::{prime_pair, semiprime};
use common::{PATIENCE, Server, eventually};
use programs::{Daemon, Redis, free_port};

struct Fleet {
    /// Connected to the balancer.
    client: Client,
    replicas: Vec<Server>,
    _balancer: Daemon,
    _redis: Redis,
}

impl Fleet {
    async fn start() -> Self {
        let redis = Redis::start(&[]);
        let mut replicas = Vec::new();
        let mut haproxy = Command::new("haproxy");
        for number in 1..=3 {
            let replica = Server::start(&["--store", &redis.url(), "--drain-delay", "10m"]).await;
            haproxy.env(format!("REPLICA_{number}"), replica.address.to_string());
            replicas.push(replica);
        }
        let port = free_port();
        haproxy.env("BALANCER", format!("127.0.0.1:{port}"));
        haproxy.args(["-db", "-f", concat!(env!("CARGO_MANIFEST_DIR"), "/deploy/haproxy.cfg")]);
        let balancer = Daemon::start(&mut haproxy, port);
        let channel = mulgame::endpoint(format!("http://127.0.0.1:{port}")).unwrap().connect_lazy();
        Self {
            client: SolverServiceClient::new(channel),
            replicas,
            _balancer: balancer,
            _redis: redis,
        }
    }

    /// Makes a few calls, none of which may fail, and tells which replicas answered any.
    async fn replicas_in_use(&self) -> Vec<bool> {
        let verdicts =
            || join_all(self.replicas.iter().map(async |replica| replica.stats().await.verdicts));
        let before = verdicts().await;
        for _ in 0..30 {
            solve(&self.client, Query::exact(12)).await.unwrap();
        }
        verdicts().await.into_iter().zip(before).map(|(after, before)| after > before).collect()
    }
}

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
    let fleet = Fleet::start().await;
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
    let fleet = Fleet::start().await;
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
    let fleet = Fleet::start().await;
    assert_eq!(fleet.replicas_in_use().await, [true, true, true]);
    fleet.replicas[0].signal(Signal::TERM);
    let is_out = async || (fleet.replicas_in_use().await == [false, true, true]).then_some(());
    eventually("only the other replicas get calls", is_out).await;
}
