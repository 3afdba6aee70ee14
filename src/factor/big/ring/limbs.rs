//! One lane of `N` 64-bit limbs: the portable twin of the vector ring. Every result is below n.

use std::array;
use std::hint::select_unpredictable;

use super::{Ring, from_limbs, to_limbs};
use crate::factor::Number;
use crate::factor::word::inverse;

const LIMB_BITS: usize = 64;

pub struct Limbs<const N: usize> {
    modulus: Number,
    n: [u64; N],
    negated_inverse: u64,
    one: [u64; N],
}

impl<const N: usize> Limbs<N> {
    /// For an odd `modulus` that fits `N` limbs.
    pub fn new(modulus: &Number) -> Self {
        let n = to_limbs(modulus, LIMB_BITS);
        let one = Self::to_montgomery(&Number::ONE, modulus);
        Self { modulus: modulus.clone(), n, negated_inverse: inverse(n[0]).wrapping_neg(), one }
    }

    fn to_montgomery(value: &Number, modulus: &Number) -> [u64; N] {
        to_limbs(&((value << (N * LIMB_BITS)) % modulus), LIMB_BITS)
    }

    /// Reduces a value below 2n, of which `overflow` is the top bit.
    #[inline(always)]
    fn reduce_once(&self, value: [u64; N], overflow: bool) -> [u64; N] {
        let (reduced, borrow) = borrowing_sub(&value, &self.n);
        array::from_fn(|i| select_unpredictable(borrow == overflow, reduced[i], value[i]))
    }
}

impl<const N: usize> Ring for Limbs<N> {
    type Residue = [u64; N];

    fn load(&self, values: &[Number]) -> [u64; N] {
        Self::to_montgomery(&values[0], &self.modulus)
    }

    fn lanes(&self, a: &[u64; N]) -> Vec<Number> {
        vec![from_limbs(a.iter().copied(), LIMB_BITS)]
    }

    #[inline]
    fn one(&self) -> [u64; N] {
        self.one
    }

    #[inline]
    fn add(&self, a: &[u64; N], b: &[u64; N]) -> [u64; N] {
        let (sum, overflow) = carrying_add(a, b);
        self.reduce_once(sum, overflow)
    }

    #[inline]
    fn sub(&self, a: &[u64; N], b: &[u64; N]) -> [u64; N] {
        let (difference, borrow) = borrowing_sub(a, b);
        let correction = self.n.map(|limb| select_unpredictable(borrow, limb, 0));
        carrying_add(&difference, &correction).0
    }

    /// For each limb of `b`: adds its multiple of `a`, and the multiple of n that clears the lowest
    /// limb, and shifts that limb out. The running sum stays below 2n.
    #[inline]
    fn mul(&self, a: &[u64; N], b: &[u64; N]) -> [u64; N] {
        let (mut sum, mut overflow) = ([0; N], false);
        for &digit in b {
            let (low, mut product_carry) = a[0].carrying_mul(digit, sum[0]);
            let quotient = low.wrapping_mul(self.negated_inverse);
            let (_, mut carry) = self.n[0].carrying_mul(quotient, low);
            for i in 1..N {
                let limb;
                (limb, product_carry) = a[i].carrying_mul_add(digit, product_carry, sum[i]);
                (sum[i - 1], carry) = self.n[i].carrying_mul_add(quotient, carry, limb);
            }
            (sum[N - 1], overflow) = product_carry.carrying_add(carry, overflow);
        }
        self.reduce_once(sum, overflow)
    }

    #[inline]
    fn square(&self, a: &[u64; N]) -> [u64; N] {
        self.mul(a, a)
    }
}

#[inline(always)]
fn carrying_add<const N: usize>(a: &[u64; N], b: &[u64; N]) -> ([u64; N], bool) {
    let (mut sum, mut carry) = ([0; N], false);
    for i in 0..N {
        (sum[i], carry) = a[i].carrying_add(b[i], carry);
    }
    (sum, carry)
}

#[inline(always)]
fn borrowing_sub<const N: usize>(a: &[u64; N], b: &[u64; N]) -> ([u64; N], bool) {
    let (mut difference, mut borrow) = ([0; N], false);
    for i in 0..N {
        (difference[i], borrow) = a[i].borrowing_sub(b[i], borrow);
    }
    (difference, borrow)
}
