//! Giving up.

use std::cell::Cell;

use super::*;

fn long_searches() -> [Puzzle; 2] {
    [
        new_game(Game::Reach, set(&[2, 9]), power(2, 600)),
        new_game(Game::Exact, set(&[2, 3]), power(6, 300)),
    ]
}

#[test]
fn a_search_keeps_to_its_cap_on_states() {
    for puzzle in long_searches() {
        let limits = Limits { max_states: 100, ..ROOMY };
        assert_eq!(try_solve(&puzzle, NO_DETAILS, &limits), Err(Refusal::TooManyStates));
    }
}

#[test]
fn a_big_state_counts_for_more() {
    let limits = Limits { max_states: 61, ..ROOMY };
    let sixty_plies = |base| new_game(Game::Exact, set(&[base]), power(base, 60));
    assert_eq!(try_solve(&sixty_plies(2), NO_DETAILS, &limits).unwrap().value, loss(60));
    assert_eq!(try_solve(&sixty_plies(u64::MAX), NO_DETAILS, &limits), Err(Refusal::TooManyStates));
}

#[test]
fn a_search_stops_at_the_first_poll_that_says_so() {
    let endless_scan = new_game(Game::Exact, range(2, u64::MAX), mersenne(107));
    for puzzle in long_searches().into_iter().chain([endless_scan]) {
        let polls = Cell::new(0);
        let stop = || polls.replace(polls.get() + 1) == 2;
        let Method::Search(search) = puzzle.method() else { panic!("{puzzle:?}") };
        assert_eq!(search.solve(MOVES, &ROOMY, &stop), Err(Refusal::Stopped));
        assert_eq!(polls.get(), 3);
    }
}

#[test]
fn details_are_refused_only_if_their_digits_do_not_fit() {
    let puzzles = [
        new_game(Game::Reach, Multipliers::Default, power(10, 100)),
        new_game(Game::Reach, set(&[2, 9]), power(10, 30)),
        new_game(Game::Exact, Multipliers::Default, 1134273990529u64),
        new_game(Game::Exact, range(2, 1_000_000), 720720u32),
        new_game(Game::Exact, set(&[2, 3]), power(6, 50)),
    ];
    for puzzle in puzzles {
        let details = every_detail(&puzzle.rules);
        let Analysis { moves, line, bands, .. } = analyse(&puzzle, details);
        let ends = moves.iter().chain(&bands).flat_map(|run| [&run.min, &run.max]);
        let digits = ends.chain(&line).map(|number| number.to_string().len()).sum();

        let within = |max_bytes| try_solve(&puzzle, details, &Limits { max_bytes, ..ROOMY });
        assert!(within(digits).is_ok(), "{puzzle:?}");
        assert_eq!(within(digits / 3), Err(Refusal::TooLarge), "{puzzle:?}");
    }
}

#[test]
fn the_bands_of_the_longest_game_exceed_four_mebibytes() {
    let puzzle = new_game(Game::Reach, range(2, 2), mersenne(4096));
    assert_eq!(try_solve(&puzzle, BANDS, &ROOMY), Err(Refusal::TooLarge));
}
