//! `Factor`.

use dashu_int::UBig;
use mulgame::proto::{FactorRequest, FactorResponse, Factorization, Query};
use tonic::{Code, Status};

use crate::common::Server;
use crate::common::calls::{Client, reason, solve_all, with_factorization};
use crate::common::numbers::{prime, semiprime, unfactorable};

async fn factor(
    client: &Client,
    budget_ms: u32,
    targets: impl IntoIterator<Item: ToString>,
) -> Result<FactorResponse, Status> {
    let targets = targets.into_iter().map(|target| target.to_string()).collect();
    Ok(client.clone().factor(FactorRequest { targets, budget_ms }).await?.into_inner())
}

fn product(Factorization { factors, unfactored }: &Factorization) -> UBig {
    let powers =
        factors.iter().map(|it| it.prime.parse::<UBig>().unwrap().pow(it.exponent as usize));
    powers.product::<UBig>() * unfactored.parse().unwrap_or(UBig::ONE)
}

#[tokio::test]
async fn factor_gives_what_solve_does_and_a_bad_target_fails_alone() {
    let mut rng = fastrand::Rng::with_seed(1);
    // The most primes, the highest power and the longest prime that a word can have.
    let edges = [1, 614889782588491410, 1 << 63, u64::MAX - 58, u64::MAX];
    let mut targets: Vec<_> = edges.iter().map(u64::to_string).collect();
    targets.extend((0..9000).map(|_| (rng.u64(..) >> rng.u32(..64)).to_string()));
    targets.extend((0..20).map(|seed| (semiprime(90, seed) * 12u8).to_string()));
    targets.extend(["", "twelve", " 012 ", &"9".repeat(2000)].map(String::from));
    rng.shuffle(&mut targets);

    let server = Server::start(&[]).await;
    let client = server.client().await;
    let response = factor(&client, 300_000, &targets).await.unwrap();
    assert_eq!(server.stats().await.errors, response.errors.len() as u64);
    let queries = targets.iter().map(|target| with_factorization(Query::reach(target)));
    let solved = solve_all(&client, queries.collect()).await;
    assert_eq!(response.factorizations.len(), solved.len());
    for ((index, found), solved) in (0..).zip(response.factorizations).zip(solved) {
        match (response.errors.get(&index), solved) {
            (None, Ok(verdict)) => assert_eq!(Some(found), verdict.factorization),
            (Some(error), Err(same)) => {
                assert_eq!((found, &error.reason), (Factorization::default(), &same.reason));
                assert!(error.message.starts_with(&format!("targets[{index}] is")), "{error}");
            }
            other => panic!("{other:?}"),
        }
    }
}

#[tokio::test]
async fn a_full_list_of_mostly_bad_targets_is_answered_and_counted() {
    let server = Server::start(&[]).await;
    let targets = ["0", "x", "", "49"].into_iter().cycle().take(65_536);
    let response = factor(&server.client().await, 300_000, targets).await.unwrap();
    assert!(response.errors.keys().copied().eq((0..65_536).filter(|index| index % 4 != 3)));
    let answered = response.factorizations.iter().skip(3).step_by(4);
    assert!(answered.map(product).eq(vec![UBig::from(49u8); 16_384]));
    assert_eq!(server.stats().await.errors, 49_152);
}

#[tokio::test]
async fn hard_targets_leave_the_budget_for_easy_ones_and_come_back_unfactored() {
    let server = Server::start(&["--workers", "1", "--max-queued", "1"]).await;
    let hard = (1..=3).map(|seed| unfactorable(seed) * 2u8);
    let easy = [prime(600, 1) * prime(30, 1), semiprime(100, 1), semiprime(64, 1)];
    let targets: Vec<_> = hard.chain(easy).collect();
    let response = factor(&server.client().await, 3000, &targets).await.unwrap();
    assert!(response.factorizations.iter().map(product).eq(targets));
    let shapes =
        response.factorizations.iter().map(|it| (it.factors.len(), it.unfactored.is_empty()));
    assert!(shapes.eq([[(1, false); 3], [(2, true); 3]].concat()), "{response:?}");
}

#[tokio::test]
async fn words_that_the_budget_does_not_reach_come_back_unfactored() {
    let primes: Vec<_> = (0..200).map(|seed| prime(32, seed)).collect();
    let targets: Vec<_> = primes.iter().flat_map(|p| primes.iter().map(move |q| p * q)).collect();
    let server = Server::start(&["--workers", "1"]).await;
    let response = factor(&server.client().await, 1, &targets).await.unwrap();
    assert!(response.factorizations.iter().map(product).eq(targets));
    assert!(response.errors.is_empty() && !response.factorizations[39_999].unfactored.is_empty());
}

#[tokio::test]
async fn big_targets_use_the_cache_and_the_store() {
    let folder = tempfile::tempdir().unwrap();
    let store = folder.path().join("store");
    let mut expected = None;
    for store_hits in [0, 1] {
        let server = Server::start(&["--store", store.to_str().unwrap()]).await;
        for _ in 0..2 {
            let response =
                factor(&server.client().await, 300_000, [semiprime(150, 1)]).await.unwrap();
            assert_eq!(response.factorizations[0].factors.len(), 2);
            assert_eq!(&response, expected.get_or_insert(response.clone()));
        }
        let stats = server.stats().await;
        assert_eq!((stats.cache_hits, stats.cache_misses, stats.store_hits), (1, 1, store_hits));
    }
}

#[tokio::test]
async fn too_many_targets_or_too_large_a_response_fail_the_call() {
    let server =
        Server::start(&["--max-batch-targets", "100", "--max-response-size", "1KiB"]).await;
    let client = server.client().await;
    let status = factor(&client, 0, 1..=101).await.unwrap_err();
    assert_eq!((status.code(), reason(&status)), (Code::InvalidArgument, "REQUEST_TOO_LARGE"));
    let status = factor(&client, 0, [u64::MAX; 100]).await.unwrap_err();
    assert_eq!((status.code(), reason(&status)), (Code::ResourceExhausted, "RESPONSE_TOO_LARGE"));

    // Errors go without their messages before the call fails.
    let response = factor(&client, 0, [0; 30]).await.unwrap();
    assert!(prost::Message::encoded_len(&response) <= 1024);
    assert!(response.errors.values().all(|error| error.reason == "INVALID_TARGET"));
    assert!(!response.errors[&0].message.is_empty() && response.errors[&29].message.is_empty());
}
