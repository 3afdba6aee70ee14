//! Whatever one connection sends, another is served while that work is still under way.

use std::time::Duration;

use dashu_int::UBig;
use futures_util::future::join_all;
use mulgame::proto::query::Multipliers;
use mulgame::proto::{
    BatchSolveRequest, Game, MultiplierRange, Outcome, Query, batch_solve_request,
};
use tokio_util::task::AbortOnDropHandle;

use crate::common::calls::{Client, open_stream, reason, request, result, solve, with_budget};
use crate::common::numbers::{prime, semiprime, unfactorable};
use crate::common::{Server, eventually};
use crate::hard::{FOREVER, call, endless_search, hard, wait_for_hard_jobs};

const TWO_TO_NINE: MultiplierRange = MultiplierRange { min: 2, max: 9 };

async fn two_workers(more: &[&str]) -> Server {
    Server::start(&[&["--workers", "2"], more].concat()).await
}

/// Work of every kind: a sieve, a search, and a batch of searches.
async fn is_served(client: &Client) {
    let verdict = solve(client, with_budget(FOREVER, Query::exact(semiprime(128, 1)))).await;
    assert_eq!(verdict.unwrap().outcome(), Outcome::SecondPlayerWins);
    let search = Query { multipliers: Some(Multipliers::Range(TWO_TO_NINE)), ..Query::exact(12) };
    assert_eq!(solve(client, search).await.unwrap().outcome(), Outcome::Tie);
    let batch = BatchSolveRequest {
        game: Game::Exact.into(),
        targets: (1..20_000).collect(),
        multipliers: Some(batch_solve_request::Multipliers::Range(TWO_TO_NINE)),
        ..Default::default()
    };
    let response = client.clone().batch_solve(batch).await.unwrap().into_inner();
    assert_eq!((response.outcomes.len(), response.errors.len()), (19_999, 0));
}

#[tokio::test]
async fn long_jobs_give_way_to_another_caller_and_to_their_own() {
    for jobs in [[hard(1, FOREVER), hard(2, FOREVER)], [0, 1].map(|_| endless_search(FOREVER))] {
        for is_same_caller in [false, true] {
            let server = two_workers(&[]).await;
            let greedy = server.client().await;
            let long = jobs.clone().map(|query| call(&greedy, query));
            wait_for_hard_jobs(&server, 2).await;
            is_served(&if is_same_caller { greedy } else { server.client().await }).await;
            assert!(!long.iter().any(|job| job.is_finished()));
        }
    }
}

#[tokio::test]
async fn a_caller_who_fills_the_queue_is_the_only_one_refused() {
    let server = two_workers(&[]).await;
    let greedy = server.client().await;
    // Every product of two of these is another hard target.
    let primes: Vec<_> = (0..26).map(|seed| prime(256, seed)).collect();
    let pairs =
        primes.iter().enumerate().flat_map(|(at, p)| primes[..at].iter().map(move |q| p * q));
    let mut targets = pairs.map(|target| with_budget(FOREVER, Query::exact(target)));
    let mut streams = Vec::new();
    for _ in 0..100 {
        let (requests, responses) = open_stream(&greedy).await;
        targets.by_ref().take(3).for_each(|query| requests.send(request(query)).unwrap());
        streams.push((requests, responses));
    }
    let is_full = async || (server.metric("mulgame_queue_depth", &[]).await >= 256.0).then_some(());
    eventually("the queue is full", is_full).await;

    let status = solve(&greedy, targets.next().unwrap()).await.unwrap_err();
    assert_eq!(reason(&status), "QUEUE_FULL");
    let other = server.client().await;
    is_served(&other).await;
    assert_eq!(reason(&solve(&other, hard(1, 50)).await.unwrap_err()), "BUDGET_EXHAUSTED");
}

#[tokio::test]
async fn a_target_that_waits_for_a_greedy_callers_memory_runs_once_another_asks_for_it() {
    let server = two_workers(&["--max-working-memory", "32MiB"]).await;
    let (greedy, mut calls) = (server.client().await, Vec::new());
    for seed in 1..=12 {
        calls.push(call(&greedy, hard(seed.into(), FOREVER)));
        server.wait_for_metric("mulgame_caller_queued_jobs", &[], seed).await;
    }
    let other = server.client().await;
    let answer = tokio::time::timeout(Duration::from_secs(30), solve(&other, hard(12, 50))).await;
    assert_eq!(reason(&answer.expect("it waits for ever").unwrap_err()), "BUDGET_EXHAUSTED");
}

#[tokio::test]
async fn the_slot_that_a_modest_caller_needs_comes_from_the_greedy_one() {
    let server = Server::start(&["--workers", "1", "--max-queued", "1"]).await;
    for newest in [hard(2, FOREVER), endless_search(FOREVER)] {
        let (greedy, modest) = (server.client().await, server.client().await);
        let oldest = call(&greedy, hard(1, FOREVER));
        wait_for_hard_jobs(&server, 1).await;
        let newest = call(&greedy, newest);
        server.wait_for_metric("mulgame_queue_depth", &[], 1).await;

        let taker = call(&modest, hard(3, FOREVER));
        assert_eq!(reason(&newest.await.unwrap().unwrap_err()), "QUEUE_FULL");
        assert!(!oldest.is_finished() && !taker.is_finished());
        drop((oldest, taker));
        wait_for_hard_jobs(&server, 0).await;
    }
}

#[tokio::test]
async fn primality_tests_of_the_largest_size_keep_to_their_budget() {
    let server = two_workers(&[]).await;
    let (requests, mut responses) = open_stream(&server.client().await).await;
    let base = unfactorable(1).pow(8);
    // With no small prime, so that only a test could tell anything.
    let has_no_small_prime = |n: &UBig| (2..1024u32).all(|divisor| n % divisor != 0);
    let targets = (1u32..).map(|step| &base + 2 * step).filter(has_no_small_prime).take(96);
    targets.for_each(|n| requests.send(request(with_budget(1, Query::exact(n)))).unwrap());
    drop(requests);

    is_served(&server.client().await).await;
    let mut exhausted = 0;
    while let Some(response) = responses.message().await.unwrap() {
        exhausted += u32::from(result(response).is_err_and(|it| it.reason == "BUDGET_EXHAUSTED"));
    }
    assert_eq!(exhausted, 96);
}

#[tokio::test]
async fn a_small_batch_passes_another_callers_large_ones() {
    let server = two_workers(&[]).await;
    let primes: Vec<_> = (0..800).map(|seed| u64::try_from(prime(32, seed)).unwrap()).collect();
    let pairs =
        primes.iter().enumerate().flat_map(|(at, p)| primes[..at].iter().map(move |q| p * q));
    let semiprimes: Vec<_> = pairs.collect();
    let send = |client: &Client, targets: &[u64]| {
        let (mut client, targets) = (client.clone(), targets.to_vec());
        let game = Game::Exact.into();
        let request = BatchSolveRequest { game, targets, budget_ms: FOREVER, ..Default::default() };
        AbortOnDropHandle::new(tokio::spawn(async move { client.batch_solve(request).await }))
    };

    let greedy = server.client().await;
    let large: Vec<_> = semiprimes.chunks(4096).take(64).map(|it| send(&greedy, it)).collect();
    server.wait_for_metric("grpc_server_msg_received_total", &[], 64).await;
    let small = send(&server.client().await, &semiprimes[semiprimes.len() - 100..]).await;
    assert!(small.unwrap().unwrap().get_ref().outcomes().eq([Outcome::SecondPlayerWins; 100]));
    assert!(large.iter().filter(|batch| batch.is_finished()).count() < 32);

    // A slice that gave way loses nothing.
    let first = join_all(large.into_iter().take(2)).await;
    for response in first {
        let response = response.unwrap().unwrap().into_inner();
        assert!(response.outcomes().eq([Outcome::SecondPlayerWins; 4096]));
    }
}
