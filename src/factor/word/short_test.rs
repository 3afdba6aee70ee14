//! The strong test to base 2 of one number below 2^32, at the latency of one product a bit.
//!
//! It reads the exponent from the lowest bit up. That takes two products a bit, but they do not
//! wait for each other, which is what counts when there is no other number to interleave.

use std::hint::select_unpredictable;

use super::arith::inverse;

/// `n` is odd, and above 2.
pub fn passes_base_two(n: u32) -> bool {
    let n = u64::from(n);
    let inverse = inverse(n);
    // Montgomery's product with R = -2^64. It has no high word, so there is nothing to correct.
    let mul = |a: u64, b: u64| (a * b).wrapping_mul(inverse).carrying_mul(n, 0).1;
    let minus_one = n.wrapping_neg() % n;
    let one = n - minus_one;

    let twos = (n - 1).trailing_zeros();
    let mut square = (2 * one).min((2 * one).wrapping_sub(n));
    let (mut power, mut exponent) = (square, n >> twos >> 1);
    while exponent != 0 {
        square = mul(square, square);
        power = select_unpredictable(exponent & 1 == 1, mul(power, square), power);
        exponent >>= 1;
    }

    let mut passed = power == one;
    for _ in 0..twos {
        passed |= power == minus_one;
        power = mul(power, power);
    }
    passed
}
