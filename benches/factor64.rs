//! Times 64-bit factoring on one thread beside FLINT's `n_factor`, and prints a Markdown table.

mod support;

use std::hint::black_box;

use mulgame::internals::{
    BatchMethod, Depth, Game, Kernel, Kind, Multipliers, Outcome, Part, PrimeRules, Rules,
    WordFactorer, WordFactors,
};
use support::{ROUNDS, Workload, flint, median, process_time};

#[derive(Clone, Copy)]
enum Work {
    Bulk,
    Outcomes,
    OneAtATime,
}

fn main() {
    let kernels = Kernel::available();
    let mut rows: Vec<_> = kernels.iter().map(|&kernel| (Work::Bulk, kernel)).collect();
    rows.extend(kernels.iter().map(|&kernel| (Work::Outcomes, kernel)));
    rows.extend(kernels.iter().map(|&kernel| (Work::OneAtATime, kernel)));

    let mut table = vec![String::new(); 1 + rows.len()];
    for (workload, count) in Workload::ALL.into_iter().zip([1 << 19, 1 << 15, 1 << 12, 1 << 13]) {
        let numbers = workload.numbers(count);
        let mut seconds = vec![Vec::new(); table.len()];
        for round in 0..ROUNDS {
            let theirs = flint(&numbers);
            seconds[0].push(theirs.cpu.as_secs_f64());
            for (&(work, kernel), seconds) in rows.iter().zip(&mut seconds[1..]) {
                if round == 0 {
                    check(work, kernel, &numbers, &theirs.factors);
                }
                let start = process_time();
                run(work, kernel, &numbers, |_, answer| _ = black_box(answer));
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

    println!("| work | kernel | u32 | u64 | semi64 | semi52 |\n|---|---|---|---|---|---|");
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

enum Answer<'a> {
    Factors(&'a WordFactors),
    Outcome(Option<Outcome>),
}

fn exact_game() -> PrimeRules {
    let rules = Rules { game: Game::Exact, multipliers: Multipliers::Default, misere: false };
    let BatchMethod::Factors(rules) = rules.batch_method() else { unreachable!() };
    rules
}

/// Hands `take` the index and the answer of each number, but for the plain ties among outcomes.
fn run(work: Work, kernel: Kernel, numbers: &[u64], mut take: impl FnMut(usize, Answer)) {
    let (mut factorer, rules) = (WordFactorer::new(kernel), exact_game());
    let (mut kept, mut entries) = (Vec::new(), Vec::new());
    let slice_len = if matches!(work, Work::OneAtATime) { 1 } else { kernel.slice_len() };
    for (start, slice) in (0..).step_by(slice_len).zip(numbers.chunks(slice_len)) {
        kept.clear();
        entries.clear();
        if matches!(work, Work::Outcomes) {
            factorer.screen_with_fewer_primes(
                slice,
                rules.primes_that_tie(),
                &mut kept,
                &mut entries,
            );
            factorer.refine(&mut entries, Depth::Unlimited, |_, it| {
                rules.outcome(it.parts()).is_some()
            });
            for (index, entry) in kept.iter().zip(&entries) {
                take(start + index, Answer::Outcome(rules.outcome(entry.parts())));
            }
        } else {
            factorer.factor(slice, &mut entries);
            (start..).zip(&entries).for_each(|(index, entry)| take(index, Answer::Factors(entry)));
        }
    }
}

/// The same work as is timed, with every answer held to FLINT's factors.
fn check(work: Work, kernel: Kernel, numbers: &[u64], primes: &[Vec<u64>]) {
    let part = |run: &[u64]| Part { base: run[0], exponent: run.len() as u32, kind: Kind::Prime };
    let parts = |index: usize| primes[index].chunk_by(u64::eq).map(part).collect::<Vec<_>>();
    let outcome = |index| exact_game().outcome(parts(index).into_iter());
    let mut is_answered = vec![false; numbers.len()];
    run(work, kernel, numbers, |index, answer| {
        is_answered[index] = true;
        match answer {
            Answer::Factors(ours) => assert!(ours.parts().eq(parts(index)), "{ours:?}"),
            Answer::Outcome(ours) => assert_eq!(ours, outcome(index), "{}", numbers[index]),
        }
    });
    for index in (0..numbers.len()).filter(|&index| !is_answered[index]) {
        let is_plain_tie = matches!(work, Work::Outcomes) && outcome(index) == Some(Outcome::Tie);
        assert!(is_plain_tie, "{} has no answer", numbers[index]);
    }
}
