//! What no request can reach, and so no test over a socket.

use super::*;

fn reach(target: Number, multipliers: Multipliers) -> Result<Query, Error> {
    Ok(Query {
        puzzle: Puzzle { game: Game::Reach, multipliers, target, position: Number::ONE },
        details: Details::default(),
        wants_factorization: false,
        known_factors: Vec::new(),
        budget: None,
    })
}

#[tokio::test]
async fn a_panic_fails_its_query_alone() {
    // The wire layer refuses these multipliers, by which the solvers would divide.
    let zero_range = || Multipliers::Range { min: 0, max: 0 };
    let zero_set = Multipliers::Set([0, 9].into());
    let (word, big) = (Number::from(1000u32), Number::ONE << 100);
    let queries = [
        reach(word.clone(), zero_range()),
        reach(word.clone(), Multipliers::Default),
        reach(big.clone(), zero_range()),
        reach(big, Multipliers::Default),
        reach(word.clone(), zero_set),
        reach(word, Multipliers::Set([2, 9].into())),
    ];
    let engine = Engine::new(Config::new(Kernel::fastest()), None);
    let mut reasons = Vec::new();
    for reply in engine.solve_chunk(&queries, WhenFull::Wait).await {
        let result = match reply {
            Reply::Now(result) => result,
            Reply::Later(result) => result.await,
        };
        reasons.push(result.err().map(|error| error.reason));
    }
    assert_eq!(reasons, [Some(Reason::Internal), None].repeat(3));
    for query in queries.into_iter().flatten().step_by(2) {
        assert_eq!(engine.solve(query, WhenFull::Fail).await.unwrap_err().reason, Reason::Internal);
    }
    assert!(engine.stats().lanes.iter().all(|lane| lane.running == 0));
}
