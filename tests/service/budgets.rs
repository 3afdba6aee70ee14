//! Budgets, deadlines, shared computations, and the queue.

use std::time::Duration;

use futures_util::future::join_all;
use mulgame::proto::{Details, Outcome, Query, SolveRequest, Source};
use tonic::{Code, Request};

use crate::common::calls::{
    open_stream, reason, request, result, solve, solve_all, with_budget, with_factorization,
};
use crate::common::numbers::{prime, prime_pair, semiprime, unfactorable};
use crate::common::{Server, eventually, run};
use crate::hard::{FOREVER, call, endless_search, hard, wait_for_hard_jobs};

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
        let advice = if allowed == 60 { "(--max-budget)" } else { "raise budget_ms" };
        assert!(status.message().ends_with(advice), "{status}");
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
    retry_until_solved(with_budget(10, Query::exact(prime(56, 1) * prime(300, 1)))).await;
}

#[tokio::test]
async fn retries_add_up_when_each_could_end_before_the_work_is_shared() {
    retry_until_solved(with_budget(1, Query::exact(semiprime(160, 1)))).await;
}

async fn retry_until_solved(query: Query) {
    let server = Server::start(&[]).await;
    let client = server.client().await;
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

/// Retries a target that needs the sieve. Gives the messages that told of the sieve, and
/// whether it was solved.
async fn sieve_messages(server: &Server) -> (Vec<String>, bool) {
    let (client, mut messages) = (server.client().await, Vec::new());
    let query = with_budget(20, Query::exact(semiprime(170, 1)));
    for _ in 0..20_000 {
        match solve(&client, query.clone()).await {
            Ok(_) => return (messages, true),
            Err(status) => messages
                .extend(status.message().split_once("the sieve is ").map(|it| it.1.to_owned())),
        }
        // So that the work really ends, and must be taken up from the cache.
        server.wait_for_metric("mulgame_running_jobs", &[], 0).await;
    }
    (messages, false)
}

#[tokio::test]
async fn a_sieve_goes_on_from_where_the_last_budget_ended_and_says_how_far_it_is() {
    let server = Server::start(&["--workers", "1"]).await;
    let (messages, is_solved) = sieve_messages(&server).await;
    let percent = |message: &String| message.split_once('%').unwrap().0.parse::<u32>().unwrap();
    let percents: Vec<_> = messages.iter().map(percent).collect();
    assert!(is_solved && percents.first().is_some_and(|first| *first < 50), "{percents:?}");
    assert!(percents.iter().any(|&percent| percent >= 50), "{percents:?}");
    assert!(messages.iter().all(|message| message.contains("a retry goes on")));
}

#[tokio::test]
async fn a_sieve_that_the_cache_cannot_keep_says_so() {
    let server = Server::start(&["--workers", "1", "--cache-size", "16KiB"]).await;
    let query = with_budget(300, Query::exact(semiprime(210, 1)));
    let client = server.client().await;
    let message = eventually("the sieve begins", async || {
        let status = solve(&client, query.clone()).await.unwrap_err();
        status.message().contains("the sieve is").then(|| status.message().to_owned())
    });
    assert!(message.await.contains("too large to keep (--cache-size)"));
}

#[tokio::test]
async fn a_verdict_beats_the_deadline_if_only_the_factorization_is_open() {
    let server = Server::start(&[]).await;
    let query = with_budget(FOREVER, with_factorization(Query::exact(unfactorable(1) * 12u8)));
    let mut request = Request::new(SolveRequest { query: Some(query) });
    request.set_timeout(Duration::from_secs(4));
    let verdict = server.client().await.solve(request).await.unwrap().into_inner().verdict.unwrap();
    assert_eq!(verdict.outcome(), Outcome::Tie);
    assert_eq!(verdict.factorization.unwrap().unfactored, unfactorable(1).to_string());
}

#[tokio::test]
async fn a_target_that_a_hint_completes_while_it_is_queued_reaches_the_store() {
    let folder = tempfile::tempdir().unwrap();
    let store = folder.path().join("store");
    let args = ["--workers", "1", "--max-queued", "1", "--store", store.to_str().unwrap()];
    let server = Server::start(&args).await;
    let client = server.client().await;
    let _busy = [1, 2].map(|seed| call(&client, hard(seed, FOREVER)));
    server.wait_for_metric("mulgame_queue_depth", &[], 1).await;
    let (requests, mut responses) = open_stream(&client).await;
    requests.send(request(hard(3, FOREVER))).unwrap();
    server.wait_for_metric("mulgame_store_reads_total", &[], 3).await;

    let known_factors = vec![prime_pair(512, 3)[0].to_string()];
    solve(&client, Query { known_factors, ..hard(3, 0) }).await.unwrap();
    assert!(result(responses.message().await.unwrap().unwrap()).is_ok());
    drop(server);
    let restarted = Server::start(&args).await;
    let verdict = solve(&restarted.client().await, hard(3, 0)).await.unwrap();
    assert_eq!(verdict.source(), Source::Store);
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

    // By the time that this has come and gone, the others have joined.
    assert_eq!(reason(&solve(&client, hard(1, 200)).await.unwrap_err()), "BUDGET_EXHAUSTED");
    drop(first);
    assert_eq!(reason(&solve(&client, hard(1, 50)).await.unwrap_err()), "BUDGET_EXHAUSTED");
    wait_for_hard_jobs(&server, 1).await;
    server.wait_for_metric("mulgame_queue_depth", &[], 0).await;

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
    let queued = call(&client, hard(2, FOREVER));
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
    assert!(tokio::time::timeout(Duration::from_millis(500), responses.message()).await.is_err());
    drop((running, queued));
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
