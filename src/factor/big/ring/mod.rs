//! Arithmetic modulo one odd number, on one or more values at a time.
//!
//! An algorithm is written once, as a [`Task`] over any [`Ring`], and [`run`] gives it the fastest
//! ring for the modulus and the kernel. All of them use Montgomery's form ("Modular multiplication
//! without trial division", 1985).

// Elsewhere only the tests run the vector rings, on the model.
#![cfg_attr(not(target_arch = "x86_64"), allow(dead_code))]

mod any_size;
mod ifma;
mod limbs;
mod short_limbs;
#[cfg(test)]
mod tests;

use dashu_int::monty::MontgomeryRepr;
use dashu_int::ops::BitTest;
pub use limbs::Limbs;

use crate::factor::cpu::{Instructions, Vectors};
use crate::factor::{Kernel, Number};

/// The integers modulo an odd n, in each of some lanes.
///
/// A ring may leave sums unreduced. So the result of `add` or `sub` must go into `mul` or `square`,
/// and not into another sum.
pub trait Ring {
    type Residue: Clone;

    /// Takes one value for each lane.
    fn load(&self, values: &[Number]) -> Self::Residue;

    /// Each lane's value times a fixed unit, and not always below n. That is enough for a gcd.
    fn lanes(&self, a: &Self::Residue) -> Vec<Number>;

    fn one(&self) -> Self::Residue;

    fn add(&self, a: &Self::Residue, b: &Self::Residue) -> Self::Residue;

    fn sub(&self, a: &Self::Residue, b: &Self::Residue) -> Self::Residue;

    fn mul(&self, a: &Self::Residue, b: &Self::Residue) -> Self::Residue;

    fn square(&self, a: &Self::Residue) -> Self::Residue;
}

/// A computation in any ring. `run` and all that it calls with the ring should be
/// `#[inline(always)]`, or a vector ring's instructions become function calls.
pub trait Task {
    type Output;

    fn run<R: Ring>(self, ring: &R) -> Self::Output;
}

/// The instructions of the ring for a modulus. One that is too long for vectors gets a scalar ring.
fn instructions_for(kernel: Kernel, bits: usize) -> Instructions {
    match kernel.instructions() {
        #[cfg(target_arch = "x86_64")]
        ifma @ Instructions::Ifma(_) if bits <= ifma::MAX_BITS => ifma,
        instructions if bits <= short_limbs::MAX_BITS => instructions,
        _ => Instructions::Scalar,
    }
}

/// How many lanes the ring that [`run`] picks has.
pub fn lanes(kernel: Kernel, bits: usize) -> usize {
    instructions_for(kernel, bits).lanes()
}

/// Roughly the time of one product in all the lanes of the ring that [`run`] picks.
pub fn product_picoseconds(kernel: Kernel, bits: usize) -> u64 {
    (3_000 + bits.pow(2) as u64 / 4) * instructions_for(kernel, bits).tuning().big_product_time
}

/// Runs `task` modulo an odd `n` above 1.
pub fn run<T: Task>(kernel: Kernel, n: &Number, task: T) -> T::Output {
    match instructions_for(kernel, n.bit_len()) {
        #[cfg(target_arch = "x86_64")]
        Instructions::Ifma(cpu) => ifma::run(cpu, n, task),
        #[cfg(target_arch = "x86_64")]
        Instructions::Avx512(cpu) => short_limbs::run(cpu, n, task),
        #[cfg(target_arch = "x86_64")]
        Instructions::Avx2(cpu) => short_limbs::run(cpu, n, task),
        Instructions::Scalar => run_in_one_lane(n, task),
    }
}

fn run_in_one_lane<T: Task>(n: &Number, task: T) -> T::Output {
    match n.bit_len() {
        ..=128 => task.run(&Limbs::<2>::new(n)),
        129..=192 => task.run(&Limbs::<3>::new(n)),
        193..=256 => task.run(&Limbs::<4>::new(n)),
        257..=384 => task.run(&Limbs::<6>::new(n)),
        385..=512 => task.run(&Limbs::<8>::new(n)),
        _ => task.run(&&MontgomeryRepr::new(n.clone())),
    }
}

/// Inlining keeps a few limbs in registers. With more, it would only slow the build.
macro_rules! inline_if {
    ($is_small:expr, $cpu:expr, $operation:expr) => {
        if $is_small && !$crate::factor::cpu::IS_DEBUG {
            $operation
        } else {
            $crate::factor::cpu::outline!($cpu, $operation)
        }
    };
}
use inline_if;

/// The most lanes that a vector has.
const MAX_LANES: usize = 8;

/// A vector for each limb, which holds that limb of a value in each lane.
fn to_vectors<C: Vectors, const N: usize>(
    cpu: C,
    values: impl Iterator<Item = Number>,
    bits: usize,
) -> [C::Vector; N] {
    let mut rows = [[0; MAX_LANES]; N];
    for (lane, value) in values.enumerate() {
        for (row, limb) in rows.iter_mut().zip(to_limbs::<N>(&value, bits)) {
            row[lane] = limb;
        }
    }
    rows.map(|row| cpu.load(&row))
}

fn from_vectors<C: Vectors, const N: usize>(
    cpu: C,
    vectors: &[C::Vector; N],
    bits: usize,
) -> Vec<Number> {
    let mut rows = [[0; MAX_LANES]; N];
    for (row, &vector) in rows.iter_mut().zip(vectors) {
        cpu.store(vector, row);
    }
    (0..C::LANES).map(|lane| from_limbs(rows.iter().map(|row| row[lane]), bits)).collect()
}

/// The low `N` digits of `n` in base 2^`bits`, for `bits` up to 64.
fn to_limbs<const N: usize>(n: &Number, bits: usize) -> [u64; N] {
    let mut bytes = n.to_le_bytes().into_iter();
    let (mut buffer, mut buffered) = (0u128, 0);
    std::array::from_fn(|_| {
        while buffered < bits {
            buffer |= u128::from(bytes.next().unwrap_or(0)) << buffered;
            buffered += 8;
        }
        let limb = buffer & ((1 << bits) - 1);
        (buffer, buffered) = (buffer >> bits, buffered - bits);
        limb as u64
    })
}

fn from_limbs(limbs: impl DoubleEndedIterator<Item = u64>, bits: usize) -> Number {
    limbs.rev().fold(Number::ZERO, |high, limb| (high << bits) + limb)
}
