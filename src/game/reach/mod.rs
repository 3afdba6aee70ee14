//! Reach: whoever makes the position at least the target wins, or in misère play loses.
//!
//! All that matters of a position is its *need*, the factor by which it has yet to grow:
//! `ceil(target / position)`. A move divides the need, rounding up, and a need of 1 ends the game.

mod dense;
mod set;
mod sweep;
mod table;

pub(super) use dense::Dense;
pub(super) use set::solve_set;
pub(super) use sweep::{Stretch, Sweep};
pub use table::ReachTable;

use crate::factor::Number;

/// `ceil(dividend / divisor)`, for a dividend of at least 1.
fn div_ceil(dividend: &Number, divisor: &Number) -> Number {
    (dividend - 1u8) / divisor + 1u8
}
