//! The vector traits in plain arithmetic, a lane at a time.

use std::array;

use super::{IfmaVectors, LIMB_BITS, LIMB_MAX, Vectors};

const LANES: usize = 8;

/// Stands in for a CPU with every instruction.
#[derive(Clone, Copy)]
pub struct Model;

macro_rules! on_words {
    ($(fn $name:ident($($argument:ident),*) = $lane:expr;)*) => {$(
        #[inline(never)]
        fn $name(self, $($argument: Self::Vector),*) -> Self::Vector {
            array::from_fn(|lane| {
                $(let $argument = $argument[lane];)*
                $lane
            })
        }
    )*};
}

macro_rules! on_doubles {
    ($(fn $name:ident($($argument:ident),*) = $lane:expr;)*) => {
        on_words! {$(
            fn $name($($argument),*) = {
                $(let $argument = f64::from_bits($argument);)*
                f64::to_bits($lane)
            };
        )*}
    };
}

impl Vectors for Model {
    type Vector = [u64; LANES];
    const LANES: usize = LANES;

    #[inline(never)]
    fn enable<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }

    fn load(self, words: &[u64]) -> Self::Vector {
        array::from_fn(|lane| words[lane])
    }

    fn store(self, a: Self::Vector, words: &mut [u64]) {
        words[..LANES].copy_from_slice(&a);
    }

    fn splat(self, word: u64) -> Self::Vector {
        [word; LANES]
    }

    fn signs(self, a: Self::Vector) -> u8 {
        a.iter().rev().fold(0, |signs, word| signs << 1 | (word >> 63) as u8)
    }

    on_words! {
        fn choose(signs, a, b) = if signs >> 63 == 1 { a } else { b };
        fn add(a, b) = a.wrapping_add(b);
        fn sub(a, b) = a.wrapping_sub(b);
        fn and(a, b) = a & b;
        fn xor(a, b) = a ^ b;
        fn shift_left(a, counts) = if counts < 64 { a << counts } else { 0 };
        fn shift_right(a, counts) = if counts < 64 { a >> counts } else { 0 };
        fn mul_halves(a, b) = u64::from(a as u32) * u64::from(b as u32);
    }

    on_doubles! {
        fn add_doubles(a, b) = a + b;
        fn sub_doubles(a, b) = a - b;
        fn mul_doubles(a, b) = a * b;
        fn div_doubles(a, b) = a / b;
        fn add_product(c, a, b) = a.mul_add(b, c);
        fn sub_product(c, a, b) = (-a).mul_add(b, c);
        fn round(a) = a.round_ties_even();
    }
}

impl IfmaVectors for Model {
    on_words! {
        fn add_low(c, a, b) = c.wrapping_add(product_of_limbs(a, b) as u64 & LIMB_MAX);
        fn add_high(c, a, b) = c.wrapping_add((product_of_limbs(a, b) >> LIMB_BITS) as u64);
        fn carry(a) = (a.cast_signed() >> LIMB_BITS).cast_unsigned();
        fn mul(a, b) = a.wrapping_mul(b);
        fn min(a, b) = a.min(b);
        fn max(a, b) = a.max(b);
        fn leading_zeros(a) = a.leading_zeros().into();
        fn count_ones(a) = a.count_ones().into();
        fn to_double(a) = (a as f64).to_bits();
        fn floor_quotient(a, b) = floor_quotient(f64::from_bits(a), f64::from_bits(b));
    }
}

fn product_of_limbs(a: u64, b: u64) -> u128 {
    u128::from(a & LIMB_MAX) * u128::from(b & LIMB_MAX)
}

fn floor_quotient(a: f64, b: f64) -> u64 {
    let nearest = (a / b).floor();
    assert!(nearest < 2f64.powi(53));
    let was_rounded_up = nearest.mul_add(b, -a) > 0.0;
    nearest as u64 - u64::from(was_rounded_up)
}
