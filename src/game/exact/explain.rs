//! Explains the exact game with default multipliers, from no more than its verdict needed.

use super::shape::Pile;
use super::{div_exact, is_probable_prime};
use crate::factor::{Kind, Number, Part};
use crate::game::explain::{NOBODY_HAS_TO_LAND, Short, forced_moves, last_move, not_a_divisor};
use crate::game::{Outcome, Puzzle, Value};

/// A base of the target and its pile.
type Base<'a> = (Short<'a>, &'a Pile);

/// The piles, one for each part, say which bases the verdict takes as prime.
pub fn by_shape(
    puzzle: &Puzzle,
    parts: &[Part<Number>],
    piles: &[Pile],
    value: Value,
    best_move: Option<&Number>,
) -> String {
    let bases: Vec<Base> = parts.iter().map(|part| Short(&part.base)).zip(piles).collect();
    let mut text = match best_move {
        _ if div_exact(&puzzle.target, &puzzle.position).is_none() => not_a_divisor(puzzle),
        Some(prime) if value.plies == 1 => last_move(puzzle, prime),
        _ if puzzle.rules.misere => misere_reason(&bases, value),
        _ => reason(&bases, value),
    };
    if let (Outcome::Tie, Some(prime)) = (value.outcome, best_move) {
        text += &format!(" Playing {} keeps the tie.", Short(prime));
    }
    let assumed = |(part, pile): (_, &Pile)| is_probable_prime(part) && pile.kind == Kind::Prime;
    if parts.iter().zip(piles).any(assumed) {
        text += " A factor above 2^64 counts as prime here because it passed the Baillie-PSW test.";
    }
    text
}

/// The position divides the target, and is at least two moves from it.
fn reason(bases: &[Base], value: Value) -> String {
    let is_composite = |(_, pile): &&Base| matches!(pile.kind, Kind::Composite | Kind::Semiprime);
    match (bases, bases.iter().find(is_composite)) {
        ([(prime, _)], None) => one_prime(*prime, value),
        ([(semiprime, pile)], Some(_)) => format!(
            "What remains is {semiprime}^{}, and {semiprime} is the product of two distinct \
             primes. {}",
            pile.missing,
            mirroring(value)
        ),
        ([first, second], None) => two_bases(*first, *second, value),
        ([(first, _), (second, _)], Some((composite, _))) => many_primes(&format!(
            "{first} and {second} are coprime factors of it, and {composite} is neither a prime \
             nor a power of one"
        )),
        ([(first, _), (second, _), (third, _), ..], _) => {
            many_primes(&format!("{first}, {second} and {third} are coprime factors of it"))
        }
        ([], _) => unreachable!("the target of an unfinished game is above 1"),
    }
}

/// Misère play. The position divides the target, and the first move does not end the game.
fn misere_reason(bases: &[Base], value: Value) -> String {
    let evidence = match bases {
        [(prime, _)] if value != Value::TIE => return one_prime(*prime, value),
        [(composite, _)] => format!("{composite} is neither a prime nor a power of one"),
        [(first, _), (second, _), ..] => format!("{first} and {second} are coprime factors of it"),
        [] => unreachable!("the target of an unfinished game is above 1"),
    };
    format!("The target has at least two distinct primes: {evidence}. {NOBODY_HAS_TO_LAND}")
}

fn one_prime(prime: Short, value: Value) -> String {
    let ending = forced_moves(value);
    format!("The target is a power of the prime {prime}, so every move is forced. {ending}")
}

fn two_bases((p, p_pile): Base, (q, q_pile): Base, value: Value) -> String {
    let remains = format!("What remains is {p}^{} * {q}^{}.", p_pile.missing, q_pile.missing);
    let (scarce, plentiful) = if p_pile.missing < q_pile.missing { (p, q) } else { (q, p) };
    match value.outcome {
        Outcome::SecondPlayerWins => format!("{remains} {}", mirroring(value)),
        Outcome::FirstPlayerWins => format!(
            "{remains} The first player evens the exponents by playing {plentiful}, then answers \
             each prime with the other, and so makes the last of the {} moves.",
            value.plies
        ),
        Outcome::Tie => {
            let both_prime = p_pile.kind == Kind::Prime && q_pile.kind == Kind::Prime;
            let otherwise = " If a base is not prime, the target has three primes, which ties too.";
            format!(
                "{remains} The exponents differ by 2 or more, so either player can keep playing \
                 {scarce} until the position no longer divides the target, and the game is a \
                 tie.{}",
                if both_prime { "" } else { otherwise }
            )
        }
    }
}

fn mirroring(value: Value) -> String {
    format!(
        "Both primes are needed equally often, so the second player answers each with the other, \
         and makes the last of the {} moves.",
        value.plies
    )
}

fn many_primes(evidence: &str) -> String {
    format!(
        "The target has at least three distinct primes: {evidence}. No single move lands on it, \
         and a player who is two moves from it can play a prime that is no longer needed, so the \
         game is a tie."
    )
}
