//! The closed form of the exact game with default multipliers, on a partial factorization.
//!
//! Each prime of the target is a pile of the multiplications by it that are still missing, and a
//! move takes one from a pile. A base that is not known to be prime hides some count of piles. The
//! formula is evaluated with as few as there can be, and with three to each unknown base, past
//! which more change nothing. An answer on which the two agree holds for every count between.

use crate::factor::Kind;
use crate::game::Value;

/// One base of the target, as the game sees it.
#[derive(Clone, Copy, Debug)]
pub struct Pile {
    /// The base's exponent in the quotient.
    pub missing: u32,
    pub kind: Kind,
    /// Screening found this prime, so no base hides a smaller one.
    pub screened: bool,
}

/// A quotient whose primes are all counted.
#[derive(Clone, Copy, Default)]
struct Shape {
    /// The target's distinct primes, those that the quotient lacks included.
    primes: u32,
    /// The quotient's primes, with repeats: the moves that remain if nobody spoils the game.
    steps: u32,
}

impl Shape {
    #[inline]
    fn with(self, primes: u32, missing: u32) -> Self {
        Self { primes: self.primes + primes, steps: self.steps + primes * missing }
    }

    /// `missing` is the size of any one pile.
    #[inline]
    fn value(self, missing: u32, misere: bool) -> Value {
        let decided = match self.primes {
            0 | 1 => true,
            _ if misere => self.steps == 0,
            2 => missing.abs_diff(self.steps - missing) <= 1,
            _ => self.steps <= 1,
        };
        if decided { Value::decided_in(self.steps, misere) } else { Value::TIE }
    }

    /// The value of taking one from a pile of `missing`.
    #[inline]
    fn move_value(self, missing: u32, misere: bool) -> Value {
        if missing == 0 {
            return Value::TIE;
        }
        Self { steps: self.steps - 1, ..self }.value(missing - 1, misere).one_ply_earlier()
    }
}

/// The simplest and the richest shapes that a partial factorization allows.
#[derive(Clone, Copy, Default)]
pub struct Bounds {
    simplest: Shape,
    richest: Shape,
    last_missing: u32,
    misere: bool,
}

impl Bounds {
    /// Takes each base's kind and its exponent in the quotient.
    #[inline]
    pub fn of(bases: impl Iterator<Item = (Kind, u32)>, misere: bool) -> Self {
        bases.fold(Self { misere, ..Self::default() }, |bounds, (kind, missing)| {
            let (fewest, most) = match kind {
                Kind::Prime => (1, 1),
                Kind::Semiprime => (2, 2),
                Kind::Composite => (2, 3),
                Kind::Untested => (1, 3),
            };
            Self {
                simplest: bounds.simplest.with(fewest, missing),
                richest: bounds.richest.with(most, missing),
                last_missing: missing,
                misere,
            }
        })
    }

    #[inline]
    pub fn value(self) -> Option<Value> {
        self.agreed(|shape| shape.value(self.last_missing, self.misere))
    }

    #[inline]
    fn agreed(self, value_of: impl Fn(Shape) -> Value) -> Option<Value> {
        let value = value_of(self.simplest);
        (value == value_of(self.richest)).then_some(value)
    }
}

/// What is known of the best move, once the value is known and each screened prime's is too.
#[derive(Clone, Copy)]
pub struct Opening {
    pub value: Value,
    /// The index of the first pile that is known to be an optimal prime.
    pub optimal: Option<usize>,
    /// No base can hide a smaller optimal prime.
    pub is_smallest: bool,
}

/// An unfinished game. Each answer is `None` until the factorization settles it.
pub struct Board<'a> {
    /// In the order of their bases.
    piles: &'a [Pile],
    /// `None` if the position does not divide the target.
    bounds: Option<Bounds>,
}

impl<'a> Board<'a> {
    #[inline]
    pub fn new(piles: &'a [Pile], position_divides: bool, misere: bool) -> Self {
        let bases = piles.iter().map(|pile| (pile.kind, pile.missing));
        Self { piles, bounds: position_divides.then(|| Bounds::of(bases, misere)) }
    }

    /// The value of playing any prime of the pile's base.
    #[inline]
    pub fn move_value(&self, pile: &Pile) -> Option<Value> {
        let Some(bounds) = self.bounds else { return Some(Value::TIE) };
        bounds.agreed(|shape| shape.move_value(pile.missing, bounds.misere))
    }

    #[inline]
    pub fn opening(&self) -> Option<Opening> {
        let value = self.bounds.map_or(Some(Value::TIE), Bounds::value)?;
        let mut opening = Opening { value, optimal: None, is_smallest: true };
        for (index, pile) in self.piles.iter().enumerate() {
            match self.move_value(pile) {
                Some(worse) if worse != value => {}
                Some(_) if pile.kind == Kind::Prime => {
                    opening.optimal.get_or_insert(index);
                    if pile.screened {
                        break;
                    }
                }
                _ if pile.screened => return None,
                _ => opening.is_smallest = false,
            }
        }
        Some(opening)
    }
}
