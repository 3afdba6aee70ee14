//! Targets and multipliers beyond the plain search.

use super::*;

/// A number of a random length, at least 2.
fn any_size(rng: &mut Rng) -> u64 {
    (rng.u64(..) >> rng.u32(0..64)).max(2)
}

#[test]
fn reach_agrees_with_itself_across_word_sizes() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..5000 {
        let ends = [any_size(&mut rng), rng.choice([2, 3, 9, 1 << 32, u64::MAX]).unwrap()];
        let multipliers = range(ends[0].min(ends[1]), ends[0].max(ends[1]));
        let rules = rules(Game::Reach, multipliers, rng.bool());
        let table = table(&rules);
        for target in [any_size(&mut rng), u64::MAX - rng.u64(0..2)] {
            let puzzle = start(&rules, target);
            let (value, best_move) = opening(&solve(&puzzle, NO_DETAILS));
            assert_eq!(
                (table.outcome(target), table.best_move(target)),
                (value.outcome, best_move)
            );

            let puzzle = at(any_size(&mut rng), puzzle);
            let scaled = Puzzle {
                target: &puzzle.target << 100,
                position: &puzzle.position << 100,
                ..puzzle.clone()
            };
            assert_eq!(solve(&scaled, NO_DETAILS), solve(&puzzle, NO_DETAILS), "{puzzle:?}");
            assert_line_plays_out(&puzzle, &solve(&puzzle, LINE));
        }
    }
}

#[test]
fn reach_is_exact_at_a_boundary_of_1200_digits() {
    let boundary = power(18, 980) * 9u8;
    for (target, expected) in [(&boundary + 1u8, (loss(1962), 2)), (boundary, (win(1961), 9))] {
        let puzzle = new_game(Game::Reach, Multipliers::Default, target);
        let verdict = solve(&puzzle, every_detail(&puzzle.rules));
        assert_eq!(opening(&verdict), expected);
        assert_line_plays_out(&puzzle, &verdict);

        let Analysis { bands, explanation, .. } = *verdict.analysis.unwrap();
        assert_eq!(bands.len(), expected.0.plies as usize);
        assert!(explanation.contains("(1232 digits)") && explanation.len() < 500, "{explanation}");
    }
}

#[test]
fn the_widest_range_has_three_runs_in_reach() {
    let puzzle = new_game(Game::Reach, range(2, u64::MAX), Number::from(u64::MAX) * 10u8);
    let expected = [run(2, 4, loss(4)), run(5, 9, win(3)), run(10, u64::MAX, loss(2))];
    assert_eq!(analyse(&puzzle, MOVES).moves, expected);
}

/// Each position's value must follow from those of the positions one move on.
#[test]
fn big_searches_are_consistent_from_move_to_move() {
    let many: Vec<u64> = (1..=1024).map(|each| 3 * each).chain([10_000]).collect();
    let puzzles = [
        new_game(Game::Reach, set(&[2, 9]), mersenne(1000)),
        new_game(Game::Reach, set(&[3, 1000, u64::MAX]), mersenne(400)),
        misere(new_game(Game::Reach, set(&[2, 9]), mersenne(1000))),
        misere(new_game(Game::Reach, Multipliers::Default, mersenne(4096))),
        new_game(Game::Reach, set(&[2, 3, 5, 7]), mersenne(4096)),
        new_game(Game::Reach, set(&many), mersenne(200)),
        new_game(Game::Exact, set(&[2, 3, 5, 6, 10, 15]), power(30, 800) * 5u8),
    ];
    for puzzle in puzzles {
        let verdict = solve(&puzzle, LINE);
        assert!(verdict.value.plies > 5, "{puzzle:?}");
        assert_line_plays_out(&puzzle, &verdict);
        let next = solve(&at(verdict.best_move.unwrap(), puzzle), NO_DETAILS);
        assert_eq!(next.value.plies + 1, verdict.value.plies);
    }
}

#[test]
fn a_game_may_be_4095_plies_deep() {
    for multipliers in [set(&[2]), range(2, 2)] {
        for game in [Game::Reach, Game::Exact] {
            let puzzle = new_game(game, multipliers.clone(), power(2, 4095));
            let verdict = solve(&puzzle, LINE);
            assert_eq!(opening(&verdict), (win(4095), 2));
            assert_line_plays_out(&puzzle, &verdict);
            assert_eq!(opening(&solve(&misere(puzzle), LINE)), (loss(4095), 2));
        }
    }
}

#[test]
fn two_big_prime_powers_are_played_in_turn() {
    let parts = [part(3u8, 30, Kind::Prime), part(mersenne(127), 31, Kind::Prime)];
    let puzzle = new_game(Game::Exact, Multipliers::Default, product(&parts));
    let verdict = settled(by_factors(&puzzle, LINE, &parts, &ROOMY));
    assert_eq!((verdict.value, &verdict.best_move), (win(61), &Some(mersenne(127))));
    assert_line_plays_out(&puzzle, &verdict);
}

#[test]
fn exact_with_the_widest_range_needs_no_scan() {
    let widest = |target: Number| new_game(Game::Exact, range(2, u64::MAX), target);
    assert_eq!(opening(&solve(&widest(u64::MAX.into()), LINE)), (win(1), u64::MAX));
    assert_eq!(opening(&solve(&widest(power(2, 64)), LINE)), (TIE, 3));
    assert_eq!(analyse(&widest(mersenne(4096)), MOVES).moves, [run(2, u64::MAX, TIE)]);

    let expected = [run(2, u64::MAX - 1, TIE), run(u64::MAX, u64::MAX, loss(2))];
    assert_eq!(analyse(&widest(power(u64::MAX, 2)), MOVES).moves, expected);
    assert_eq!(analyse(&widest(mersenne(128)), MOVES).moves, [run(2, u64::MAX, TIE)]);
}
