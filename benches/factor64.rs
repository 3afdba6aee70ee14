//! Times 64-bit factoring on one thread beside FLINT's `n_factor`, and prints a Markdown table.

mod support;

use std::hint::black_box;

use mulgame::internals::{
    Depth, Kernel, Kind, Outcome, Part, WordFactorer, WordFactors, exact_outcome,
};
use support::{ROUNDS, Workload, flint, median, process_time};

/// What the engine hands to a worker at a time.
const SLICE: usize = 4096;

#[derive(Clone, Copy)]
enum Work {
    Bulk,
    Outcomes,
    OneAtATime,
}

fn main() {
    let kernels = Kernel::available();
    let mut rows: Vec<_> = kernels.iter().map(|&kernel| (Work::Bulk, kernel)).collect();
    rows.push((Work::Outcomes, Kernel::fastest()));
    rows.extend(kernels.iter().map(|&kernel| (Work::OneAtATime, kernel)));

    let mut table = vec![String::new(); 1 + rows.len()];
    for (workload, count) in Workload::ALL.into_iter().zip([1 << 20, 1 << 16, 1 << 12]) {
        let numbers = workload.numbers(count);
        let mut seconds = vec![Vec::new(); table.len()];
        for _ in 0..ROUNDS {
            let theirs = flint(&numbers);
            seconds[0].push(theirs.cpu.as_secs_f64());
            for (&(work, kernel), seconds) in rows.iter().zip(&mut seconds[1..]) {
                check(work, kernel, &numbers, &theirs.factors);
                let start = process_time();
                run(work, kernel, &numbers, |factors| {
                    _ = black_box(outcome_if_asked(work, factors))
                });
                seconds.push((process_time() - start).as_secs_f64());
            }
        }
        let each: Vec<_> =
            seconds.into_iter().map(|seconds| median(seconds) * 1e9 / count as f64).collect();
        table[0] += &format!(" {:.0} ns |", each[0]);
        for (cells, ours) in table.iter_mut().zip(&each).skip(1) {
            *cells += &format!(" {ours:.0} ns, {:.1}x |", each[0] / ours);
        }
    }

    println!("| work | kernel | u32 | u64 | semi64 |\n|---|---|---|---|---|");
    println!("| FLINT `n_factor` | |{}", table[0]);
    for ((work, kernel), cells) in rows.into_iter().zip(&table[1..]) {
        let work = match work {
            Work::Bulk => "factorization in bulk",
            Work::Outcomes => "exact outcomes in bulk",
            Work::OneAtATime => "factorization, one at a time",
        };
        println!("| {work} | {kernel} |{cells}");
    }
}

fn run(work: Work, kernel: Kernel, numbers: &[u64], mut take: impl FnMut(&WordFactors)) {
    let (mut factorer, mut results) = (WordFactorer::new(kernel), Vec::new());
    for slice in numbers.chunks(if matches!(work, Work::OneAtATime) { 1 } else { SLICE }) {
        results.clear();
        if matches!(work, Work::Outcomes) {
            factorer.screen(slice, &mut results);
            factorer.refine(&mut results, Depth::Unlimited, |_, it| {
                exact_outcome(it.parts()).is_some()
            });
        } else {
            factorer.factor(slice, &mut results);
        }
        results.iter().for_each(&mut take);
    }
}

fn outcome_if_asked(work: Work, factors: &WordFactors) -> Option<Outcome> {
    matches!(work, Work::Outcomes).then(|| exact_outcome(factors.parts()))?
}

/// The same work as is timed, with every answer held to FLINT's factors.
fn check(work: Work, kernel: Kernel, numbers: &[u64], primes: &[Vec<u64>]) {
    let mut primes = primes.iter();
    run(work, kernel, numbers, |ours| {
        let part =
            |run: &[u64]| Part { base: run[0], exponent: run.len() as u32, kind: Kind::Prime };
        let theirs: Vec<_> = primes.next().unwrap().chunk_by(u64::eq).map(part).collect();
        match work {
            Work::Outcomes => assert_eq!(
                exact_outcome(ours.parts()),
                exact_outcome(theirs.into_iter()),
                "{ours:?}"
            ),
            _ => assert!(ours.parts().eq(theirs), "{ours:?}"),
        }
    });
    assert!(primes.next().is_none());
}
