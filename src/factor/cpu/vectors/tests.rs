//! Holds each instruction to the model, and names the kernels that this CPU cannot run.

use std::io::{self, Write};

use fastrand::Rng;

use super::{IfmaVectors, Model, Vectors};
use crate::factor::cpu::{Instructions, Kernel};

type Lanes = [u64; Model::LANES];

#[test]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_mut, unused_variables))]
fn every_instruction_agrees_with_the_model() {
    let available = Kernel::available();
    for name in ["ifma", "avx512", "avx2"] {
        if available.iter().all(|kernel| kernel.to_string() != name) {
            // `eprintln!` would be captured, and shown only on failure.
            let notice = "this CPU lacks it, so its rings are tested on the model alone";
            writeln!(io::stderr(), "SKIPPED kernel {name}: {notice}").unwrap();
        }
    }
    let mut rng = Rng::with_seed(1);
    for kernel in available {
        for _ in 0..2000 {
            match kernel.instructions() {
                #[cfg(target_arch = "x86_64")]
                Instructions::Ifma(cpu) => {
                    check_common(cpu, &mut rng);
                    check_ifma(cpu, &mut rng);
                }
                #[cfg(target_arch = "x86_64")]
                Instructions::Avx512(cpu) => check_common(cpu, &mut rng),
                #[cfg(target_arch = "x86_64")]
                Instructions::Avx2(cpu) => check_common(cpu, &mut rng),
                Instructions::Scalar => {}
            }
        }
    }
}

#[test]
fn the_models_quotient_is_rounded_down() {
    let quotient = |a: f64, b: f64| {
        Model.floor_quotient(Model.splat(a.to_bits()), Model.splat(b.to_bits()))[0]
    };
    assert_eq!(quotient(6.0, 3.0), 2);
    // The double nearest to this quotient is an integer, just above it.
    assert_eq!(quotient(2f64.powi(54) + 4.0, 3.0), ((1 << 54) + 4) / 3);
}

macro_rules! assert_agree {
    ($cpu:ident: $($operation:ident($($argument:ident),*)),*) => {$(
        let (mut found, expected) = ([0; Model::LANES], Model.$operation($($argument),*));
        $cpu.store($cpu.$operation($($cpu.load(&$argument)),*), &mut found);
        assert_eq!(found[..C::LANES], expected[..C::LANES], "{}", stringify!($operation));
    )*};
}

fn check_common<C: Vectors>(cpu: C, rng: &mut Rng) {
    let [a, b, c] = [(); 3].map(|()| words(rng));
    let counts = a.map(|_| rng.u64(..70));
    assert_agree!(cpu: add(a, b), sub(a, b), and(a, b), xor(a, b), mul_halves(a, b), choose(a, b, c));
    assert_agree!(cpu: shift_left(a, counts), shift_right(a, counts));
    assert_eq!(cpu.signs(cpu.load(&a)), Model.signs(a) & u8::MAX >> (8 - C::LANES));
    assert_eq!(cpu.signs(cpu.splat(a[0])).count_ones() as usize, C::LANES * (a[0] >> 63) as usize);

    let double =
        |word: u64| (word.cast_signed() as f64 / 4.0 + 0.125 * f64::from(word == 0)).to_bits();
    let [a, b, c] = [a, b, c].map(|words| words.map(double));
    assert_agree!(cpu: add_doubles(a, b), sub_doubles(a, b), mul_doubles(a, b), div_doubles(a, b));
    assert_agree!(cpu: add_product(c, a, b), sub_product(c, a, b), round(a));
}

fn check_ifma<C: IfmaVectors>(cpu: C, rng: &mut Rng) {
    let [a, b, c] = [(); 3].map(|()| words(rng));
    assert_agree!(cpu: add_low(c, a, b), add_high(c, a, b), carry(a), mul(a, b), min(a, b), max(a, b));
    assert_agree!(cpu: leading_zeros(a), count_ones(a), to_double(a));
    let (dividends, divisors) = (Model.to_double(a), Model.to_double(b.map(|word| word | 1 << 12)));
    assert_agree!(cpu: floor_quotient(dividends, divisors));
}

/// Of every size and either sign.
fn words(rng: &mut Rng) -> Lanes {
    [(); _].map(|()| (rng.i64(..) >> rng.u32(..64)).cast_unsigned())
}
