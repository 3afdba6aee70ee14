//! Games small enough for the plain search.

use std::collections::BTreeSet;

use fastrand::Rng;

use super::oracle::Oracle;
use super::*;

const EXHAUSTIVE_UP_TO: u64 = 3000;

#[test]
fn reach_agrees_with_the_plain_search_from_every_position() {
    let table = ReachTable::new(&Multipliers::Default).unwrap();
    for target in 1..=EXHAUSTIVE_UP_TO {
        let oracle = Oracle::new(Game::Reach, &Multipliers::Default, target);
        for position in 1..=target + 1 {
            let puzzle = at(position, new_game(Game::Reach, Multipliers::Default, target));
            assert_eq!(
                opening(&solve(&puzzle, NO_DETAILS)),
                oracle.opening(position),
                "{puzzle:?}"
            );
        }
        let (value, best_move) = oracle.opening(1);
        assert_eq!((table.outcome(target), table.best_move(target)), (value.outcome, best_move));
    }
}

#[test]
fn exact_agrees_with_the_plain_search_from_every_position() {
    for target in 1..=EXHAUSTIVE_UP_TO {
        let oracle = Oracle::new(Game::Exact, &Multipliers::Default, target);
        let parts = trial_division(target);
        let wide_parts = widen(&parts);
        for position in 1..target {
            let expected = oracle.opening(position);
            let puzzle = at(position, new_game(Game::Exact, Multipliers::Default, target));
            let verdict = settled(by_factors(&puzzle, NO_DETAILS, &wide_parts, &ROOMY));
            assert_eq!(opening(&verdict), expected, "{puzzle:?}");
            assert_eq!(exact_opening(target, position, parts.iter().copied()), Some(expected));
        }
        assert_eq!(exact_outcome(parts.iter().copied()), Some(oracle.opening(1).0.outcome));
    }
}

/// Checks the verdict with and without details, and returns its value.
fn assert_matches(oracle: &Oracle, puzzle: &Puzzle) -> Value {
    let position = u64::try_from(&puzzle.position).unwrap();
    let verdict = solve(puzzle, every_detail(puzzle.game));
    assert_eq!(opening(&verdict), oracle.opening(position), "{puzzle:?}");
    assert_eq!(verdict.game_over, puzzle.position >= puzzle.target);
    assert!(!verdict.rests_on_probable_prime);
    assert_line_plays_out(puzzle, &verdict);
    assert_eq!(solve(puzzle, NO_DETAILS), Verdict { analysis: None, ..verdict.clone() });

    let mut analysis = *verdict.analysis.unwrap();
    assert!(std::mem::take(&mut analysis.explanation).ends_with('.'), "{puzzle:?}");
    assert_eq!(analysis, oracle.analysis(position), "{puzzle:?}");
    verdict.value
}

fn random_multipliers(rng: &mut Rng) -> Multipliers {
    let largest = rng.choice([6, 12, 40, 300]).unwrap();
    let min = rng.u64(2..=largest);
    match rng.u8(0..6) {
        0 => Multipliers::Default,
        1 => range(min, min + rng.u64(0..4)),
        2 => range(min, min + rng.u64(0..largest)),
        _ => {
            let values: BTreeSet<_> = (0..rng.u8(1..7)).map(|_| rng.u64(2..=largest)).collect();
            set(&Vec::from_iter(values))
        }
    }
}

#[test]
fn every_detail_agrees_with_the_plain_search_in_random_games() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..4000 {
        let game = rng.choice([Game::Reach, Game::Exact]).unwrap();
        let multipliers = random_multipliers(&mut rng);
        // A product of small numbers has many divisors, so exact games are not all ties.
        let target = (0..rng.u8(0..5)).map(|_| rng.u64(2..=9)).product::<u64>() + rng.u64(0..4) / 3;
        let divisors: Vec<_> = (1..=target).filter(|&each| target.is_multiple_of(each)).collect();
        let oracle = Oracle::new(game, &multipliers, target);
        for position in [1, rng.choice(divisors).unwrap(), rng.u64(1..=target + 2)] {
            assert_matches(&oracle, &at(position, new_game(game, multipliers.clone(), target)));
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
        let mut longest = 0;
        for target in [1 << 17, 2u64.pow(7) * 3u64.pow(6)] {
            let oracle = Oracle::new(Game::Exact, &multipliers, target);
            for position in (1..=target).filter(|&each| target.is_multiple_of(each)) {
                let puzzle = at(position, new_game(Game::Exact, multipliers.clone(), target));
                longest = longest.max(assert_matches(&oracle, &puzzle).plies);
            }
        }
        assert!(longest >= 4, "{multipliers:?}");
    }
}

#[test]
fn long_reach_games_with_gaps_agree_with_the_plain_search() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..60 {
        let values: BTreeSet<_> = (0..rng.u8(2..6)).map(|_| rng.u64(2..30)).collect();
        let (multipliers, target) = (set(&Vec::from_iter(values)), rng.u64(50_000..200_000));
        let oracle = Oracle::new(Game::Reach, &multipliers, target);
        assert_matches(&oracle, &new_game(Game::Reach, multipliers, target));
    }
}

#[test]
fn only_the_details_asked_for_are_filled_in() {
    let rules = [Multipliers::Default, range(2, 3), set(&[2, 18])];
    for game in [Game::Reach, Game::Exact] {
        for puzzle in rules.clone().map(|multipliers| new_game(game, multipliers, 36u8)) {
            let Analysis { moves, line, explanation, .. } = analyse(&puzzle, every_detail(game));
            assert_eq!(analyse(&puzzle, MOVES), Analysis { moves, ..Analysis::default() });
            assert_eq!(analyse(&puzzle, LINE), Analysis { line, ..Analysis::default() });
            assert_eq!(
                analyse(&puzzle, EXPLANATION),
                Analysis { explanation, ..Analysis::default() }
            );
        }
    }
}
