//! Budgets, shared computations, and fairness between hard queries and cheap ones.

use dashu_int::UBig;
use futures_util::future::join_all;
use mulgame::proto::query::Multipliers;
use mulgame::proto::{Details, MultiplierRange, Outcome, Query, Source, Verdict};
use tokio_util::task::AbortOnDropHandle;
use tonic::{Code, Status};

use crate::common::calls::{
    Client, open_stream, reason, request, result, solve, solve_all, with_budget, with_factorization,
};
use crate::common::numbers::{prime, prime_pair, semiprime, unfactorable};
use crate::common::{Server, run};

/// Longer than any test.
const FOREVER: u32 = 300_000;

fn hard(seed: u64, budget_ms: u32) -> Query {
    with_budget(budget_ms, Query::exact(unfactorable(seed)))
}

/// Only a scan of 2^53 candidates could list its moves.
fn endless_search(budget_ms: u32) -> Query {
    Query {
        multipliers: Some(Multipliers::Range(MultiplierRange { min: 2, max: u64::MAX })),
        details: Some(Details { moves: true, ..Details::default() }),
        ..with_budget(budget_ms, Query::exact((UBig::ONE << 107) - 1u8))
    }
}

/// A call that is cancelled when its handle is dropped.
fn call(client: &Client, query: Query) -> AbortOnDropHandle<Result<Verdict, Status>> {
    let client = client.clone();
    AbortOnDropHandle::new(tokio::spawn(async move { solve(&client, query).await }))
}

async fn wait_for_hard_jobs(server: &Server, count: u32) {
    server.wait_for_metric("mulgame_running_jobs", &["hard"], count).await;
}

#[tokio::test]
async fn a_query_that_is_not_settled_in_its_budget_gets_no_guess() {
    let server = Server::start(&["--default-budget", "30ms", "--max-budget", "60ms"]).await;
    let client = server.client().await;
    for (query, allowed) in
        [(hard(1, 0), 30), (hard(1, 1), 1), (hard(1, FOREVER), 60), (endless_search(0), 30)]
    {
        let status = solve(&client, query).await.unwrap_err();
        assert_eq!((status.code(), reason(&status)), (Code::DeadlineExceeded, "BUDGET_EXHAUSTED"));
        assert!(status.message().contains(&format!(" {allowed} ms")), "{status}");
    }
    wait_for_hard_jobs(&server, 0).await;
}

#[tokio::test]
async fn a_settled_outcome_outlives_the_budget_unless_a_detail_needs_more() {
    let server = Server::start(&["--default-budget", "30ms"]).await;
    let client = server.client().await;
    let tie = || Query::exact(unfactorable(1) * 12u8);

    let verdict = solve(&client, with_factorization(tie())).await.unwrap();
    let factorization = verdict.factorization.clone().unwrap();
    assert_eq!((verdict.outcome(), factorization.factors.len()), (Outcome::Tie, 2));
    assert_eq!(factorization.unfactored, unfactorable(1).to_string());

    let verdict = solve(&client, Query { position: "2".into(), ..hard(1, 0) }).await.unwrap();
    assert_eq!(
        (verdict.outcome(), verdict.best_move.as_str(), verdict.game_over),
        (Outcome::Tie, "", false)
    );

    let details = Some(Details { moves: true, ..Details::default() });
    assert_eq!(
        reason(&solve(&client, Query { details, ..tie() }).await.unwrap_err()),
        "BUDGET_EXHAUSTED"
    );
}

#[tokio::test]
async fn retries_add_up() {
    let server = Server::start(&[]).await;
    let client = server.client().await;
    let small = prime(56, 1);
    let query = with_budget(10, Query::exact(&small * prime(300, 1)));
    for retries in 0..5000 {
        match solve(&client, query.clone()).await {
            Ok(verdict) => {
                assert!(retries > 0, "the target is too easy to show anything");
                return assert_eq!(verdict.outcome(), Outcome::SecondPlayerWins);
            }
            Err(status) => assert_eq!(reason(&status), "BUDGET_EXHAUSTED"),
        }
    }
    panic!("the retries made no progress");
}

#[tokio::test]
async fn work_stops_when_its_last_caller_leaves() {
    let server = Server::start(&[]).await;
    let client = server.client().await;
    // ECM, the sieve, and a search.
    for query in [
        hard(1, FOREVER),
        with_budget(FOREVER, Query::exact(semiprime(250, 1))),
        endless_search(FOREVER),
    ] {
        let unary = call(&client, query.clone());
        wait_for_hard_jobs(&server, 1).await;
        drop(unary);
        wait_for_hard_jobs(&server, 0).await;

        let (requests, responses) = open_stream(&client).await;
        requests.send(request(query)).unwrap();
        wait_for_hard_jobs(&server, 1).await;
        drop((requests, responses));
        wait_for_hard_jobs(&server, 0).await;
    }
}

#[tokio::test]
async fn fifty_callers_share_one_computation_which_none_of_them_owns() {
    let server = Server::start(&["--workers", "4"]).await;
    let client = server.client().await;
    let first = call(&client, hard(1, FOREVER));
    wait_for_hard_jobs(&server, 1).await;
    let others: Vec<_> = (0..49).map(|_| call(&client, hard(1, FOREVER))).collect();
    server.wait_for_metric("grpc_server_msg_received_total", &[], 50).await;

    drop(first);
    assert_eq!(reason(&solve(&client, hard(1, 50)).await.unwrap_err()), "BUDGET_EXHAUSTED");
    assert_eq!(server.metric("mulgame_running_jobs", &["hard"]).await, 1.0);
    assert_eq!(server.metric("mulgame_queue_depth", &[]).await, 0.0);

    // One caller's hint settles them all.
    let [p, _] = prime_pair(512, 1);
    solve(&client, Query { known_factors: vec![p.to_string()], ..hard(1, 0) }).await.unwrap();
    for verdict in join_all(others).await {
        let verdict = verdict.unwrap().unwrap();
        assert_eq!(
            (verdict.outcome(), verdict.source()),
            (Outcome::SecondPlayerWins, Source::Cache)
        );
    }
    wait_for_hard_jobs(&server, 0).await;
}

#[tokio::test]
async fn a_full_queue_refuses_hard_calls_pauses_streams_and_delays_nothing_cheap() {
    let server = Server::start(&["--workers", "1", "--max-queued", "1"]).await;
    let client = server.client().await;
    let running = call(&client, hard(1, FOREVER));
    wait_for_hard_jobs(&server, 1).await;
    let queued = call(&client, hard(2, 100));
    server.wait_for_metric("mulgame_queue_depth", &[], 1).await;

    for query in [hard(3, FOREVER), endless_search(FOREVER)] {
        let status = solve(&client, query).await.unwrap_err();
        assert_eq!((status.code(), reason(&status)), (Code::ResourceExhausted, "QUEUE_FULL"));
    }
    let (requests, mut responses) = open_stream(&client).await;
    for query in [Query::exact(12), hard(4, 100)] {
        requests.send(request(query)).unwrap();
    }
    assert!(result(responses.message().await.unwrap().unwrap()).is_ok());
    for target in [semiprime(64, 1), unfactorable(1) * 6u8, prime(500, 1)] {
        solve(&client, Query::exact(target)).await.unwrap();
    }
    assert_eq!(run(&["health", "--server", &server.url(), "--timeout", "60s"], "").code, Some(0));

    // A hint that settles a queued target needs no place in the queue.
    assert_eq!(reason(&solve(&client, hard(4, FOREVER)).await.unwrap_err()), "QUEUE_FULL");
    let known_factors = vec![prime_pair(512, 4)[0].to_string()];
    let verdict = solve(&client, Query { known_factors, ..hard(4, 0) }).await.unwrap();
    assert_eq!(verdict.source(), Source::Computed);
    assert!(result(responses.message().await.unwrap().unwrap()).is_ok());
    requests.send(request(hard(5, 100))).unwrap();

    // Waiting costs no budget.
    tokio::time::sleep(std::time::Duration::from_millis(300)).await;
    assert!(!queued.is_finished());
    drop(running);
    assert_eq!(reason(&queued.await.unwrap().unwrap_err()), "BUDGET_EXHAUSTED");
    assert_eq!(
        result(responses.message().await.unwrap().unwrap()).unwrap_err().reason,
        "BUDGET_EXHAUSTED"
    );
}

#[tokio::test]
async fn a_long_stream_of_hard_targets_never_fills_the_queue_against_itself() {
    let server = Server::start(&["--workers", "1", "--max-queued", "1"]).await;
    let queries = (0..30).flat_map(|seed| {
        [with_budget(15, Query::exact(semiprime(300, seed))), Query::reach(seed + 1)]
    });
    for pair in solve_all(&server.client().await, queries.collect()).await.chunks(2) {
        assert_eq!(pair[0].as_ref().unwrap_err().reason, "BUDGET_EXHAUSTED");
        assert!(pair[1].is_ok());
    }
}
