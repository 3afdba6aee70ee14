//! Known answers, and the cases on which simpler solvers go wrong.

use super::*;

fn reach(target: u64) -> Puzzle {
    new_game(Game::Reach, Multipliers::Default, target)
}

fn exact(target: u64) -> Puzzle {
    new_game(Game::Exact, Multipliers::Default, target)
}

#[test]
fn reach_from_position_one() {
    let table = table(&reach(1).rules);
    let answers = [
        (1, loss(0)),
        (9, win(1)),
        (10, loss(2)),
        (12, loss(2)),
        (17, loss(2)),
        (162, win(3)),
        (163, loss(4)), // Rounding down gets this one wrong.
        (34012226, win(13)),
        (9 * 18u64.pow(12), win(25)),
        (10411482432835585, loss(26)), // One more, which a double cannot tell apart.
        (u64::MAX, win(31)),           // Rounding up by adding first overflows.
    ];
    for (target, value) in answers {
        assert_eq!(solve(&reach(target), NO_DETAILS).value, value, "{target}");
        assert_eq!(solve(&reach(target), LINE).value, value, "{target}");
        assert_eq!(table.outcome(target), value.outcome, "{target}");
    }
}

#[test]
fn reach_to_a_thousand_is_won_by_four_five_or_six() {
    let expected = [run(2, 3, loss(6)), run(4, 6, win(5)), run(7, 9, loss(4))];
    assert_eq!(analyse(&reach(1000), MOVES).moves, expected);
}

#[test]
fn a_set_with_gaps_is_not_its_range() {
    let outcome = |puzzle| solve(&puzzle, NO_DETAILS).value.outcome;
    let differs = |&n: &u64| outcome(new_game(Game::Reach, set(&[2, 9]), n)) != outcome(reach(n));
    assert_eq!((1..100).find(differs), Some(37));

    let (dense, sparse) = (reach(5), new_game(Game::Reach, set(&[2, 9]), 5u8));
    assert!(matches!(sparse.rules.batch_method(), BatchMethod::Search));
    assert_eq!([&dense, &sparse].map(|each| solve(each, GRUNDY).grundy), [Some(3), Some(1)]);
    assert_eq!([dense, sparse].map(|each| solve(&misere(each), LINE).value), [win(2), loss(3)]);
}

#[test]
fn misere_reach_and_grundy_values_from_position_one() {
    let answers = [
        (1, win(0), 0, 0),
        (2, loss(1), 2, 1),
        (3, win(2), 2, 2), // The first player wins this in normal play too.
        (18, win(2), 9, 0),
        (19, loss(3), 2, 1),
        (37, win(4), 2, 2),
        (162, win(4), 5, 4),
        (163, win(4), 5, 0),
        (1000, win(6), 2, 2),
        (34012226, loss(13), 2, 1),
    ];
    for (target, value, best_move, grundy) in answers {
        assert_eq!(opening(&solve(&misere(reach(target)), NO_DETAILS)), (value, best_move));
        assert_eq!(solve(&reach(target), GRUNDY).grundy, Some(grundy), "{target}");
    }
}

#[test]
fn only_normal_play_of_reach_has_a_grundy_value() {
    assert_eq!(solve(&misere(reach(10)), GRUNDY).grundy, None);
    assert_eq!(solve(&exact(10), GRUNDY).grundy, None);
}

#[test]
fn exact_from_position_one() {
    let answers = [
        (1, loss(0), 0),
        (4, loss(2), 2),
        (10, loss(2), 2),
        (12, win(3), 2),
        (24, TIE, 3),
        (30, TIE, 2),
        (1098038713, win(3), 1031),
        (1100168759, win(3), 1033),
        (1132077913103, TIE, 1033),
        (1134273990529, loss(4), 1031),
    ];
    for (target, value, best_move) in answers {
        assert_eq!(opening(&solve(&exact(target), NO_DETAILS)), (value, best_move), "{target}");
    }
}

#[test]
fn a_tie_can_be_thrown_away() {
    let expected = [run(1031, 1031, loss(4)), run(1033, 1033, TIE)];
    assert_eq!(analyse(&exact(1132077913103), MOVES).moves, expected);
}

#[test]
fn the_most_primes_that_fit_64_bits() {
    let primorial = 614889782588491410;
    let parts = trial_division(primorial);
    assert_eq!(NORMAL.opening(primorial, primorial / 6, parts.into_iter()), Some((TIE, 5)));
}

#[test]
fn each_puzzle_has_its_method() {
    let methods = [
        (reach(10), "formula"),
        (misere(reach(10)), "formula"),
        (new_game(Game::Reach, range(2, u64::MAX), 10u8), "formula"),
        (new_game(Game::Reach, set(&[2, 3, 5, 7]), 10u8), "formula"),
        (new_game(Game::Reach, set(&[3, 9]), 10u8), "formula"),
        (new_game(Game::Reach, set(&[1 << 32, u64::MAX]), 10u8), "formula"),
        (new_game(Game::Reach, set(&[3, 10]), 10u8), "search"),
        (new_game(Game::Reach, set(&[3, 10]), 1u8), "search"),
        (exact(10), "factors"),
        (misere(exact(10)), "factors"),
        (at(10u8, exact(10)), "formula"),
        (new_game(Game::Exact, set(&[2, 3, 5, 7]), 10u8), "search"),
        (new_game(Game::Exact, range(2, 9), 10u8), "search"),
        (new_game(Game::Exact, range(2, 9), 1u8), "formula"),
        (misere(new_game(Game::Exact, range(2, 9), 10u8)), "formula"),
    ];
    for (puzzle, expected) in methods {
        let method = match puzzle.method() {
            Method::Formula(_) => "formula",
            Method::Factors(_) => "factors",
            Method::Search(_) => "search",
        };
        assert_eq!(method, expected, "{puzzle:?}");
    }
}

#[test]
fn explanations_give_the_reason_with_the_numbers() {
    let reasons = [
        (reach(7), "1 * 7 is 7, which reaches the target 7"),
        (reach(1000), "band 4 to 6 loses in 4 plies"),
        (reach(163), "The position 1 is inside that band"),
        (at(12u8, reach(10)), "12 has already reached the target 10"),
        (at(12u8, exact(10)), "12 has passed the target 10"),
        (at(3u8, exact(10)), "3 does not divide the target 10"),
        (at(6u8, exact(30)), "6 * 5 is exactly the target 30"),
        (exact(27), "prime 3, so every move is forced. 3 moves remain, an odd number"),
        (exact(36), "2^2 * 3^2. Both primes are needed equally often"),
        (exact(18), "evens the exponents by playing 3"),
        (exact(24), "keep playing 3 until"),
        (exact(30), "three distinct primes: 2, 3 and 5"),
        (new_game(Game::Exact, range(2, 9), 12u8), "multiplier 12, which is not from 2 to 9"),
        (new_game(Game::Exact, set(&[2, 5]), 4u8), "makes 5, which does not divide"),
        (new_game(Game::Reach, set(&[2, 9]), 36u8), "takes the position from 1 to 2"),
        (misere(reach(1)), "the player to move has won"),
        (misere(reach(2)), "whoever reaches the target loses. The first player has no move"),
        (misere(reach(18)), "band 9 to 17 loses at once"),
        (misere(reach(1000)), "by 2 and 9 in turn"),
        (misere(exact(27)), "the first player makes the last one and loses"),
        (at(3u8, misere(exact(6))), "Nobody ever has to play it, so the game is a tie. Playing 3"),
        (misere(new_game(Game::Exact, set(&[4]), 8u8)), "passes the target without landing"),
    ];
    for (puzzle, reason) in reasons {
        let explanation = analyse(&puzzle, EXPLANATION).explanation;
        assert!(explanation.contains(reason), "{explanation}");
    }
}
