//! Decides, once, what a query needs.

use super::query::Query;
use crate::factor::Number;
use crate::game::{Formula, Method, PrimeRules, Verdict};

pub enum Route<'a> {
    /// Microseconds, and no factors, unless the query asks for those of this target.
    Formula(Formula<'a>, Option<u64>),
    /// The factors of a 64-bit target.
    Word(Word),
    /// The factors of a larger one.
    Big,
    /// A search, or a formula on big numbers. Any factorization is asked for afterwards.
    Search,
}

/// What a query wants to know of its 64-bit target.
pub struct Word {
    pub target: u64,
    pub need: WordNeed,
}

pub enum WordNeed {
    /// Enough for the value and the best move at this position.
    Opening(PrimeRules, u64),
    /// Every prime, for the details.
    Details,
    /// Every prime, to go beside a verdict that does not depend on them.
    Beside(Box<Verdict>),
}

impl Word {
    pub fn beside(target: u64, verdict: Verdict) -> Self {
        Self { target, need: WordNeed::Beside(Box::new(verdict)) }
    }
}

impl<'a> Route<'a> {
    #[inline]
    pub fn of(query: &'a Query) -> Self {
        let puzzle = &query.puzzle;
        match (puzzle.method(), word(&puzzle.target).zip(word(&puzzle.position))) {
            (Method::Formula(formula), Some((target, _))) => {
                Self::Formula(formula, query.wants_factorization.then_some(target))
            }
            (Method::Factors(solver), Some((target, position))) => {
                let need = match query.wants_factorization || query.details.any() {
                    true => WordNeed::Details,
                    false => WordNeed::Opening(solver.rules(), position),
                };
                Self::Word(Word { target, need })
            }
            (Method::Factors(_), None) => Self::Big,
            (Method::Formula(_) | Method::Search(_), _) => Self::Search,
        }
    }
}

#[inline]
pub fn word(number: &Number) -> Option<u64> {
    u64::try_from(number).ok()
}
