//! What no request can reach, and so no test over a socket.

use tokio::runtime::Builder;

use super::*;

fn query(game: Game, target: Number, multipliers: Multipliers) -> Query {
    let rules = Rules { game, multipliers, misere: false };
    Query {
        puzzle: Puzzle { rules, target, position: Number::ONE },
        details: Details::default(),
        wants_factorization: false,
        known_factors: Vec::new(),
        budget: None,
    }
}

#[tokio::test]
async fn a_panic_fails_its_query_alone() {
    let engine = Engine::new(Config::new(Kernel::fastest()), None);
    let call = engine.caller(None).call(None);
    let reason = async |target: &Number, multipliers| {
        let result = engine.solve(&call, query(Game::Reach, target.clone(), multipliers)).await;
        result.err().map(|error| error.reason)
    };
    for target in [Number::from(1000u32), Number::ONE << 100] {
        // The wire layer refuses these multipliers, by which the solvers would divide.
        for bad in [Multipliers::Range { min: 0, max: 0 }, Multipliers::Set([0, 9].into())] {
            assert_eq!(reason(&target, bad).await, Some(Reason::Internal));
            assert_eq!(reason(&target, Multipliers::Set([2, 9].into())).await, None);
        }
    }
}

#[test]
fn a_panic_in_a_slice_fails_its_target_alone() {
    let (kernel, cache) = (Kernel::fastest(), Arc::new(Cache::new(1 << 20)));
    let mut screened = Vec::new();
    let targets = [1031 * 1033, 1_000_003 * 1_000_033, 1_000_037 * 1_000_039];
    refine::with_factorer(kernel, |factorer| factorer.screen(&targets, &mut screened));
    let count_primes = |index: usize, factors: &WordFactors| {
        assert_ne!(index, 1, "on purpose");
        factors.is_complete().then(|| factors.parts().len())
    };
    let mut slice = refine::Refinement::new(kernel, &cache, CacheScope::Costly, screened);
    let two = Some((2, Source::Computed));
    assert_eq!(slice.advance(count_primes, &|| false), Some(vec![two, None, two]));
}

#[test]
fn a_computation_whose_runtime_goes_away_holds_up_no_later_query() {
    let engine = Engine::new(Config::new(Kernel::fastest()), None);
    let call = engine.caller(None).call(None);
    let prime_after = |power: usize| {
        let candidates = (1u32..).map(|step| (Number::from(3u8).pow(power) << 1) + 2 * step + 1u8);
        let mut screened = candidates.map(Factorization::screen);
        let is_prime = |it: &mut Factorization| {
            it.test_next(&|| false);
            it.parts().len() == 1 && it.is_complete()
        };
        screened.find_map(|mut it| is_prime(&mut it).then(|| it.target().clone())).unwrap()
    };
    let hard = query(Game::Exact, prime_after(150) * prime_after(170), Multipliers::Default);
    let runtime = || Builder::new_current_thread().enable_time().build().unwrap();

    runtime().block_on(async {
        let has_begun = async {
            while engine.stats().working_memory == 0 {
                tokio::time::sleep(Duration::from_millis(1)).await;
            }
        };
        tokio::select! {
            result = engine.solve(&call, hard.clone()) => panic!("{result:?}"),
            () = has_begun => {}
        }
    });
    let retry = Query { budget: Some(Duration::from_millis(30)), ..hard };
    let result = runtime().block_on(async {
        tokio::time::timeout(Duration::from_secs(60), engine.solve(&call, retry)).await
    });
    assert_eq!(result.unwrap().unwrap_err().reason, Reason::BudgetExhausted);
}
