//! Exact: whoever makes the position exactly the target wins, or in misère play loses.
//! Passing it ties.
//!
//! All that matters of a position is its *quotient*, `target / position`. A position that does not
//! divide the target is a tie.

mod explain;
mod misere;
mod primes;
mod range;
mod set;
mod shape;
mod words;

pub(super) use misere::solve_misere;
pub use primes::{ByFactors, Progress};
pub(super) use range::{is_wide, solve_range};
pub(super) use set::{decided_up_to, solve_set};
pub use words::PrimeRules;

use dashu_int::ops::{BitTest, DivRem};

use crate::factor::{Kind, Number, Part};

/// `dividend / divisor`, if that leaves no remainder.
fn div_exact(dividend: &Number, divisor: &Number) -> Option<Number> {
    let (quotient, remainder) = dividend.div_rem(divisor);
    remainder.is_zero().then_some(quotient)
}

fn is_probable_prime(part: &Part<Number>) -> bool {
    part.kind == Kind::Prime && exceeds_u64(&part.base)
}

fn exceeds_u64(number: &Number) -> bool {
    number.bit_len() > u64::BITS as usize
}
