//! A primality test for one number below 2^32, at the latency of one product a bit.
//!
//! No composite below 4,759,123,141 is a strong pseudoprime to 2, 7 and 61 (Jaeschke, "On strong
//! pseudoprimes to several bases", 1993). That takes twice the products of Baillie-PSW, but they do
//! not wait for each other, which is what counts when there is no other number to interleave.

use std::hint::select_unpredictable;

use super::arith::inverse;

const BASES: [u64; 3] = [2, 7, 61];

/// `n` is odd, and larger than the bases.
pub fn is_prime(n: u32) -> bool {
    let n = u64::from(n);
    let inverse = inverse(n);
    // Montgomery's product with R = -2^64. It has no high word, so there is nothing to correct.
    let mul = |a: u64, b: u64| (a * b).wrapping_mul(inverse).carrying_mul(n, 0).1;
    let minus_one = n.wrapping_neg() % n;
    let one = n - minus_one;

    let twos = (n - 1).trailing_zeros();
    let mut squares = BASES.map(|base| base * one % n);
    let (mut powers, mut exponent) = (squares, n >> twos >> 1);
    while exponent != 0 {
        for (power, square) in powers.iter_mut().zip(&mut squares) {
            *square = mul(*square, *square);
            *power = select_unpredictable(exponent & 1 == 1, mul(*power, *square), *power);
        }
        exponent >>= 1;
    }

    let mut passed = powers.map(|power| power == one);
    for _ in 0..twos {
        for (power, passed) in powers.iter_mut().zip(&mut passed) {
            *passed |= *power == minus_one;
            *power = mul(*power, *power);
        }
    }
    passed == [true; BASES.len()]
}
