//! Times full factorizations above 64 bits, beside PARI and FLINT, and prints a Markdown table.
//!
//! Run it by `benches/run factor_big`. A further argument picks the rows whose names contain it.

mod support;

use std::env;

use fastrand::Rng;
use mulgame::internals::{Factorization, Kernel, Number, Step, Stint};
use support::{Factored, ROUNDS, median, process_time, run_peer};

struct Workload {
    name: &'static str,
    draw: fn(&mut Rng) -> Number,
    /// The numbers in each round.
    count: usize,
    peer: Peer,
    /// The sieve ignores the kernel, so where it does most of the work one is enough.
    every_kernel: bool,
}

#[derive(Clone, Copy)]
struct Peer {
    name: &'static str,
    program: &'static str,
}

const PARI: Peer = Peer { name: "PARI", program: "pari" };
const FLINT: Peer = Peer { name: "FLINT", program: "fmpz" };

const WORKLOADS: [Workload; 4] = [
    Workload {
        name: "uniform 128-bit",
        draw: |rng| rng.u128(1..).into(),
        count: 300,
        peer: PARI,
        every_kernel: true,
    },
    Workload {
        name: "128-bit semiprime",
        draw: |rng| semiprime(rng, 128),
        count: 50,
        peer: PARI,
        every_kernel: true,
    },
    Workload {
        name: "160-bit semiprime",
        draw: |rng| semiprime(rng, 160),
        count: 8,
        peer: FLINT,
        every_kernel: false,
    },
    Workload {
        name: "200-bit semiprime",
        draw: |rng| semiprime(rng, 200),
        count: 2,
        peer: FLINT,
        every_kernel: false,
    },
];

fn main() {
    // Cargo passes a flag of its own.
    let filter = env::args().skip(1).find(|argument| !argument.starts_with('-'));
    println!("| numbers | kernel | mulgame | peer | peer's time | speed-up |");
    println!("|---|---|---|---|---|---|");
    for workload in &WORKLOADS {
        if filter.as_ref().is_none_or(|filter| workload.name.contains(filter)) {
            measure(workload);
        }
    }
}

/// Each round draws new numbers, so that a lucky curve on one of a few cannot set the figure.
fn measure(workload: &Workload) {
    let Workload { name, draw, count, peer, every_kernel } = *workload;
    let milliseconds_each = |run: &Factored<Number>| run.cpu.as_secs_f64() * 1e3 / count as f64;
    let mut kernels = Kernel::available();
    if !every_kernel {
        kernels.truncate(1);
    }

    let mut rng = Rng::with_seed(1);
    let (mut peer_times, mut our_times) = (Vec::new(), vec![Vec::new(); kernels.len()]);
    for _ in 0..ROUNDS {
        let numbers: Vec<_> = (0..count).map(|_| draw(&mut rng)).collect();
        let theirs = run_peer(peer.program, &numbers);
        peer_times.push(milliseconds_each(&theirs));
        for (&kernel, times) in kernels.iter().zip(&mut our_times) {
            let ours = run_ours(kernel, &numbers);
            assert_eq!(ours.factors, theirs.factors, "{kernel} and {} disagree", peer.name);
            times.push(milliseconds_each(&ours));
        }
    }

    let (peer, theirs) = (peer.name, median(peer_times));
    for (kernel, ours) in kernels.iter().zip(our_times.into_iter().map(median)) {
        let ratio = theirs / ours;
        println!("| {name} | {kernel} | {ours:.2} ms | {peer} | {theirs:.2} ms | {ratio:.2}x |");
    }
}

fn run_ours(kernel: Kernel, numbers: &[Number]) -> Factored<Number> {
    let factor = |number: &Number| {
        let mut factorization = Factorization::screen(number.clone());
        while factorization.advance(kernel, Stint::Long, &|| false) != Step::Complete {}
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
        factorization.test_one();
        if factorization.is_complete() && factorization.parts()[0].base == candidate {
            break candidate;
        }
    };
    prime() * prime()
}
