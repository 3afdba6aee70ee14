//! The two stages that ECM and the p + 1 method share.
//!
//! Both work in a group modulo each prime of n, whose elements can be added only if their difference
//! is known, and both find the primes whose group has a smooth order.

use smallvec::SmallVec;

use super::plan::{MAX_SLOTS, Plan, Step};
use super::ring::{Ring, Words};

/// An element for each slot of a [`Plan`]. They are on the stack, since aligning vectors on the
/// heap for every curve fragments it by hundreds of megabytes.
pub type Slots<T> = SmallVec<[T; MAX_SLOTS]>;

pub trait Group {
    type Element;

    fn double(&self, a: &Self::Element) -> Self::Element;
    fn add(
        &self,
        a: &Self::Element,
        b: &Self::Element,
        difference: &Self::Element,
    ) -> Self::Element;
}

/// Takes the plan's steps from the one element in `slots`.
#[inline(always)]
pub fn take_steps<G: Group>(group: &G, plan: &Plan, slots: &mut Slots<G::Element>) {
    for &step in &plan.steps {
        let at = |slot: u8| &slots[usize::from(slot)];
        // A result that both arms shared would be copied through the stack.
        match step {
            Step::Double { to, point } => {
                let double = group.double(at(point));
                put(slots, to, double);
            }
            Step::Add { to, left, right, difference } => {
                let sum = group.add(at(left), at(right), at(difference));
                put(slots, to, sum);
            }
        }
    }
}

/// Slots are first written in order, so none has to be filled beforehand.
#[inline(always)]
fn put<T>(slots: &mut Slots<T>, to: u8, element: T) {
    match slots.get_mut(usize::from(to)) {
        Some(slot) => *slot = element,
        None => slots.push(element),
    }
}

/// A divisor of each modulus: 1 if no prime was found, and the modulus if all were found at once.
///
/// `first` vanishes modulo the primes that stage 1 found, and `second` modulo those and perhaps
/// more. Stage 2 also finds the primes at which a pair of the plan's slots have the same `value`.
#[inline(always)]
pub fn divisors<R: Ring>(
    ring: &R,
    plan: &Plan,
    [first, second]: [R::Residue; 2],
    value: impl Fn(usize) -> R::Residue,
) -> Words {
    // Two running products overlap in the pipeline.
    let (mut product, mut other_product) = (first, second);
    for &[giant, baby] in &plan.pairs {
        let difference = ring.sub(value(giant.into()), value(baby.into()));
        (product, other_product) = (other_product, ring.mul(product, difference));
    }
    let mut divisors = ring.gcds(ring.mul(product, other_product));

    let moduli = &ring.moduli()[..R::LANES];
    if divisors.iter().zip(moduli).any(|(divisor, n)| divisor == n) {
        // Stage 1 alone may have found just some of the primes.
        for ((divisor, n), early) in divisors.iter_mut().zip(moduli).zip(ring.gcds(first)) {
            if divisor == n && early > 1 {
                *divisor = early;
            }
        }
    }
    divisors
}
