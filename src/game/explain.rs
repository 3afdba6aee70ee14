//! The wording that several solvers share in their explanations.

use std::fmt;

use super::{Game, Outcome, Puzzle, Value};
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

pub(super) fn game_over(puzzle: &Puzzle, value: Value) -> String {
    let (position, target) = (Short(&puzzle.position), Short(&puzzle.target));
    if value == Value::TIE {
        format!("The position {position} has passed the target {target}, so the game is a tie.")
    } else {
        format!(
            "The position {position} has already reached the target {target}, so the player to \
             move has lost."
        )
    }
}

pub(super) fn immediate_win(puzzle: &Puzzle, multiplier: &Number) -> String {
    let product = &puzzle.position * multiplier;
    let (position, target) = (Short(&puzzle.position), Short(&puzzle.target));
    let (multiplier, product) = (Short(multiplier), Short(&product));
    let how = match puzzle.game {
        Game::Reach => format!("is {product}, which reaches"),
        Game::Exact => "is exactly".to_owned(),
    };
    format!("The first player wins at once: {position} * {multiplier} {how} the target {target}.")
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
        Outcome::FirstPlayerWins if plies == 1 => immediate_win(puzzle, &best_move.into()),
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
