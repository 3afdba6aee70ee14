//! One member of a family at a time: its values, estimated and wrapped.
//!
//! No value is ever held whole. Its low bits give the cofactor exactly, once its estimate shows
//! that the cofactor fits a word.

use super::base::Base;
use super::family::{Family, is_subtracted};
use crate::factor::Number;
use crate::factor::word::inverse;

/// A number's estimate, and its value modulo 2^128.
#[derive(Clone, Copy, Default)]
pub struct Value {
    pub estimate: f64,
    pub low: u128,
}

impl Value {
    fn of(number: &Number) -> Self {
        Self { estimate: number.to_f64().value(), low: number & u128::MAX }
    }
}

pub struct Polynomial {
    pub member: u32,
    kn: Value,
    terms: Vec<Value>,
    a: Value,
    a_inverse: u128,
    b: Value,
    /// The top two of its low bits are unknown, and so are those of every value.
    c: Value,
}

impl Polynomial {
    pub fn new(base: &Base, family: &Family, member: u32) -> Self {
        let a = Value::of(&family.a);
        let half = u128::from(inverse(a.low as u64));
        let a_inverse = half.wrapping_mul(2u128.wrapping_sub(a.low.wrapping_mul(half)));
        let (kn, terms) = (Value::of(&base.kn), family.terms.iter().map(Value::of).collect());
        let (b, c) = Default::default();
        let mut polynomial = Self { member, kn, terms, a, a_inverse, b, c };
        polynomial.switch_to(member);
        polynomial
    }

    pub fn switch_to(&mut self, member: u32) {
        let mut b = Value::default();
        for (index, term) in self.terms.iter().enumerate() {
            let sign: i8 = if is_subtracted(member, index) { -1 } else { 1 };
            b.estimate += f64::from(sign) * term.estimate;
            b.low = b.low.wrapping_add(term.low.wrapping_mul(sign as u128));
        }
        let ac = b.low.wrapping_mul(b.low).wrapping_sub(self.kn.low) >> 2;
        let estimate = (b.estimate * b.estimate - self.kn.estimate) / (4.0 * self.a.estimate);
        (self.member, self.b) = (member, b);
        self.c = Value { estimate, low: ac.wrapping_mul(self.a_inverse) };
    }

    #[inline(always)]
    pub fn at(&self, x: i64) -> Value {
        let Self { a, b, c, .. } = self;
        let linear = a.low.wrapping_mul(x as u128).wrapping_add(b.low);
        Value {
            estimate: (a.estimate * x as f64 + b.estimate) * x as f64 + c.estimate,
            low: linear.wrapping_mul(x as u128).wrapping_add(c.low),
        }
    }

    /// Whether enough of an estimate's 53 bits have survived cancellation to give its sign and size.
    #[inline(always)]
    pub fn is_reliable(&self, value: Value) -> bool {
        value.estimate.abs() * (1u64 << 32) as f64 > self.kn.estimate / self.a.estimate
    }

    /// The low word of (2Ax + B)^2, by which a relation is known if another family finds it too.
    #[inline(always)]
    pub fn fingerprint(&self, x: i64) -> u64 {
        let root = (self.a.low as u64).wrapping_mul((2 * x) as u64).wrapping_add(self.b.low as u64);
        root.wrapping_mul(root)
    }
}
