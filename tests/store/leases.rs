//! Replicas that share a Redis factor a target once.

use futures_util::future::join_all;
use tokio_util::task::AbortOnDropHandle;

use super::*;

/// Replicas that have only the rights that the manual lists.
async fn replicas<const N: usize>(redis: &Redis) -> [Server; N] {
    let manual = include_str!("../../docs/store.md");
    let rights = manual.split('`').find(|text| text.starts_with("~mulgame:")).unwrap();
    let user = format!("ACL SETUSER replica on >hunter2 {rights}");
    let () = redis.run(&user.split(' ').collect::<Vec<_>>());
    let url = format!("redis://replica:hunter2@127.0.0.1:{}/0", redis.port());
    let flags = ["--workers", "1", "--store", &url];
    join_all((0..N).map(|_| Server::start(&flags))).await.try_into().ok().unwrap()
}

fn holder(redis: &Redis, target: &UBig) -> Option<String> {
    let holder: Option<String> = redis.run(&["GET", &format!("mulgame:lease:{target}")]);
    holder.filter(|id| !id.is_empty())
}

/// Asks until the handle is dropped.
async fn keep_asking(server: &Server, target: &UBig) -> AbortOnDropHandle<Option<Verdict>> {
    let (client, query) = (server.client().await, with_budget(300_000, Query::exact(target)));
    AbortOnDropHandle::new(tokio::spawn(async move { solve(&client, query).await.ok() }))
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn three_replicas_factor_a_target_once() {
    let redis = Redis::start(&[]);
    let servers: [_; 3] = replicas(&redis).await;
    let target = semiprime(180, 1);
    let mut sources = join_all(servers.iter().map(|server| source_of(server, &target))).await;
    sources.sort();
    assert_eq!(sources, [Source::Computed, Source::Store, Source::Store]);
    assert_eq!(redis.run::<Vec<redis::Value>>(&["ACL", "LOG"]), []);
    eventually("the lease is given up", async || holder(&redis, &target).is_none().then_some(()))
        .await;
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_budget_runs_while_another_replica_holds_the_lease() {
    let (redis, target) = (Redis::start(&[]), unfactorable(1));
    let [server] = replicas(&redis).await;
    let () = redis.run(&["SET", &format!("mulgame:lease:{target}"), "another"]);
    let query = with_budget(1000, Query::exact(&target));
    assert_eq!(
        reason(&solve(&server.client().await, query).await.unwrap_err()),
        "BUDGET_EXHAUSTED"
    );
    assert_eq!(server.metric("mulgame_factoring_seconds_total", &["hard"]).await, 0.0);
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn another_replica_takes_over_from_a_holder_that_dies() {
    let (redis, target) = (Redis::start(&[]), unfactorable(1));
    let [first, second] = replicas(&redis).await;
    let _first_call = keep_asking(&first, &target).await;
    let dying = eventually("the first holds the lease", async || holder(&redis, &target)).await;
    let _second_call = keep_asking(&second, &target).await;
    let polls =
        async || (second.metric("mulgame_store_reads_total", &[]).await > 2.0).then_some(());
    eventually("the second waits", polls).await;

    stop(first, Signal::KILL).await;
    assert!(redis.run::<i64>(&["PTTL", &format!("mulgame:lease:{target}")]) <= 3000);
    eventually("the second holds it", async || holder(&redis, &target).filter(|id| *id != dying))
        .await;
    let works =
        async || (second.metric("mulgame_running_jobs", &["hard"]).await > 0.0).then_some(());
    eventually("the second factors", works).await;
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_replica_that_has_a_target_queued_takes_the_stored_answer() {
    let redis = Redis::start(&[]);
    let [server] = replicas(&redis).await;
    let [p, q] = prime_pair(512, 5);
    let (busy, target) = (unfactorable(1), &p * &q);
    let _other_call = keep_asking(&server, &busy).await;
    eventually("the worker is busy", async || holder(&redis, &busy)).await;
    let reads = async || server.metric("mulgame_store_reads_total", &[]).await;
    let before = reads().await;
    let call = keep_asking(&server, &target).await;
    eventually("it finds no record", async || (reads().await > before + 2.0).then_some(())).await;

    // As a release that knows no leases would.
    redis.set_record(&target, &format!("0 {p} {q}"));
    let verdict = tokio::time::timeout(crate::common::PATIENCE, call).await.unwrap().unwrap();
    assert_eq!(verdict.unwrap().source(), Source::Store);
}
