//! Targets above 2^64.

use Outcome::{FirstPlayerWins as First, SecondPlayerWins as Second, Tie};
use dashu_int::UBig;
use mulgame::proto::{Details, Outcome, Query, Source, Verdict};

use crate::common::Server;
use crate::common::calls::{reason, solve, solve_all, with_budget, with_factorization};
use crate::common::numbers::{prime, prime_pair, unfactorable};

fn primes_of(verdict: &Verdict) -> Vec<(UBig, u32)> {
    let factors = &verdict.factorization.as_ref().unwrap().factors;
    factors.iter().map(|power| (power.prime.parse().unwrap(), power.exponent)).collect()
}

#[tokio::test]
async fn shape_settles_what_nobody_can_factor() {
    let server = Server::start(&[]).await;
    let client = server.client().await;
    let (p, two) = (prime(400, 1), UBig::from(2u8));
    for (target, outcome, best_move, plies, probable) in [
        (unfactorable(1) * 6u8, Tie, &two, 0, false),
        (unfactorable(1) * 2u8, Tie, &two, 0, false),
        (UBig::ONE << 4095, First, &two, 4095, false),
        (p.clone(), First, &p, 1, true),
        (p.pow(10), Second, &p, 10, true),
        (&p * 4u8, First, &two, 3, true),
    ] {
        let verdict = solve(&client, Query::exact(&target)).await.unwrap();
        let got =
            (verdict.outcome(), verdict.best_move, verdict.plies, verdict.rests_on_probable_prime);
        assert_eq!(got, (outcome, best_move.to_string(), plies, probable), "{target}");
    }

    // Each round multiplies by 18 at the most.
    let boundary = UBig::from(18u8).pow(900);
    let verdict = solve(&client, Query::reach(&boundary)).await.unwrap();
    assert_eq!((verdict.outcome(), verdict.plies), (Second, 1800));
    let verdict = solve(&client, Query::reach(boundary + 1u8)).await.unwrap();
    assert_eq!((verdict.outcome(), verdict.plies), (First, 1801));
    assert_eq!(server.metric("mulgame_factoring_seconds_total", &["hard"]).await, 0.0);
}

#[tokio::test]
async fn a_target_that_needs_a_split_gets_one() {
    let server = Server::start(&[]).await;
    let client = server.client().await;
    for bits in [70, 110, 140] {
        let [p, q] = prime_pair(bits, 1);
        let verdict =
            solve(&client, with_budget(60_000, with_factorization(Query::exact(&p * &q))))
                .await
                .unwrap();
        assert_eq!(
            (verdict.outcome(), verdict.plies, verdict.rests_on_probable_prime),
            (Second, 2, bits > 128)
        );
        assert_eq!(primes_of(&verdict), [(p, 1), (q, 1)]);
    }
}

#[tokio::test]
async fn known_factors_may_be_composite_repeated_and_overlapping() {
    let server = Server::start(&[]).await;
    let client = server.client().await;
    let [p, q] = prime_pair(512, 1);
    let target = &p * &p * &q;
    let hinted = |hints: &[&UBig]| Query {
        known_factors: hints.iter().map(ToString::to_string).collect(),
        ..with_factorization(Query::exact(&target))
    };

    let status = solve(&client, hinted(&[&p, &(&q + 2u8)])).await.unwrap_err();
    assert_eq!((reason(&status), server.stats().await.cache_entries), ("INVALID_KNOWN_FACTOR", 0));

    let verdict =
        solve(&client, hinted(&[&(&p * &q), &target, &UBig::ONE, &(&p * &q)])).await.unwrap();
    assert_eq!((verdict.outcome(), &verdict.best_move), (First, &p.to_string()));
    assert_eq!(primes_of(&verdict), [(p, 2), (q, 1)]);
    assert_eq!(solve(&client, hinted(&[])).await.unwrap().source(), Source::Cache);
}

#[tokio::test]
async fn a_position_that_divides_the_target_splits_it() {
    let server = Server::start(&[]).await;
    let [p, q] = prime_pair(512, 2);
    let query = Query { position: p.to_string(), ..Query::exact(&p * &q) };
    let verdict = solve(&server.client().await, query).await.unwrap();
    assert_eq!((verdict.outcome(), verdict.best_move, verdict.plies), (First, q.to_string(), 1));
}

#[tokio::test]
async fn thousands_of_bands_arrive_in_their_place_in_a_stream() {
    let server = Server::start(&[]).await;
    let client = server.client().await;
    let details = Some(Details { bands: true, ..Details::default() });
    let query = Query { details, ..Query::reach(UBig::from(18u8).pow(900)) };
    let alone = solve(&client, query.clone()).await.unwrap();
    assert_eq!(alone.bands.len(), 1800);

    let streamed = solve_all(&client, vec![query.clone(), Query::reach(9), query]).await;
    let plies: Vec<_> = streamed.iter().map(|result| result.as_ref().unwrap().plies).collect();
    assert_eq!(plies, [1800, 1, 1800]);
    assert!(streamed[2] == Ok(alone));
}
