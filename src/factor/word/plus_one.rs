//! Williams's p + 1 method ("A p + 1 method of factoring", 1982), for composites above 2^32.
//!
//! It finds a prime p for which p - 1 or p + 1 is smooth, at one product a step where a curve takes
//! six. There are only those two orders to try, so it runs twice and leaves the rest to ECM.

use super::plan::Plan;
use super::ring::{Algorithm, Ring, Words};
use super::stages::{self, Group, Slots};

/// Returns a divisor of each modulus, as [`stages::divisors`] does.
#[derive(Clone, Copy)]
pub struct PlusOne<'a> {
    pub plan: &'a Plan,
    /// For each lane, the number of the pass. It picks one of two starting values.
    pub passes: &'a Words,
}

impl Algorithm for PlusOne<'_> {
    type Output = Words;

    #[inline(always)]
    fn run<R: Ring>(self, ring: &R) -> Words {
        let sequence = Lucas { ring, two: ring.residue(&R::words(|_| 2)) };
        let first = ring.residue(&R::words(|lane| start(self.passes[lane], ring.moduli()[lane])));
        let mut terms = Slots::new();
        terms.push(sequence.term(first, &self.plan.ladder));
        stages::take_steps(&sequence, self.plan, &mut terms);

        let terms = &terms[..];
        let found = ring.square(ring.sub(terms[usize::from(self.plan.compared[0])], sequence.two));
        stages::divisors(
            ring,
            self.plan,
            [found; 2],
            #[inline(always)]
            |slot| terms[slot],
        )
    }
}

/// Montgomery's starting values modulo `n`. With 6/5 the order is whichever of p ± 1 is a multiple
/// of 4, and with 2/7 whichever is a multiple of 6.
#[inline(always)]
fn start(pass: u64, n: u64) -> u64 {
    if pass.is_multiple_of(2) { fraction::<6, 5>(n) } else { fraction::<2, 7>(n) }
}

/// `A / P` modulo `n`, for a small prime `P` that does not divide it.
#[inline(always)]
fn fraction<const A: u64, const P: u64>(n: u64) -> u64 {
    // By Fermat's theorem this is -A / n modulo P, so P divides A + times * n.
    let times = (P - n % P).pow(P as u32 - 2) * A % P;
    times * (n / P) + (A + times * (n % P)) / P
}

/// The terms V(k) = a^k + a^-k of a Lucas sequence.
struct Lucas<'a, R: Ring> {
    ring: &'a R,
    two: R::Residue,
}

impl<R: Ring> Lucas<'_, R> {
    /// V(k), from V(1) and the bits of k. A Lucas chain would take a quarter fewer products, but
    /// each would wait for the one before. The two of a bit run side by side.
    #[inline(always)]
    fn term(&self, first: R::Residue, bits: &[bool]) -> R::Residue {
        // V(k) and V(k + 1) for the bits read so far, named by the parity of their index.
        let (mut even, mut odd, mut last_bit) = (self.two, first, false);
        for &bit in bits {
            let half = if bit == last_bit { even } else { odd };
            (even, odd, last_bit) = (self.double(&half), self.add(&even, &odd, &first), bit);
        }
        if last_bit { odd } else { even }
    }
}

impl<R: Ring> Group for Lucas<'_, R> {
    type Element = R::Residue;

    #[inline(always)]
    fn double(&self, a: &R::Residue) -> R::Residue {
        self.ring.square_sub(*a, self.two)
    }

    #[inline(always)]
    fn add(&self, a: &R::Residue, b: &R::Residue, difference: &R::Residue) -> R::Residue {
        self.ring.mul_sub(*a, *b, *difference)
    }
}
