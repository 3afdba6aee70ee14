//! The wording that several solvers share in their explanations.

use std::fmt;

use super::{Game, Outcome, Puzzle, Rules, Value};
use crate::factor::Number;

/// A number for a person to read: a long one shows only its ends and its length.
#[derive(Clone, Copy)]
pub(super) struct Short<'a>(pub &'a Number);

impl fmt::Display for Short<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LONGEST_IN_FULL: usize = 40;
        const END: usize = 8;
        let digits = self.0.to_string();
        let length = digits.len();
        if length <= LONGEST_IN_FULL {
            return f.write_str(&digits);
        }
        write!(f, "{}...{} ({length} digits)", &digits[..END], &digits[length - END..])
    }
}

/// Why misère play of the exact game ties, given two multipliers or more.
pub(super) const NOBODY_HAS_TO_LAND: &str = "There is always a choice of multipliers, and at most \
    one of them lands on the target. Nobody ever has to play it, so the game is a tie.";

/// What opens every explanation under these rules.
pub(super) fn reminder(rules: &Rules) -> &'static str {
    match (rules.misere, rules.game) {
        (false, _) => "",
        (true, Game::Reach) => "In misère play, whoever reaches the target loses. ",
        (true, Game::Exact) => "In misère play, whoever lands on the target loses. ",
    }
}

pub(super) fn game_over(puzzle: &Puzzle, value: Value) -> String {
    let (position, target) = (Short(&puzzle.position), Short(&puzzle.target));
    if value == Value::TIE {
        format!("The position {position} has passed the target {target}, so the game is a tie.")
    } else {
        format!(
            "The position {position} has already reached the target {target}, so the player to \
             move has {}.",
            if value.is_win() { "won" } else { "lost" }
        )
    }
}

/// A game of one ply, which is won, or in misère play lost.
pub(super) fn last_move(puzzle: &Puzzle, best_move: &Number) -> String {
    let product = &puzzle.position * best_move;
    let (position, target) = (Short(&puzzle.position), Short(&puzzle.target));
    let (best_move, product) = (Short(best_move), Short(&product));
    let how = match puzzle.rules.game {
        Game::Reach => format!("is {product}, which reaches"),
        Game::Exact => "is exactly".to_owned(),
    };
    let fares = if puzzle.rules.misere { "has no move that stays short" } else { "wins at once" };
    format!("The first player {fares}: {position} * {best_move} {how} the target {target}.")
}

/// A decided game of several plies, in which nobody has a choice.
pub(super) fn forced_moves(value: Value) -> String {
    let first_moves_last = value.plies % 2 == 1;
    let (parity, player) = if first_moves_last { ("odd", "first") } else { ("even", "second") };
    format!(
        "{} moves remain, an {parity} number, so the {player} player makes the last one and {}.",
        value.plies,
        if first_moves_last == value.is_win() { "wins" } else { "loses" }
    )
}

pub(super) fn not_a_divisor(puzzle: &Puzzle) -> String {
    let (position, target) = (Short(&puzzle.position), Short(&puzzle.target));
    format!(
        "The position {position} does not divide the target {target}, so no multiple of it does. \
         Nobody can land on the target, and every move ties."
    )
}

/// What a search found in an unfinished game.
pub(super) fn searched(puzzle: &Puzzle, value: Value, best_move: u64) -> String {
    let Value { outcome, plies } = value;
    let product = &puzzle.position * best_move;
    let (position, target, next) =
        (Short(&puzzle.position), Short(&puzzle.target), Short(&product));
    match outcome {
        _ if plies == 1 => last_move(puzzle, &best_move.into()),
        Outcome::FirstPlayerWins => format!(
            "Playing {best_move} takes the position from {position} to {next}. A search back from \
             the target {target} shows that every reply from there loses, so the first player \
             wins in {plies} plies."
        ),
        Outcome::SecondPlayerWins => format!(
            "A search back from the target {target} shows that every move from {position} leaves \
             the second player a forced win. Playing {best_move}, which makes {next}, holds out \
             as long as any move: {plies} plies."
        ),
        Outcome::Tie => {
            let why = if (&puzzle.target % &product).is_zero() {
                "from where the second player cannot force one either"
            } else {
                "which does not divide the target"
            };
            format!(
                "A search back from the target {target} finds no move from {position} that forces \
                 a win. Playing {best_move} makes {next}, {why}, so the game is a tie."
            )
        }
    }
}
