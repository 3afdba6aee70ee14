//! The exact game with default multipliers: from a partial factorization to a verdict.

use super::shape::{Board, Pile};
use super::{PrimeRules, div_exact, exceeds_u64, explain, is_probable_prime};
use crate::factor::{Kind, Number, Part, SCREENED_BELOW};
use crate::game::report::Report;
use crate::game::{Details, Limits, Puzzle, Refusal, Value, Verdict};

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

/// An unfinished exact game with default multipliers.
#[derive(Clone, Copy, Debug)]
pub struct ByFactors<'a> {
    pub(in crate::game) puzzle: &'a Puzzle,
}

impl ByFactors<'_> {
    #[inline]
    pub fn rules(self) -> PrimeRules {
        PrimeRules { misere: self.puzzle.rules.misere }
    }

    /// Solves the puzzle as far as the parts allow.
    ///
    /// The parts are the target's, after screening. A position that divides the target must be a
    /// product of powers of their bases.
    pub fn solve(
        self,
        details: Details,
        parts: &[Part<Number>],
        limits: &Limits,
    ) -> Result<Progress, Refusal> {
        let (puzzle, misere) = (self.puzzle, self.puzzle.rules.misere);
        let divides = div_exact(&puzzle.target, &puzzle.position).is_some();
        let piles: Vec<_> = parts.iter().map(|part| pile(part, &puzzle.position)).collect();
        let answer_from =
            |piles: &[Pile]| answer(&Board::new(piles, divides, misere), &puzzle.target);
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

        let mut report = Report::new(&puzzle.rules, details, limits);
        if details.moves {
            let board = Board::new(&piles, divides, misere);
            for (pile, part) in piles.iter().zip(parts) {
                let value = board.move_value(pile).expect("every base is prime");
                report.add_move(part.base.clone(), value)?;
            }
        }
        if details.line {
            line(piles.clone(), value.plies, misere)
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
        Ok(if best.is_some() {
            Progress::Settled(verdict)
        } else {
            Progress::AllButBestMove(verdict)
        })
    }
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
fn line(mut piles: Vec<Pile>, plies: u32, misere: bool) -> impl Iterator<Item = usize> {
    (0..plies).map(move |_| {
        let best = Board::new(&piles, true, misere).opening().and_then(|opening| opening.optimal);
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
