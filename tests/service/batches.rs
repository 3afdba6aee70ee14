//! `BatchSolve`.

use mulgame::proto::{
    BatchSolveRequest, Game, MultiplierRange, MultiplierSet, Outcome, Query, batch_solve_request,
    query,
};
use tonic::Code;

use crate::common::Server;
use crate::common::calls::{reason, solve_all};
use crate::common::numbers::{prime, semiprime};

fn batch(game: Game, targets: Vec<u64>) -> BatchSolveRequest {
    BatchSolveRequest { game: game.into(), targets, ..Default::default() }
}

#[tokio::test]
async fn a_batch_answers_as_single_queries_do() {
    let mut rng = fastrand::Rng::with_seed(3);
    let mut targets: Vec<u64> = (0..600).chain([u64::MAX, 0, 1098038713]).collect();
    targets.extend((0..5000).map(|_| rng.u64(..) >> rng.u32(..64)));
    targets.extend((0..50).map(|seed| u64::try_from(semiprime(64, seed)).unwrap()));

    let (range, set) =
        (MultiplierRange { min: 3, max: 1000 }, MultiplierSet { values: vec![2, 9] });
    let rules = [
        (None, None),
        (
            Some(batch_solve_request::Multipliers::Range(range)),
            Some(query::Multipliers::Range(range)),
        ),
        (
            Some(batch_solve_request::Multipliers::Set(set.clone())),
            Some(query::Multipliers::Set(set)),
        ),
    ];
    let server = Server::start(&[]).await;
    let mut client = server.client().await;
    for (game, misere) in
        [Game::Reach, Game::Exact].into_iter().flat_map(|it| [(it, false), (it, true)])
    {
        for (multipliers, same) in rules.clone() {
            let request = BatchSolveRequest { multipliers, misere, ..batch(game, targets.clone()) };
            let plain = client.batch_solve(request.clone()).await.unwrap().into_inner();
            let full = client
                .batch_solve(BatchSolveRequest { best_moves: true, ..request })
                .await
                .unwrap()
                .into_inner();
            assert_eq!((&plain.outcomes, &plain.errors), (&full.outcomes, &full.errors));
            assert!(plain.best_moves.is_empty());

            let single = |target| Query {
                game: game.into(),
                multipliers: same.clone(),
                misere,
                ..Query::reach(target)
            };
            for (index, result) in solve_all(&client, targets.iter().map(single).collect())
                .await
                .into_iter()
                .enumerate()
            {
                let error = full.errors.get(&(index as u32)).map(|error| error.reason.clone());
                let expected = match result {
                    Ok(verdict) => (verdict.outcome, verdict.best_move.parse().unwrap_or(0), None),
                    Err(error) => (Outcome::Unspecified.into(), 0, Some(error.reason)),
                };
                assert_eq!(
                    (full.outcomes[index], full.best_moves[index], error),
                    expected,
                    "{}",
                    targets[index]
                );
            }
        }
    }
    let (stats, zeros) =
        (server.stats().await, targets.iter().filter(|&&target| target == 0).count());
    assert_eq!(
        (stats.verdicts, stats.errors),
        (36 * (targets.len() - zeros) as u64, 36 * zeros as u64)
    );
}

#[tokio::test]
async fn bad_rules_or_too_many_targets_fail_the_whole_call() {
    let server = Server::start(&[]).await;
    let mut client = server.client().await;
    let multipliers =
        Some(batch_solve_request::Multipliers::Range(MultiplierRange { min: 1, max: 9 }));
    for (request, expected) in [
        (batch(Game::Unspecified, vec![1]), "INVALID_GAME"),
        (BatchSolveRequest { multipliers, ..batch(Game::Reach, vec![1]) }, "INVALID_MULTIPLIERS"),
        (batch(Game::Reach, vec![1; 65_537]), "REQUEST_TOO_LARGE"),
    ] {
        let status = client.batch_solve(request).await.unwrap_err();
        assert_eq!((status.code(), reason(&status)), (Code::InvalidArgument, expected));
    }
    assert!(
        client
            .batch_solve(batch(Game::Exact, vec![]))
            .await
            .unwrap()
            .into_inner()
            .outcomes
            .is_empty()
    );
}

#[tokio::test]
async fn the_targets_left_at_the_end_of_the_budget_get_errors_that_fit_the_response() {
    let primes =
        |seed: u64| (0..256).map(move |index| u64::try_from(prime(32, seed + index)).unwrap());
    let (left, right): (Vec<_>, Vec<_>) = (primes(0).collect(), primes(256).collect());
    let targets = left.iter().flat_map(|p| right.iter().map(move |q| p * q)).collect();
    let request =
        BatchSolveRequest { budget_ms: 1, best_moves: true, ..batch(Game::Exact, targets) };

    let server = Server::start(&["--workers", "1"]).await;
    let response = server.client().await.batch_solve(request).await.unwrap().into_inner();
    assert!((1..65_536).contains(&response.errors.len()));
    for (index, outcome) in response.outcomes().enumerate() {
        match response.errors.get(&(index as u32)) {
            Some(error) => assert_eq!(
                (outcome, error.reason.as_str()),
                (Outcome::Unspecified, "BUDGET_EXHAUSTED")
            ),
            None => assert_eq!(outcome, Outcome::SecondPlayerWins),
        }
    }
}
