//! Counts the targets that do not tie in the exact game with default multipliers.
//!
//! For distinct primes p and q, they are 1, p^e, (pq)^e and p^e q^(e+1). In misère play they are
//! only 1 and p^e.

use super::prime_counts::PrimeCounts;
use crate::factor::Number;
use crate::game::limits::Meter;
use crate::game::{Refusal, Value};

/// How many of the targets from 1 to `max` the first player wins, and how many the second.
pub fn wins_up_to(max: u64, misere: bool, meter: &mut Meter) -> Result<[u64; 2], Refusal> {
    let mut wins = [0; 2];
    if max == 0 {
        return Ok(wins);
    }
    let mut add = |plies, targets| {
        wins[usize::from(!Value::decided_in(plies, misere).is_win())] += targets;
    };
    let counts = PrimeCounts::new(max, meter)?;
    add(0, 1);
    for exponent in 1..=max.ilog2() {
        add(exponent, counts.up_to(root(max, exponent)));
        if !misere {
            add(2 * exponent, semiprimes(&counts, root(max, exponent), meter)?);
            add(2 * exponent + 1, uneven_pairs(&counts, max, exponent, meter)?);
        }
    }
    Ok(wins)
}

/// The count of products pq up to `max`, with p < q.
fn semiprimes(counts: &PrimeCounts, max: u64, meter: &mut Meter) -> Result<u64, Refusal> {
    let mut total = 0;
    for p in counts.primes_up_to(max.isqrt()) {
        meter.step()?;
        total += counts.up_to(max / p) - counts.up_to(p);
    }
    Ok(total)
}

/// The count of products p^e q^(e+1) up to `max`, with p and q distinct.
fn uneven_pairs(counts: &PrimeCounts, max: u64, e: u32, meter: &mut Meter) -> Result<u64, Refusal> {
    let mut total = 0;
    for q in counts.primes_up_to(root(max, e + 1)) {
        meter.step()?;
        let largest_p = root(max / q.pow(e + 1), e);
        total += counts.up_to(largest_p) - u64::from(q <= largest_p);
    }
    Ok(total)
}

/// Rounded down.
fn root(number: u64, degree: u32) -> u64 {
    Number::from(number).nth_root(degree as usize).try_into().expect("a root is no larger")
}
