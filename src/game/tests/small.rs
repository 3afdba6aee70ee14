//! Games small enough for the plain search.

use super::oracle::Oracle;
use super::*;

const EXHAUSTIVE_UP_TO: u64 = 2000;

#[test]
fn reach_agrees_with_the_plain_search_from_every_position() {
    for rules in [false, true].map(|misere| rules(Game::Reach, Multipliers::Default, misere)) {
        for target in 1..=EXHAUSTIVE_UP_TO {
            let oracle = Oracle::new(&rules, target);
            for position in 1..=target + 1 {
                let puzzle = at(position, start(&rules, target));
                let verdict = solve(&puzzle, NO_DETAILS);
                assert_eq!(opening(&verdict), oracle.opening(position), "{puzzle:?}");
            }
        }
    }
}

#[test]
fn exact_agrees_with_the_plain_search_from_every_position() {
    for rules in [false, true].map(|misere| rules(Game::Exact, Multipliers::Default, misere)) {
        let primes = prime_rules(&rules);
        for target in 1..=EXHAUSTIVE_UP_TO {
            let oracle = Oracle::new(&rules, target);
            let parts = trial_division(target);
            let wide_parts = widen(&parts);
            for position in 1..target {
                let puzzle = at(position, start(&rules, target));
                let verdict = settled(by_factors(&puzzle, NO_DETAILS, &wide_parts, &ROOMY));
                assert_eq!(opening(&verdict), oracle.opening(position), "{puzzle:?}");
            }
            for position in 1..=target + 1 {
                let opening = primes.opening(target, position, parts.iter().copied());
                assert_eq!(opening, Some(oracle.opening(position)));
            }
            assert_eq!(primes.outcome(parts.iter().copied()), Some(oracle.opening(1).0.outcome));
        }
    }
}

#[test]
fn a_table_agrees_with_the_plain_search() {
    let mut rng = Rng::with_seed(5);
    let mut tables = 0;
    for rules in (0..100).map(|_| random_rules(&mut rng)) {
        let BatchMethod::Table(table) = rules.batch_method() else { continue };
        tables += 1;
        for target in 1..200 {
            let (value, best_move) = Oracle::new(&rules, target).opening(1);
            let answer = (table.outcome(target), table.best_move(target));
            assert_eq!(answer, (value.outcome, best_move), "{rules:?} {target}");
        }
    }
    assert!(tables > 30, "{tables}");
}

#[test]
fn grundy_values_agree_with_the_plain_search_from_every_position() {
    let mut rng = Rng::with_seed(6);
    for _ in 0..200 {
        let rules = rules(Game::Reach, random_rules(&mut rng).multipliers, false);
        let target = rng.u64(1..1500);
        let values = Oracle::new(&rules, target).grundy_values();
        for position in 1..=target {
            let puzzle = at(position, start(&rules, target));
            let expected = values.get(position as usize).unwrap_or(&0);
            assert_eq!(solve(&puzzle, GRUNDY).grundy, Some(*expected), "{puzzle:?}");
        }
    }
}

/// Checks the verdict with and without details, and returns its value.
fn assert_matches(oracle: &Oracle, puzzle: &Puzzle) -> Value {
    let position = u64::try_from(&puzzle.position).unwrap();
    let verdict = solve(puzzle, every_detail(&puzzle.rules));
    assert_eq!(opening(&verdict), oracle.opening(position), "{puzzle:?}");
    assert_eq!(verdict.game_over, puzzle.position >= puzzle.target);
    assert!(!verdict.rests_on_probable_prime);
    assert_line_plays_out(puzzle, &verdict);
    assert_eq!(
        solve(puzzle, NO_DETAILS),
        Verdict { analysis: None, grundy: None, ..verdict.clone() }
    );

    let mut analysis = *verdict.analysis.unwrap();
    assert!(std::mem::take(&mut analysis.explanation).ends_with('.'), "{puzzle:?}");
    assert_eq!(analysis, oracle.analysis(position), "{puzzle:?}");
    verdict.value
}

#[test]
fn every_detail_agrees_with_the_plain_search_in_random_games() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..8000 {
        let rules = random_rules(&mut rng);
        // A product of small numbers has many divisors, so exact games are not all ties.
        let target = (0..rng.u8(0..5)).map(|_| rng.u64(2..=9)).product::<u64>() + rng.u64(0..4) / 3;
        let divisors: Vec<_> = (1..=target).filter(|&each| target.is_multiple_of(each)).collect();
        let oracle = Oracle::new(&rules, target);
        for position in [1, rng.choice(divisors).unwrap(), rng.u64(1..=target + 2)] {
            assert_matches(&oracle, &at(position, start(&rules, target)));
        }
    }
}

#[test]
fn forced_misere_games_agree_with_the_plain_search() {
    for multipliers in [Multipliers::Default, set(&[3]), range(9, 9)] {
        let (rules, target) = (rules(Game::Exact, multipliers, true), 3u64.pow(7));
        let oracle = Oracle::new(&rules, target);
        for position in 1..=target {
            assert_matches(&oracle, &at(position, start(&rules, target)));
        }
    }
}

/// An exact game lasts more than one ply only if its multipliers pair off with equal products.
#[test]
fn long_exact_games_agree_with_the_plain_search() {
    let sets: [&[u64]; 9] = [
        &[3],
        &[2, 3],
        &[2, 8],
        &[2, 16],
        &[2, 4, 8],
        &[4, 6, 9],
        &[2, 3, 4, 6],
        &[2, 3, 8, 12],
        &[2, 4, 16, 32],
    ];
    for multipliers in sets.map(set).into_iter().chain([range(2, 2), range(3, 4)]) {
        let rules = rules(Game::Exact, multipliers, false);
        let mut longest = 0;
        for target in [1 << 17, 2u64.pow(7) * 3u64.pow(6)] {
            let oracle = Oracle::new(&rules, target);
            for position in (1..=target).filter(|&each| target.is_multiple_of(each)) {
                let puzzle = at(position, start(&rules, target));
                longest = longest.max(assert_matches(&oracle, &puzzle).plies);
            }
        }
        assert!(longest >= 4, "{rules:?}");
    }
}

#[test]
fn long_reach_games_with_gaps_agree_with_the_plain_search() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..60 {
        let values: BTreeSet<_> = (0..rng.u8(2..6)).map(|_| rng.u64(2..30)).collect();
        let rules = rules(Game::Reach, set(&Vec::from_iter(values)), rng.bool());
        let target = rng.u64(50_000..200_000);
        assert_matches(&Oracle::new(&rules, target), &start(&rules, target));
    }
}

#[test]
fn only_the_details_asked_for_are_filled_in() {
    let rules = [Multipliers::Default, range(2, 3), set(&[2, 18])];
    for game in [Game::Reach, Game::Exact] {
        for puzzle in rules.clone().map(|multipliers| new_game(game, multipliers, 36u8)) {
            let Analysis { moves, line, explanation, .. } =
                analyse(&puzzle, every_detail(&puzzle.rules));
            assert_eq!(analyse(&puzzle, MOVES), Analysis { moves, ..Analysis::default() });
            assert_eq!(analyse(&puzzle, LINE), Analysis { line, ..Analysis::default() });
            assert_eq!(
                analyse(&puzzle, EXPLANATION),
                Analysis { explanation, ..Analysis::default() }
            );
        }
    }
}
