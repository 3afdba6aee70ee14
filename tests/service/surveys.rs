//! `Survey`.

use dashu_int::UBig;
use mulgame::proto::{
    Game, MultiplierRange, MultiplierSet, Outcome, Query, SurveyRequest, query, survey_request,
};
use tonic::{Code, Status};

use crate::common::Server;
use crate::common::calls::{Client, reason, solve_all};

fn interval(game: Game, min: impl ToString, max: impl ToString) -> SurveyRequest {
    let (min_target, max_target) = (min.to_string(), max.to_string());
    SurveyRequest { game: game.into(), min_target, max_target, ..Default::default() }
}

/// First, second and ties, and whether they rest on a probable prime.
async fn survey(client: &Client, request: SurveyRequest) -> Result<([UBig; 3], bool), Status> {
    let it = client.clone().survey(request).await?.into_inner();
    let counts = [it.first_player_wins, it.second_player_wins, it.ties];
    Ok((counts.map(|count| count.parse().unwrap()), it.rests_on_probable_prime))
}

#[tokio::test]
async fn known_counts_arrive() {
    let server = Server::start(&[]).await;
    let client = server.client().await;
    for (game, max, counts) in [
        (Game::Exact, 1000u64, [293u64, 315, 392]),
        (Game::Exact, 1_000_000_000, [76_942_193, 160_796_798, 762_261_009]),
        (Game::Reach, 1_000_000_000_000, [894_986_258_040, 105_013_741_960, 0]),
    ] {
        let found = survey(&client, interval(game, "", max)).await.unwrap();
        assert_eq!(found, (counts.map(UBig::from), false));
    }
    let largest = (UBig::ONE << 4096) - 1u8;
    let ([first, second, ties], _) =
        survey(&client, interval(Game::Reach, 1, &largest)).await.unwrap();
    assert_eq!((first + second, ties), (largest, UBig::ZERO));
}

#[tokio::test]
async fn every_method_counts_what_single_queries_say() {
    let server = Server::start(&["--max-states", "3000"]).await;
    let client = server.client().await;
    let (range, set) = (MultiplierRange { min: 2, max: 9 }, MultiplierSet { values: vec![2, 9] });
    let rules = [
        (None, None),
        (Some(survey_request::Multipliers::Range(range)), Some(query::Multipliers::Range(range))),
        (Some(survey_request::Multipliers::Set(set.clone())), Some(query::Multipliers::Set(set))),
    ];
    let below_a_word = (UBig::ONE << 64) - 150u8;
    let intervals = [
        (UBig::ONE, 1u32),
        (UBig::ONE, 2000),
        (UBig::from(10u8).pow(12), 700),
        (below_a_word, 300),
    ];
    for (game, misere) in
        [Game::Reach, Game::Exact].into_iter().flat_map(|it| [(it, false), (it, true)])
    {
        for ((multipliers, same), (min, len)) in
            rules.iter().flat_map(|it| intervals.iter().map(move |at| (it, at)))
        {
            let single = |offset| Query {
                game: game.into(),
                multipliers: same.clone(),
                misere,
                ..Query::reach(min + offset)
            };
            let verdicts = solve_all(&client, (0..*len).map(single).collect()).await;
            let verdicts: Vec<_> = verdicts.into_iter().map(Result::unwrap).collect();
            let count = |of| UBig::from(verdicts.iter().filter(|it| it.outcome() == of).count());
            let counts =
                [Outcome::FirstPlayerWins, Outcome::SecondPlayerWins, Outcome::Tie].map(count);
            let is_probable = verdicts.iter().any(|verdict| verdict.rests_on_probable_prime);

            let multipliers = multipliers.clone();
            let request =
                SurveyRequest { multipliers, misere, ..interval(game, min, min + len - 1u8) };
            let found = survey(&client, request.clone()).await.unwrap();
            assert_eq!(found, (counts, is_probable), "{request:?}");
        }
    }
}

#[tokio::test]
async fn a_survey_that_cannot_be_done_says_why() {
    let server = Server::start(&["--max-budget", "2s"]).await;
    let client = server.client().await;
    let power = |exponent| UBig::from(10u8).pow(exponent);
    for (request, expected, words) in [
        (interval(Game::Exact, 10, 9), "INVALID_TARGET", "at most max_target"),
        (interval(Game::Exact, 0, 9), "INVALID_TARGET", "min_target"),
        (interval(Game::Reach, 1, ""), "INVALID_TARGET", "max_target"),
        (interval(Game::Unspecified, 1, 9), "INVALID_GAME", "game"),
        (interval(Game::Exact, 1, power(14)), "REQUEST_TOO_LARGE", "may end at 10^1"),
        (interval(Game::Exact, 1, power(15)), "REQUEST_TOO_LARGE", "--max-budget"),
        (interval(Game::Exact, power(30), power(31)), "REQUEST_TOO_LARGE", "up to 100000 targets"),
    ] {
        let status = survey(&client, request).await.unwrap_err();
        assert_eq!((status.code(), reason(&status)), (Code::InvalidArgument, expected));
        assert!(status.message().contains(words), "{status}");
    }
    for (min, len) in [(UBig::ONE, power(12)), (power(18), power(6)), (power(60), power(4))] {
        let request = SurveyRequest { budget_ms: 10, ..interval(Game::Exact, &min, &min + len) };
        assert_eq!(reason(&survey(&client, request).await.unwrap_err()), "BUDGET_EXHAUSTED");
    }
    assert_eq!(server.stats().await.errors, 10);
}
