//! Holds the solvers to a plain search, to known answers, and to each other.

mod big;
mod known;
mod lazy;
mod limits;
mod oracle;
mod small;
mod surveys;

use std::collections::BTreeSet;

use fastrand::Rng;

use super::*;
use crate::factor::{Kind, Number, Part};

const ROOMY: Limits = Limits { max_states: Limits::DEFAULT_MAX_STATES, max_bytes: 4 << 20 };
const NO_DETAILS: Details =
    Details { moves: false, line: false, bands: false, explanation: false, grundy: false };
const MOVES: Details = Details { moves: true, ..NO_DETAILS };
const LINE: Details = Details { line: true, ..NO_DETAILS };
const BANDS: Details = Details { bands: true, ..NO_DETAILS };
const EXPLANATION: Details = Details { explanation: true, ..NO_DETAILS };
const GRUNDY: Details = Details { grundy: true, ..NO_DETAILS };

const NORMAL: PrimeRules = PrimeRules { misere: false };

const TIE: Value = Value { outcome: Outcome::Tie, plies: 0 };

fn win(plies: u32) -> Value {
    Value { outcome: Outcome::FirstPlayerWins, plies }
}

fn loss(plies: u32) -> Value {
    Value { outcome: Outcome::SecondPlayerWins, plies }
}

fn every_detail(rules: &Rules) -> Details {
    let bands = rules.game == Game::Reach;
    Details { moves: true, line: true, bands, explanation: true, grundy: bands && !rules.misere }
}

fn range(min: u64, max: u64) -> Multipliers {
    Multipliers::Range { min, max }
}

fn set(values: &[u64]) -> Multipliers {
    Multipliers::Set(values.into())
}

fn power(base: u64, exponent: usize) -> Number {
    Number::from(base).pow(exponent)
}

fn mersenne(exponent: usize) -> Number {
    power(2, exponent) - 1u8
}

fn run(min: u64, max: u64, value: Value) -> Run {
    Run { min: min.into(), max: max.into(), value }
}

fn part(base: impl Into<Number>, exponent: u32, kind: Kind) -> Part<Number> {
    Part { base: base.into(), exponent, kind }
}

fn product(parts: &[Part<Number>]) -> Number {
    parts.iter().map(|part| part.base.pow(part.exponent as usize)).product()
}

fn rules(game: Game, multipliers: Multipliers, misere: bool) -> Rules {
    Rules { game, multipliers, misere }
}

/// A game at position 1.
fn start(rules: &Rules, target: impl Into<Number>) -> Puzzle {
    Puzzle { rules: rules.clone(), target: target.into(), position: Number::ONE }
}

/// Normal play, at position 1.
fn new_game(game: Game, multipliers: Multipliers, target: impl Into<Number>) -> Puzzle {
    start(&rules(game, multipliers, false), target)
}

fn misere(puzzle: Puzzle) -> Puzzle {
    Puzzle { rules: Rules { misere: true, ..puzzle.rules }, ..puzzle }
}

/// Ranges, and sets both dense and sparse.
fn random_rules(rng: &mut Rng) -> Rules {
    let largest = rng.choice([6, 12, 40, 300]).unwrap();
    let min = rng.u64(2..=largest);
    let multipliers = match rng.u8(0..7) {
        0 => Multipliers::Default,
        1 => range(min, min + rng.u64(0..4)),
        2 => range(min, min + rng.u64(0..largest)),
        3 => {
            let mut values = vec![rng.u64(2..5)];
            for last in 0..rng.usize(1..5) {
                let widest = values[last] * values[0];
                values.push(widest.min(rng.u64(values[last] + 1..widest + 3)));
            }
            set(&values)
        }
        _ => {
            let values: BTreeSet<_> = (0..rng.u8(1..7)).map(|_| rng.u64(2..=largest)).collect();
            set(&Vec::from_iter(values))
        }
    };
    rules(rng.choice([Game::Reach, Game::Exact]).unwrap(), multipliers, rng.bool())
}

fn table(rules: &Rules) -> ReachTable {
    let BatchMethod::Table(table) = rules.batch_method() else { panic!("no table: {rules:?}") };
    table
}

fn prime_rules(rules: &Rules) -> PrimeRules {
    let BatchMethod::Factors(primes) = rules.batch_method() else { panic!("{rules:?}") };
    primes
}

fn by_factors(
    puzzle: &Puzzle,
    details: Details,
    parts: &[Part<Number>],
    limits: &Limits,
) -> Result<Progress, Refusal> {
    let Method::Factors(solver) = puzzle.method() else { panic!("needs no factors: {puzzle:?}") };
    solver.solve(details, parts, limits)
}

fn at(position: impl Into<Number>, puzzle: Puzzle) -> Puzzle {
    Puzzle { position: position.into(), ..puzzle }
}

fn trial_division(mut rest: u64) -> Vec<Part<u64>> {
    let mut parts = Vec::new();
    let mut base = 2;
    while rest > 1 {
        let mut exponent = 0;
        while rest.is_multiple_of(base) {
            rest /= base;
            exponent += 1;
        }
        parts.extend((exponent > 0).then_some(Part { base, exponent, kind: Kind::Prime }));
        base += 1;
    }
    parts
}

fn widen(parts: &[Part<u64>]) -> Vec<Part<Number>> {
    parts.iter().map(|each| part(each.base, each.exponent, each.kind)).collect()
}

fn settled(progress: Result<Progress, Refusal>) -> Verdict {
    match progress {
        Ok(Progress::Settled(verdict)) => verdict,
        other => panic!("not settled: {other:?}"),
    }
}

/// Calls whichever solver the puzzle needs. A target that needs factors must have small ones.
fn try_solve(puzzle: &Puzzle, details: Details, limits: &Limits) -> Result<Verdict, Refusal> {
    match puzzle.method() {
        Method::Formula(formula) => formula.solve(details, limits),
        Method::Search(search) => search.solve(details, limits, &|| false),
        Method::Factors(solver) => {
            let parts = widen(&trial_division(u64::try_from(&puzzle.target).unwrap()));
            solver.solve(details, &parts, limits).map(|progress| settled(Ok(progress)))
        }
    }
}

fn solve(puzzle: &Puzzle, details: Details) -> Verdict {
    try_solve(puzzle, details, &ROOMY).unwrap()
}

fn analyse(puzzle: &Puzzle, details: Details) -> Analysis {
    *solve(puzzle, details).analysis.unwrap()
}

/// The value and the best move, or 0 for none.
fn opening(verdict: &Verdict) -> (Value, u64) {
    (verdict.value, verdict.best_move.as_ref().map_or(0, |best| best.try_into().unwrap()))
}

/// Plays the line out: it must end the game at its last ply, and no sooner.
fn assert_line_plays_out(puzzle: &Puzzle, verdict: &Verdict) {
    let line = &verdict.analysis.as_ref().unwrap().line;
    assert_eq!(line.len(), verdict.value.plies as usize, "{puzzle:?}");
    if line.is_empty() {
        return;
    }
    assert_eq!(line.first(), verdict.best_move.as_ref(), "{puzzle:?}");
    let mut position = puzzle.position.clone();
    for multiplier in line {
        assert!(position < puzzle.target, "{puzzle:?}");
        position *= multiplier;
    }
    match puzzle.rules.game {
        Game::Reach => assert!(position >= puzzle.target, "{puzzle:?}"),
        Game::Exact => assert_eq!(position, puzzle.target, "{puzzle:?}"),
    }
}
