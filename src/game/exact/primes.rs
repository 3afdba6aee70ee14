//! The exact game with default multipliers: from a partial factorization to a verdict.

use dashu_int::ops::BitTest;

use super::shape::{Board, Bounds, Pile};
use super::{div_exact, explain};
use crate::factor::{Kind, Number, Part, SCREENED_BELOW};
use crate::game::report::Report;
use crate::game::{Details, Limits, Outcome, Puzzle, Refusal, Value, Verdict};

/// The product of the first 16 primes exceeds 2^64.
const MAX_PARTS_OF_U64: usize = 15;

/// How far a partial factorization settles a puzzle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Progress {
    /// It takes more factoring, which a complete factorization never does.
    Open,
    /// The target is above 2^64, no screened prime is optimal, and no other optimal prime is known.
    /// More factoring will find one; failing that, this verdict stands with no best move.
    AllButBestMove(Verdict),
    /// More factoring would add nothing that was asked for.
    Settled(Verdict),
}

/// From position 1, a target with this many distinct primes is a tie, whatever else it holds.
pub const PRIMES_THAT_TIE: u32 = 3;

/// The outcome from position 1, or `None` if it takes more factoring. No parts means target 1.
#[inline]
pub fn exact_outcome(parts: impl ExactSizeIterator<Item = Part<u64>> + Clone) -> Option<Outcome> {
    if parts.len() >= PRIMES_THAT_TIE as usize {
        return Some(Outcome::Tie);
    }
    let value = Bounds::of(parts.map(|part| (part.kind, part.exponent))).value()?;
    Some(value.outcome)
}

/// The value and the best move at a position below the target, or `None` if they take more
/// factoring. The parts are as for [`by_factors`].
#[inline]
pub fn exact_opening(
    target: u64,
    position: u64,
    mut parts: impl ExactSizeIterator<Item = Part<u64>> + Clone,
) -> Option<(Value, u64)> {
    let mut piles = [Pile { missing: 0, kind: Kind::Untested, screened: false }; MAX_PARTS_OF_U64];
    let piles = &mut piles[..parts.len()];
    let mut unplayed = position;
    for (pile, Part { base, exponent, kind }) in piles.iter_mut().zip(parts.clone()) {
        *pile = Pile { missing: exponent, kind, screened: base < SCREENED_BELOW };
        while unplayed > 1 && pile.missing > 0 && unplayed.is_multiple_of(base) {
            unplayed /= base;
            pile.missing -= 1;
        }
    }
    let position_divides = unplayed == 1;
    debug_assert_eq!(position_divides, target.is_multiple_of(position));

    let opening = Board::new(piles, position_divides).opening()?;
    let best = opening.optimal.filter(|_| opening.is_smallest)?;
    Some((opening.value, parts.nth(best)?.base))
}

/// Solves a puzzle whose method is [`Factors`](crate::game::Method::Factors), as far as the parts
/// allow.
///
/// The parts are the target's, after screening. A position that divides the target must be a
/// product of powers of their bases.
pub fn by_factors(
    puzzle: &Puzzle,
    details: Details,
    parts: &[Part<Number>],
    limits: &Limits,
) -> Result<Progress, Refusal> {
    let divides = div_exact(&puzzle.target, &puzzle.position).is_some();
    let piles: Vec<_> = parts.iter().map(|part| pile(part, &puzzle.position)).collect();
    let answer_from = |piles: &[Pile]| answer(&Board::new(piles, divides), &puzzle.target);
    let Some((value, best)) = answer_from(&piles) else { return Ok(Progress::Open) };

    let lacks_moves = details.moves && parts.iter().any(|part| part.kind != Kind::Prime);
    let lacks_line = details.line && value != Value::TIE && best.is_none();
    if lacks_moves || lacks_line {
        return Ok(Progress::Open);
    }

    // The answer rests on a probable prime if it changes when that is doubted. So does a line,
    // which plays only primes that its count of plies depends on.
    let proven = without_probable_primes(&piles, parts);
    let answer_is_proven = answer_from(&proven) == Some((value, best));
    let lists_probable_prime = details.moves && parts.iter().any(is_probable_prime);

    let mut report = Report::new(details, limits);
    if details.moves {
        let board = Board::new(&piles, divides);
        for (pile, part) in piles.iter().zip(parts) {
            let value = board.move_value(pile).expect("every base is prime");
            report.add_move(part.base.clone(), value)?;
        }
    }
    if details.line {
        line(piles.clone(), value.plies)
            .try_for_each(|index| report.add_to_line(parts[index].base.clone()))?;
    }
    let best_move = best.map(|index| parts[index].base.clone());
    report.explain(|| {
        let piles = if answer_is_proven { &proven } else { &piles };
        explain::by_shape(puzzle, parts, piles, value, best_move.as_ref())
    });

    let verdict = Verdict {
        rests_on_probable_prime: !answer_is_proven || lists_probable_prime,
        ..report.verdict(value, best_move)
    };
    Ok(if best.is_some() { Progress::Settled(verdict) } else { Progress::AllButBestMove(verdict) })
}

/// Its `missing` means nothing unless the position divides the target.
fn pile(part: &Part<Number>, position: &Number) -> Pile {
    let played = position.clone().remove(&part.base).unwrap_or(0) as u32;
    let screened = part.base < Number::from(SCREENED_BELOW);
    Pile { missing: part.exponent.saturating_sub(played), kind: part.kind, screened }
}

/// The value and the index of the best move. Above 2^64 that move need not be the smallest, or
/// even be known, unless it is a screened prime.
fn answer(board: &Board, target: &Number) -> Option<(Value, Option<usize>)> {
    let opening = board.opening()?;
    (opening.is_smallest || exceeds_u64(target)).then_some((opening.value, opening.optimal))
}

/// The indices of the piles that a decided game plays, in order.
fn line(mut piles: Vec<Pile>, plies: u32) -> impl Iterator<Item = usize> {
    (0..plies).map(move |_| {
        let best = Board::new(&piles, true).opening().and_then(|opening| opening.optimal);
        let best = best.expect("a decided game with one known move has no unknown ones");
        piles[best].missing -= 1;
        best
    })
}

/// The piles as they would be if the Baillie-PSW test showed nothing by passing.
fn without_probable_primes(piles: &[Pile], parts: &[Part<Number>]) -> Vec<Pile> {
    let doubt = |(&pile, part)| {
        if is_probable_prime(part) { Pile { kind: Kind::Untested, ..pile } } else { pile }
    };
    piles.iter().zip(parts).map(doubt).collect()
}

pub(super) fn is_probable_prime(part: &Part<Number>) -> bool {
    part.kind == Kind::Prime && exceeds_u64(&part.base)
}

fn exceeds_u64(number: &Number) -> bool {
    number.bit_len() > u64::BITS as usize
}
