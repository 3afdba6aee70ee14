//! Both games, with every kind of rule and detail, through each solving RPC.

use Outcome::{FirstPlayerWins as First, SecondPlayerWins as Second, Tie};
use mulgame::proto::query::Multipliers;
use mulgame::proto::{Details, MultiplierRange, MultiplierSet, Outcome, Query, Run, Source};

use crate::common::calls::{solve, solve_all, with_factorization};
use crate::common::numbers::prime;
use crate::common::{Server, mulgame};

#[tokio::test]
async fn known_answers_hold_on_each_kernel_and_cache_scope() {
    let at = |position: u64, query| Query { position: position.to_string(), ..query };
    let known = [
        (Query::reach(10), Second, "2", 2),
        (Query::reach(162), First, "9", 3),
        (Query::reach(163), Second, "2", 4),
        (Query::reach(" 001000\n"), First, "4", 5),
        (Query::reach(1), Second, "", 0),
        (at(u64::MAX - 1, Query::reach(u64::MAX)), First, "2", 1),
        (Query::exact(12), First, "2", 3),
        (Query::exact(4), Second, "2", 2),
        (Query::exact(24), Tie, "3", 0),
        (Query::exact(30), Tie, "2", 0),
        (Query::exact(1098038713), First, "1031", 3),
        (Query::exact(1100168759), First, "1033", 3),
        (Query::exact(1132077913103u64), Tie, "1033", 0),
        (Query::exact(1134273990529u64), Second, "1031", 4),
        (at(1031, Query::exact(1098038713)), Second, "1031", 2),
        (at(7, Query::exact(1098038713)), Tie, "1031", 0),
        (at(12, Query::exact(12)), Second, "", 0),
        (at(13, Query::exact(12)), Tie, "", 0),
    ];
    for (kernel, scope) in [("", "all"), ("", "costly"), ("scalar", "all"), ("scalar", "costly")] {
        let server = Server::spawn(
            mulgame().args(["serve", "--cache-scope", scope]).env("MULGAME_KERNEL", kernel),
        )
        .await;
        assert!(server.log().contains(&format!("kernel={kernel}")));
        let client = server.client().await;
        let streamed = solve_all(&client, known.iter().map(|case| case.0.clone()).collect()).await;
        for ((query, outcome, best_move, plies), streamed) in known.iter().zip(streamed) {
            for verdict in [streamed.unwrap(), solve(&client, query.clone()).await.unwrap()] {
                let got = (
                    verdict.outcome(),
                    verdict.best_move.as_str(),
                    verdict.plies,
                    verdict.game_over,
                );
                assert_eq!(got, (*outcome, *best_move, *plies, best_move.is_empty()), "{query:?}");
            }
        }
    }
}

#[tokio::test]
async fn lazy_verdicts_equal_those_from_a_full_factorization() {
    let mut rng = fastrand::Rng::with_seed(7);
    let mut queries = Vec::new();
    for _ in 0..3000 {
        let (mut target, mut position) = (1u64, 1u64);
        for _ in 0..rng.u32(1..=3) {
            let prime = match rng.u32(..4) {
                0 => [2, 3, 5, 7][rng.usize(..4)],
                1 => u64::try_from(prime(rng.usize(8..=32), rng.u64(..))).unwrap(),
                _ => u64::try_from(prime(rng.usize(10..=15), rng.u64(..))).unwrap(),
            };
            for _ in 0..rng.u32(1..=4) {
                let Some(product) = target.checked_mul(prime) else { break };
                target = product;
                position *= if rng.u32(..6) == 0 { prime } else { 1 };
            }
        }
        let position = position.saturating_add((rng.u32(..10) == 0).into());
        queries.push(Query { position: position.to_string(), ..Query::exact(target) });
    }

    let server = Server::start(&[]).await;
    let client = server.client().await;
    let lazy = solve_all(&client, queries.clone()).await;
    let full = solve_all(&client, queries.iter().cloned().map(with_factorization).collect()).await;
    for ((query, lazy), full) in queries.iter().zip(lazy).zip(full) {
        let (lazy, full) = (lazy.unwrap(), full.unwrap());
        let factors = full.factorization.unwrap().factors;
        let product: u64 =
            factors.iter().map(|it| it.prime.parse::<u64>().unwrap().pow(it.exponent)).product();
        assert_eq!(product.to_string(), query.target);
        assert_eq!(
            (lazy.outcome, lazy.best_move, lazy.plies),
            (full.outcome, full.best_move, full.plies),
            "{query:?}"
        );
    }
}

fn runs(runs: &[Run]) -> Vec<(&str, &str, Outcome, u32)> {
    runs.iter().map(|run| (run.min.as_str(), run.max.as_str(), run.outcome(), run.plies)).collect()
}

#[tokio::test]
async fn every_detail_arrives() {
    let server = Server::start(&[]).await;
    let client = server.client().await;
    let all = Details {
        factorization: true,
        moves: true,
        line: true,
        bands: true,
        explanation: true,
        grundy: true,
    };

    let verdict = solve(&client, Query { details: Some(all), ..Query::reach(20) }).await.unwrap();
    assert_eq!(runs(&verdict.moves), [("2", "2", First, 3), ("3", "9", Second, 2)]);
    assert_eq!(
        runs(&verdict.bands),
        [("1", "1", First, 3), ("2", "2", Second, 2), ("3", "19", First, 1)]
    );
    assert_eq!(verdict.line, ["2", "2", "5"]);
    assert_eq!(verdict.factorization.unwrap().factors.len(), 2);
    assert!(verdict.explanation.contains("20"));

    let details = Some(Details { bands: false, grundy: false, ..all });
    let verdict = solve(&client, Query { details, ..Query::exact(24) }).await.unwrap();
    assert_eq!(runs(&verdict.moves), [("2", "2", Second, 4), ("3", "3", Tie, 0)]);
    assert!(verdict.line.is_empty() && !verdict.explanation.is_empty());
}

#[tokio::test]
async fn custom_multipliers_need_no_factorization_unless_it_is_asked_for() {
    let server = Server::start(&[]).await;
    let client = server.client().await;
    let set = |values: &[u64]| Some(Multipliers::Set(MultiplierSet { values: values.to_vec() }));
    let range = |min, max| Some(Multipliers::Range(MultiplierRange { min, max }));
    let cases = [
        (Query { multipliers: range(2, 9), ..Query::reach(37) }, First),
        (Query { multipliers: set(&[9, 2, 9]), ..Query::reach(37) }, Second),
        (Query { multipliers: range(2, u64::MAX), ..Query::reach(u64::MAX) }, First),
        (Query { multipliers: set(&[2]), ..Query::exact(16) }, Second),
        (Query { multipliers: range(2, 9), ..Query::exact(16) }, Tie),
    ];
    let streamed = solve_all(&client, cases.iter().map(|case| case.0.clone()).collect()).await;
    for ((query, outcome), streamed) in cases.into_iter().zip(streamed) {
        let verdict = streamed.unwrap();
        assert_eq!(
            (verdict.outcome(), verdict.source()),
            (outcome, Source::NotNeeded),
            "{query:?}"
        );
        let factored = solve(&client, with_factorization(query)).await.unwrap();
        assert_eq!(factored.outcome(), outcome);
        assert_ne!(factored.source(), Source::NotNeeded);
        assert!(!factored.factorization.unwrap().factors.is_empty());
    }
}

#[tokio::test]
async fn misere_play_and_grundy_values_arrive() {
    let server = Server::start(&[]).await;
    let client = server.client().await;
    let misere = |query| Query { misere: true, ..query };
    let big_prime = prime(200, 1);
    for (query, outcome, best_move, plies) in [
        (Query::reach(1), First, "", 0),
        (Query::reach(3), First, "2", 2),
        (Query::reach(163), First, "5", 4),
        (Query::reach(34012226), Second, "2", 13),
        (Query::exact(8), Second, "2", 3),
        (Query::exact(12), Tie, "2", 0),
        (Query::exact(big_prime.pow(2)), First, &big_prime.to_string(), 2),
    ] {
        let verdict = solve(&client, misere(query)).await.unwrap();
        assert_eq!(
            (verdict.outcome(), &*verdict.best_move, verdict.plies),
            (outcome, best_move, plies)
        );
    }

    let details = Some(Details { grundy: true, ..Details::default() });
    let queries = [1, 2, 3, 18, 162, 1000].map(|target| Query { details, ..Query::reach(target) });
    let verdicts = solve_all(&client, [&queries[..], &[Query::reach(162)]].concat()).await;
    let values: Vec<_> = verdicts.into_iter().map(|verdict| verdict.unwrap().grundy).collect();
    assert_eq!(values, [Some(0), Some(1), Some(2), Some(0), Some(4), Some(2), None]);
}
