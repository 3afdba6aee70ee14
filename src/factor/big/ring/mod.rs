//! Arithmetic modulo one odd number, on one or more values at a time.
//!
//! An algorithm is written once, as a [`Task`] over any [`Ring`], and [`run`] gives it the fastest
//! ring for the modulus and the kernel. All of them use Montgomery's form ("Modular multiplication
//! without trial division", 1985).

mod any_size;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx2;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod ifma;
mod limbs;
#[cfg(test)]
mod tests;

use dashu_int::monty::MontgomeryRepr;
use dashu_int::ops::BitTest;
pub use limbs::Limbs;

#[cfg(target_arch = "x86_64")]
use crate::factor::cpu::Instructions;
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

/// How many lanes the ring that [`run`] picks has.
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub fn lanes(kernel: Kernel, bits: usize) -> usize {
    #[cfg(target_arch = "x86_64")]
    if kernel.has_ifma() && bits <= ifma::MAX_BITS {
        return ifma::LANES;
    } else if kernel.instructions() != Instructions::Scalar && bits <= avx2::MAX_BITS {
        return avx2::LANES;
    }
    1
}

/// Runs `task` modulo an odd `n` above 1.
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub fn run<T: Task>(kernel: Kernel, n: &Number, task: T) -> T::Output {
    #[cfg(target_arch = "x86_64")]
    match lanes(kernel, n.bit_len()) {
        ifma::LANES => return ifma::run(n, task),
        avx2::LANES => return avx2::run(n, task),
        _ => {}
    }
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
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn inline_if<T>(is_small: bool, operation: impl FnOnce() -> T) -> T {
    #[inline(never)]
    fn call<T>(operation: impl FnOnce() -> T) -> T {
        operation()
    }
    if is_small { operation() } else { call(operation) }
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
