//! Pollard's rho, as in Brent, "An improved Monte Carlo factorization algorithm" (1980).
//!
//! It finds a prime p in about sqrt(p) steps, which is slower than ECM at every size that trial
//! division leaves. It serves where ECM cannot: on numbers whose primes are all so small that a
//! curve finds them together.

use super::arith::gcd;
use super::ring::scalar::Modulus;
use super::tuning::RHO_STEPS_PER_GCD;

/// A proper divisor of an odd composite that is not a prime power.
pub fn find_divisor(n: u64) -> u64 {
    (1..n).find_map(|increment| walk(n, increment)).expect("some walk separates two primes")
}

/// Iterates x^2 + `increment` until it cycles modulo a divisor. Fails if that is `n` itself.
fn walk(n: u64, increment: u64) -> Option<u64> {
    let modulus = Modulus::new(n);
    let step = |x| modulus.add(modulus.mul(x, x), increment);
    let mut hare = 0;
    let mut lap = RHO_STEPS_PER_GCD;
    loop {
        let tortoise = hare;
        for _ in 0..lap / RHO_STEPS_PER_GCD {
            let (mut checkpoint, mut product) = (hare, 1);
            for _ in 0..RHO_STEPS_PER_GCD {
                hare = step(hare);
                product = modulus.mul(product, hare.abs_diff(tortoise));
            }
            let mut divisor = gcd(n, product);
            if divisor == n {
                // Every prime turned up in this stretch, but perhaps not at the same step.
                divisor = 1;
                while divisor == 1 {
                    checkpoint = step(checkpoint);
                    divisor = gcd(n, checkpoint.abs_diff(tortoise));
                }
            }
            if divisor > 1 {
                return (divisor < n).then_some(divisor);
            }
        }
        lap *= 2;
    }
}
