//! Eight lanes of `N` 52-bit limbs, in AVX-512 IFMA.
//!
//! Nothing is ever compared with n. With R = 2^(52N) at least 16n, these bounds hold:
//! - a product of two values below 4n is below (16n^2 + Rn) / R, which is at most 2n;
//! - a sum of two products is below 4n, and so is their difference plus 2n.
//!
//! The multiplier reads only the low 52 bits of a limb. A sum, which only it will read, therefore
//! passes its carries on but does not clear them.

use dashu_int::ops::BitTest;

use super::{Ring, Task, from_vectors, inline_if, to_limbs, to_vectors};
use crate::factor::Number;
use crate::factor::cpu::{self, IfmaVectors, LIMB_MAX, outline};
use crate::factor::word::inverse;

pub const MAX_BITS: usize = MAX_LIMBS * LIMB_BITS - SPARE_BITS;

const MAX_LIMBS: usize = 80;
const INLINED_LIMBS: usize = 4;
const LIMB_BITS: usize = cpu::LIMB_BITS as usize;
const SPARE_BITS: usize = 4;

/// Runs `task` modulo an odd `n` of at most [`MAX_BITS`].
pub fn run<C: IfmaVectors, T: Task>(cpu: C, n: &Number, task: T) -> T::Output {
    // Each size is compiled apart, so the rare large ones are rounded up.
    let run_sized = match (n.bit_len() + SPARE_BITS).div_ceil(LIMB_BITS) {
        ..=2 => run_sized::<C, 2, T>,
        3 => run_sized::<C, 3, T>,
        4 => run_sized::<C, 4, T>,
        5 => run_sized::<C, 5, T>,
        6..=7 => run_sized::<C, 7, T>,
        8..=10 => run_sized::<C, 10, T>,
        11..=14 => run_sized::<C, 14, T>,
        15..=20 => run_sized::<C, 20, T>,
        21..=30 => run_sized::<C, 30, T>,
        31..=40 => run_sized::<C, 40, T>,
        41..=60 => run_sized::<C, 60, T>,
        _ => run_sized::<C, MAX_LIMBS, T>,
    };
    run_sized(cpu, n, task)
}

fn run_sized<C: IfmaVectors, const N: usize, T: Task>(cpu: C, n: &Number, task: T) -> T::Output {
    let ring = LongLimbs::<C, N>::new(cpu, n);
    outline!(cpu, task.run(&ring))
}

struct LongLimbs<C: IfmaVectors, const N: usize> {
    cpu: C,
    modulus: Number,
    n: [C::Vector; N],
    twice_n: [C::Vector; N],
    one: [C::Vector; N],
    negated_inverse: C::Vector,
}

impl<C: IfmaVectors, const N: usize> LongLimbs<C, N> {
    fn new(cpu: C, modulus: &Number) -> Self {
        let broadcast = |value: &Number| to_limbs(value, LIMB_BITS).map(|limb| cpu.splat(limb));
        let [low_word] = to_limbs(modulus, 64);
        Self {
            cpu,
            modulus: modulus.clone(),
            n: broadcast(modulus),
            twice_n: broadcast(&(modulus << 1)),
            one: broadcast(&Self::to_montgomery(&Number::ONE, modulus)),
            negated_inverse: cpu.splat(inverse(low_word).wrapping_neg()),
        }
    }

    fn to_montgomery(value: &Number, modulus: &Number) -> Number {
        (value << (N * LIMB_BITS)) % modulus
    }

    #[inline(always)]
    fn sum(&self, a: &[C::Vector; N], b: &[C::Vector; N]) -> [C::Vector; N] {
        let mut sum = *a;
        for i in 0..N {
            sum[i] = self.cpu.add(sum[i], b[i]);
        }
        self.pass_carries(sum)
    }

    #[inline(always)]
    fn difference(&self, a: &[C::Vector; N], b: &[C::Vector; N]) -> [C::Vector; N] {
        let mut difference = self.twice_n;
        for i in 0..N {
            difference[i] = self.cpu.sub(self.cpu.add(difference[i], a[i]), b[i]);
        }
        self.pass_carries(difference)
    }

    #[inline(always)]
    fn product(&self, a: &[C::Vector; N], b: &[C::Vector; N]) -> [C::Vector; N] {
        let mut wide = [[self.cpu.splat(0); N]; 2];
        for (i, &digit) in b.iter().enumerate() {
            self.add_row(&mut wide.as_flattened_mut()[i..], a, digit);
        }
        self.reduce(&mut wide)
    }

    /// Computes each cross term once, and doubles their sum.
    #[inline(always)]
    fn squared(&self, a: &[C::Vector; N]) -> [C::Vector; N] {
        let mut wide = [[self.cpu.splat(0); N]; 2];
        let columns = wide.as_flattened_mut();
        for i in 0..N {
            self.add_row(&mut columns[2 * i + 1..], &a[i + 1..], a[i]);
        }
        for column in columns.iter_mut() {
            *column = self.cpu.add(*column, *column);
        }
        for i in 0..N {
            self.add_row(&mut columns[2 * i..], &a[i..=i], a[i]);
        }
        self.reduce(&mut wide)
    }

    /// Divides by R, adding the multiples of n that clear the low half. A column gathers at most
    /// 4N terms of 52 bits and a carry, so it stays below 2^63.
    #[inline(always)]
    fn reduce(&self, wide: &mut [[C::Vector; N]; 2]) -> [C::Vector; N] {
        let mask = self.cpu.splat(LIMB_MAX);
        for i in 0..N {
            let columns = &mut wide.as_flattened_mut()[i..];
            let quotient = self.cpu.add_low(self.cpu.splat(0), columns[0], self.negated_inverse);
            // The lowest term only rounds its column up to a multiple of 2^52.
            let carry = self.cpu.carry(self.cpu.add(columns[0], mask));
            columns[1] = self.cpu.add(columns[1], carry);
            columns[1] = self.cpu.add_high(columns[1], self.n[0], quotient);
            self.add_row(&mut columns[1..], &self.n[1..], quotient);
        }
        let mut reduced = self.pass_carries(wide[1]);
        for limb in &mut reduced[..N - 1] {
            *limb = self.cpu.and(*limb, mask);
        }
        reduced
    }

    /// Adds `limbs * digit` to the first `limbs.len() + 1` columns, without carrying.
    #[inline(always)]
    fn add_row(&self, columns: &mut [C::Vector], limbs: &[C::Vector], digit: C::Vector) {
        // Held in a register between its two halves, so that each column is stored once.
        let mut column = columns[0];
        for (i, &limb) in limbs.iter().enumerate() {
            columns[i] = self.cpu.add_low(column, limb, digit);
            column = self.cpu.add_high(columns[i + 1], limb, digit);
        }
        columns[limbs.len()] = column;
    }

    /// Makes the low 52 bits of each limb a digit of the value, which must lie in 0..R. A carry is
    /// signed, since a limb of a difference may be negative.
    #[inline(always)]
    fn pass_carries(&self, mut limbs: [C::Vector; N]) -> [C::Vector; N] {
        for i in 1..N {
            limbs[i] = self.cpu.add(limbs[i], self.cpu.carry(limbs[i - 1]));
        }
        limbs
    }
}

impl<C: IfmaVectors, const N: usize> Ring for LongLimbs<C, N> {
    type Residue = [C::Vector; N];

    fn load(&self, values: &[Number]) -> [C::Vector; N] {
        to_vectors(
            self.cpu,
            values.iter().map(|value| Self::to_montgomery(value, &self.modulus)),
            LIMB_BITS,
        )
    }

    fn lanes(&self, a: &[C::Vector; N]) -> Vec<Number> {
        from_vectors(self.cpu, a, LIMB_BITS)
    }

    #[inline(always)]
    fn one(&self) -> [C::Vector; N] {
        self.one
    }

    #[inline(always)]
    fn add(&self, a: &[C::Vector; N], b: &[C::Vector; N]) -> [C::Vector; N] {
        inline_if!(N <= INLINED_LIMBS, self.cpu, self.sum(a, b))
    }

    #[inline(always)]
    fn sub(&self, a: &[C::Vector; N], b: &[C::Vector; N]) -> [C::Vector; N] {
        inline_if!(N <= INLINED_LIMBS, self.cpu, self.difference(a, b))
    }

    #[inline(always)]
    fn mul(&self, a: &[C::Vector; N], b: &[C::Vector; N]) -> [C::Vector; N] {
        inline_if!(N <= INLINED_LIMBS, self.cpu, self.product(a, b))
    }

    #[inline(always)]
    fn square(&self, a: &[C::Vector; N]) -> [C::Vector; N] {
        inline_if!(N <= INLINED_LIMBS, self.cpu, self.squared(a))
    }
}
