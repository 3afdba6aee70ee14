//! `Verdict.source` and `GetStats` tell the truth about the cache.

use Source::{Cache, Computed, NotNeeded};
use mulgame::proto::{BatchSolveRequest, Game, Query, Source};

use crate::common::calls::{Client, solve, solve_all, with_factorization};
use crate::common::numbers::{prime, semiprime};
use crate::common::{Server, eventually};

async fn source(client: &Client, query: Query) -> Source {
    solve(client, query).await.unwrap().source()
}

#[tokio::test]
async fn all_positions_rules_and_details_share_the_targets_entry() {
    let server = Server::start(&[]).await;
    let client = server.client().await;
    assert_eq!(source(&client, Query::reach(12)).await, NotNeeded);
    assert_eq!(
        source(&client, Query { position: "12".into(), ..Query::exact(12) }).await,
        NotNeeded
    );
    assert_eq!(source(&client, Query::exact(12)).await, Computed);
    assert_eq!(source(&client, Query::exact(12)).await, Cache);
    assert_eq!(source(&client, Query { position: "3".into(), ..Query::exact(12) }).await, Cache);
    assert_eq!(source(&client, with_factorization(Query::reach(12))).await, Cache);

    let stats = server.stats().await;
    assert_eq!(
        (stats.verdicts, stats.cache_hits, stats.cache_misses, stats.cache_entries),
        (6, 3, 1, 1)
    );
    assert!(stats.cache_bytes > 0);
    assert_eq!(stats.version, env!("CARGO_PKG_VERSION"));
}

#[tokio::test]
async fn a_repeat_in_a_stream_is_a_hit() {
    let server = Server::start(&[]).await;
    let queries = [12, 12, 35, 12, 35].map(Query::exact).to_vec();
    let results = solve_all(&server.client().await, queries).await;
    let sources: Vec<_> = results.into_iter().map(|result| result.unwrap().source()).collect();
    assert_eq!(sources, [Computed, Cache, Computed, Cache, Cache]);
}

#[tokio::test]
async fn a_partial_entry_is_refined_and_never_set_back() {
    let server = Server::start(&[]).await;
    let client = server.client().await;
    for bits in [60, 100] {
        let tie = || Query::exact(semiprime(bits, 1) * 6u8);
        assert_eq!(source(&client, tie()).await, Computed);
        assert_eq!(source(&client, with_factorization(tie())).await, Computed);
        assert_eq!(source(&client, tie()).await, Cache);
        assert_eq!(source(&client, with_factorization(tie())).await, Cache);
    }
    assert_eq!(server.stats().await.cache_entries, 2);
}

#[tokio::test]
async fn batches_and_the_costly_scope_cache_only_what_is_costly() {
    let semiprimes: Vec<_> =
        (0..200).map(|seed| u64::try_from(semiprime(64, seed)).unwrap()).collect();
    let server = Server::start(&["--cache-scope", "costly"]).await;
    let mut client = server.client().await;
    for _ in 0..2 {
        assert_eq!(source(&client, Query::exact(12)).await, Computed);
    }
    let targets = (1..1000).chain(semiprimes.iter().copied()).collect();
    client
        .batch_solve(BatchSolveRequest { game: Game::Exact.into(), targets, ..Default::default() })
        .await
        .unwrap();
    let stats = server.stats().await;
    // The first round splits about three semiprimes in ten.
    assert!((100..=200).contains(&stats.cache_entries), "{stats:?}");
    assert_eq!((stats.cache_hits, stats.cache_misses), (0, stats.cache_entries));

    let again = solve_all(&client, semiprimes.iter().map(Query::exact).collect()).await;
    let hits =
        again.into_iter().filter(|result| result.as_ref().unwrap().source() == Cache).count();
    assert!(hits >= 100, "{hits}");
    assert_eq!(server.stats().await.cache_hits, hits as u64);
}

#[tokio::test]
async fn cheap_entries_stay_within_the_limit_and_push_out_no_costly_one() {
    let server = Server::start(&["--cache-size", "256KiB"]).await;
    let client = server.client().await;
    let costly = || Query::exact(prime(300, 1));
    assert_eq!(source(&client, costly()).await, Computed);
    solve_all(&client, (2..20_000).map(Query::exact).collect()).await;

    let stats = server.stats().await;
    assert!((100_000..=256 << 10).contains(&stats.cache_bytes), "{stats:?}");
    let evictions = server.metric("mulgame_cache_evictions_total", &[]).await as u64;
    assert_eq!(evictions + stats.cache_entries, stats.cache_misses);
    assert_eq!(source(&client, costly()).await, Cache);
}

#[tokio::test]
async fn a_full_cache_takes_in_the_targets_that_a_stream_repeats() {
    let server = Server::start(&["--cache-size", "1MiB"]).await;
    let client = server.client().await;
    solve_all(&client, (2..20_000).map(Query::exact).collect()).await;
    eventually("most of the new targets are hits", async || {
        let results = solve_all(&client, (100_000..100_200).map(Query::exact).collect()).await;
        let hits = results.into_iter().filter(|result| result.as_ref().unwrap().source() == Cache);
        (hits.count() > 150).then_some(())
    })
    .await;
}
