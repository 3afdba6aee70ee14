//! Methods for numbers with a structure, which they split at any size.
//!
//! Each is a finite series of small steps, of about a thousand products. The method that has had
//! least goes next, so an easy case of any kind is found early. A piece of a composite goes on from
//! where the composite's methods were.

mod algebraic;
mod carmichael;
mod fermat;
mod smooth_order;

use self::algebraic::Algebraic;
use self::carmichael::Carmichael;
use self::fermat::Fermat;
use self::smooth_order::SmoothOrder;
use super::{Stop, Stopped};
use crate::factor::Number;

/// What a step costs, in products modulo the composite.
const PRODUCTS_PER_STEP: u64 = 1_200;

/// The state of every method for one composite.
#[derive(Clone)]
pub struct Methods([Slot; 5]);

#[derive(Clone)]
struct Slot {
    method: Method,
    steps: u64,
    is_out: bool,
}

#[derive(Clone)]
enum Method {
    Fermat(Fermat),
    Carmichael(Carmichael),
    Algebraic(Algebraic),
    SmoothOrder(SmoothOrder),
}

/// One step of one method, on a copy of its state.
pub struct MethodStep {
    slot: usize,
    method: Method,
    is_finished: bool,
}

impl Methods {
    /// For `n`, a divisor of `target`.
    pub fn new(n: &Number, target: &Number) -> Self {
        let methods = [
            Method::Fermat(Fermat::default()),
            Method::Carmichael(Carmichael::new(target).for_piece(n)),
            Method::Algebraic(Algebraic::default()),
            Method::SmoothOrder(SmoothOrder::p_minus_one()),
            Method::SmoothOrder(SmoothOrder::p_plus_one()),
        ];
        Self(methods.map(|method| Slot { method, steps: 0, is_out: false }))
    }

    /// For a divisor of this composite.
    pub fn for_piece(&self, piece: &Number) -> Self {
        Self(self.0.each_ref().map(|slot| {
            let (method, steps) = match &slot.method {
                Method::Fermat(_) => (Method::Fermat(Fermat::default()), 0),
                Method::Carmichael(parent) => (Method::Carmichael(parent.for_piece(piece)), 0),
                method => (method.clone(), slot.steps),
            };
            Slot { method, steps, is_out: false }
        }))
    }

    /// The next step, if one is left and would keep the cost of all within so many `products`.
    pub fn take(&mut self, products: u64) -> Option<MethodStep> {
        let steps: u64 = self.0.iter().map(|slot| slot.steps).sum();
        if (steps + 1) * PRODUCTS_PER_STEP > products {
            return None;
        }
        let free =
            self.0.iter_mut().enumerate().filter(|(_, it)| !it.is_out && !it.method.is_done());
        let (index, slot) = free.min_by_key(|(_, slot)| slot.steps)?;
        slot.is_out = true;
        Some(MethodStep { slot: index, method: slot.method.clone(), is_finished: false })
    }

    pub fn hand_back(&mut self, step: MethodStep) {
        let slot = &mut self.0[step.slot];
        slot.is_out = false;
        if step.is_finished {
            (slot.method, slot.steps) = (step.method, slot.steps + 1);
        }
    }

    /// A bound on the heap that they use for a target of so many bits.
    pub fn heap_bytes(bits: usize) -> usize {
        (3 + carmichael::MAX_EXPONENTS) * (size_of::<Number>() + bits / 8)
    }
}

impl MethodStep {
    /// Returns proper divisors of an odd `n`.
    pub fn run(&mut self, n: &Number, stop: Stop) -> Result<Vec<Number>, Stopped> {
        let mut divisors = match &mut self.method {
            Method::Fermat(method) => method.step(n).into_iter().collect(),
            Method::Carmichael(method) => vec![method.step(n, stop)?],
            Method::Algebraic(method) => method.step(n, stop)?,
            Method::SmoothOrder(method) => method.step(n, stop)?,
        };
        self.is_finished = true;
        divisors.retain(|divisor| !divisor.is_one() && divisor != n);
        divisors.sort_unstable();
        divisors.dedup();
        Ok(divisors)
    }
}

impl Method {
    fn is_done(&self) -> bool {
        match self {
            Self::Fermat(method) => method.is_done(),
            Self::Carmichael(method) => method.is_done(),
            Self::Algebraic(method) => method.is_done(),
            Self::SmoothOrder(method) => method.is_done(),
        }
    }
}
