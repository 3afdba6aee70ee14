//! Exact: whoever makes the position exactly the target wins, and passing it ties.
//!
//! All that matters of a position is its *quotient*, `target / position`. A position that does not
//! divide the target is a tie.

mod explain;
mod primes;
mod range;
mod set;
mod shape;

pub use primes::{PRIMES_THAT_TIE, Progress, by_factors, exact_opening, exact_outcome};
pub(super) use range::solve_range;
pub(super) use set::solve_set;

use dashu_int::ops::DivRem;

use crate::factor::Number;

/// `dividend / divisor`, if that leaves no remainder.
fn div_exact(dividend: &Number, divisor: &Number) -> Option<Number> {
    let (quotient, remainder) = dividend.div_rem(divisor);
    remainder.is_zero().then_some(quotient)
}
