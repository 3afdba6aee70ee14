//! Times full factorizations above 64 bits, beside PARI, and prints a Markdown table.
//!
//! Run it by `benches/run factor_big`. A further argument picks the rows whose names contain it.

mod support;

use std::env;

use fastrand::Rng;
use mulgame::internals::{Factorization, Kernel, Number, Splitter, Step};
use support::{Factored, ROUNDS, median, process_time, run_peer};

struct Workload {
    name: &'static str,
    draw: fn(&mut Rng) -> Number,
    /// The numbers in each round.
    count: usize,
    rounds: usize,
    /// Otherwise only the fastest.
    every_kernel: bool,
}

const fn workload(name: &'static str, draw: fn(&mut Rng) -> Number, count: usize) -> Workload {
    Workload { name, draw, count, rounds: ROUNDS, every_kernel: true }
}

const WORKLOADS: [Workload; 6] = [
    workload("uniform 128-bit", |rng| rng.u128(1..).into(), 300),
    workload("96-bit semiprime", |rng| semiprime(rng, 96), 200),
    workload("128-bit semiprime", |rng| semiprime(rng, 128), 30),
    workload("160-bit semiprime", |rng| semiprime(rng, 160), 4),
    Workload { every_kernel: false, ..workload("200-bit semiprime", |rng| semiprime(rng, 200), 1) },
    // PARI takes half a minute for each.
    Workload {
        every_kernel: false,
        rounds: 1,
        ..workload("230-bit semiprime", |rng| semiprime(rng, 230), 1)
    },
];

fn main() {
    // Cargo passes a flag of its own.
    let filter = env::args().skip(1).find(|argument| !argument.starts_with('-'));
    println!("| numbers | kernel | mulgame | PARI | speed-up |");
    println!("|---|---|---|---|---|");
    for workload in &WORKLOADS {
        if filter.as_ref().is_none_or(|filter| workload.name.contains(filter)) {
            measure(workload);
        }
    }
}

/// Each round draws new numbers, so that a lucky curve on one of a few cannot set the figure.
fn measure(workload: &Workload) {
    let Workload { name, draw, count, rounds, every_kernel } = *workload;
    let milliseconds_each = |run: &Factored<Number>| run.cpu.as_secs_f64() * 1e3 / count as f64;
    let mut kernels = Kernel::available();
    if !every_kernel {
        kernels.truncate(1);
    }

    let mut rng = Rng::with_seed(1);
    let (mut peer_times, mut our_times) = (Vec::new(), vec![Vec::new(); kernels.len()]);
    for _ in 0..rounds {
        let numbers: Vec<_> = (0..count).map(|_| draw(&mut rng)).collect();
        let theirs = run_peer("pari", &numbers);
        peer_times.push(milliseconds_each(&theirs));
        for (&kernel, times) in kernels.iter().zip(&mut our_times) {
            let ours = run_ours(kernel, &numbers);
            assert_eq!(ours.factors, theirs.factors, "{kernel} and PARI disagree");
            times.push(milliseconds_each(&ours));
        }
    }

    let theirs = median(peer_times);
    for (kernel, ours) in kernels.iter().zip(our_times.into_iter().map(median)) {
        let ratio = theirs / ours;
        println!("| {name} | {kernel} | {ours:.2} ms | {theirs:.2} ms | {ratio:.2}x |");
    }
}

fn run_ours(kernel: Kernel, numbers: &[Number]) -> Factored<Number> {
    let factor = |number: &Number| {
        let mut factorization = Factorization::screen(number.clone());
        let splitter = Splitter::new(kernel);
        while splitter.step(&mut factorization, &|| false) != Step::Complete {}
        let parts = factorization.parts().iter();
        parts.flat_map(|part| vec![part.base.clone(); part.exponent as usize]).collect()
    };
    let start = process_time();
    let factors = numbers.iter().map(factor).collect();
    Factored { cpu: process_time() - start, factors }
}

/// Two primes of half the size each. Their top two bits are set, so the product has all `bits`.
fn semiprime(rng: &mut Rng, bits: u32) -> Number {
    let mut prime = || loop {
        let candidate = Number::from(rng.u128(3 << (bits / 2 - 2)..1 << (bits / 2)));
        let mut factorization = Factorization::screen(candidate.clone());
        factorization.test_next(&|| false);
        if factorization.is_complete() && factorization.parts()[0].base == candidate {
            break candidate;
        }
    };
    prime() * prime()
}
