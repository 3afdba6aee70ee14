//! The exact game with default multipliers, for 64-bit targets and no details.

use super::shape::{Board, Bounds, Pile};
use crate::factor::{Kind, Part, SCREENED_BELOW};
use crate::game::{Outcome, Value};

/// The product of the first 16 primes exceeds 2^64.
const MAX_PARTS_OF_U64: usize = 15;

/// The rules of an exact game whose multipliers are the target's primes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PrimeRules {
    pub(in crate::game) misere: bool,
}

impl PrimeRules {
    /// From position 1, a target with this many distinct primes is a tie, whatever else it holds.
    #[inline]
    pub fn primes_that_tie(self) -> u32 {
        if self.misere { 2 } else { 3 }
    }

    /// The outcome from position 1, or `None` if it takes more factoring. No parts means target 1.
    #[inline]
    pub fn outcome(
        self,
        parts: impl ExactSizeIterator<Item = Part<u64>> + Clone,
    ) -> Option<Outcome> {
        if parts.len() >= self.primes_that_tie() as usize {
            return Some(Outcome::Tie);
        }
        let bases = parts.map(|part| (part.kind, part.exponent));
        Some(Bounds::of(bases, self.misere).value()?.outcome)
    }

    /// The value and the best move, which is 0 if the game is over. `None` if they take more
    /// factoring. The parts are as for [`ByFactors::solve`](super::ByFactors::solve).
    #[inline]
    pub fn opening(
        self,
        target: u64,
        position: u64,
        mut parts: impl ExactSizeIterator<Item = Part<u64>> + Clone,
    ) -> Option<(Value, u64)> {
        if position >= target {
            let landed = position == target;
            return Some((if landed { Value::decided_in(0, self.misere) } else { Value::TIE }, 0));
        }
        let mut piles =
            [Pile { missing: 0, kind: Kind::Untested, screened: false }; MAX_PARTS_OF_U64];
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

        let opening = Board::new(piles, position_divides, self.misere).opening()?;
        let best = opening.optimal.filter(|_| opening.is_smallest)?;
        Some((opening.value, parts.nth(best)?.base))
    }
}
