//! Exact targets in bulk: against FLINT, on two workers, and under each cache scope.

use crate::cases::Cases;
use crate::common::{self, Server};
use crate::load::{Cost, MAX_BATCH, Rpc, Subject};
use crate::report::{self, Goal, medians};
use crate::served::process::Process;
use crate::support::{self, Workload};

pub async fn batches_against_flint() {
    // FLINT is too slow to take them all in every round, so it takes the first few.
    for (workload, count, sample) in [
        (Workload::U32, 16 * MAX_BATCH, 500_000),
        (Workload::U64, 4 * MAX_BATCH, 30_000),
        (Workload::Semi64, MAX_BATCH, 1_000),
    ] {
        let cases = Cases::exact(workload, count);
        let [ours, flint] = medians(async || {
            [cold_batches("1", &cases).await.server_cpu, flint_cpu(&cases.targets[..sample])]
        })
        .await;
        let work = format!("`BatchSolve`, exact, cold {workload}");
        report::ratio(&work, ours, ("FLINT", flint), Goal::Faster);
    }
}

/// Counts the whole process: its start, its reading and its printing.
pub async fn command_against_flint() {
    // Enough in a round to dwarf a clock tick.
    const RUNS: usize = 5;
    let numbers = Workload::U64.numbers(200_000);
    let input: String = numbers.iter().map(|n| format!("{n}\n")).collect();
    let line = |(n, primes): (&u64, Vec<u64>)| {
        primes.iter().fold(format!("{n}:"), |line, prime| format!("{line} {prime}")) + "\n"
    };
    let expected: String = numbers.iter().zip(support::flint(&numbers).factors).map(line).collect();

    let [ours, flint] = medians(async || {
        let before = Process::this().coarse_cpu_of_children();
        for _ in 0..RUNS {
            let finished = common::run(&["factor", "--workers", "1"], &input);
            assert!(finished.stdout == expected, "not FLINT's factors; {}", finished.stderr);
        }
        let cpu = Process::this().coarse_cpu_of_children() - before;
        [cpu.as_secs_f64() / (RUNS * numbers.len()) as f64, flint_cpu(&numbers[..30_000])]
    })
    .await;
    let work = "`mulgame factor --workers 1`, u64";
    report::ratio(work, ours, ("FLINT", flint), Goal::Faster);
}

pub async fn two_workers() {
    let cases = Cases::exact(Workload::Semi64, MAX_BATCH);
    let [two, one] = medians(async || {
        [cold_batches("2", &cases).await.elapsed, cold_batches("1", &cases).await.elapsed]
    })
    .await;
    let work = "one batch of cold semi64, `--workers 2`, elapsed";
    report::ratio(work, two, ("one worker", one), Goal::TimesAsFast(1.7));
}

pub async fn cache_scopes() {
    for (workload, count) in [(Workload::U64, 100_000), (Workload::Semi64, 40_000)] {
        let cold = Cases::exact(workload, count);
        let hot = cold.hot(count);
        let [all_cold, all_hot, costly_cold, costly_hot] = medians(async || {
            let all = streams("all", &cold, &hot).await;
            let costly = streams("costly", &cold, &hot).await;
            [all.0, all.1, costly.0, costly.1]
        })
        .await;
        for (state, costly, all) in [("cold", costly_cold, all_cold), ("hot", costly_hot, all_hot)]
        {
            let work = format!("`SolveStream`, {state} {workload}, `--cache-scope costly`");
            report::ratio(&work, costly, ("`all`", all), Goal::None);
        }
    }
}

async fn cold_batches(workers: &str, cases: &Cases) -> Cost {
    let server = Server::start(&["--workers", workers]).await;
    Subject::of(&server).await.measure(Rpc::Batch(MAX_BATCH), cases).await
}

/// A fresh server's CPU for each query of two streams in a row.
async fn streams(scope: &str, cold: &Cases, hot: &Cases) -> (f64, f64) {
    let server = Server::start(&["--workers", "1", "--cache-scope", scope]).await;
    let subject = Subject::of(&server).await;
    let cold = subject.measure(Rpc::Stream, cold).await;
    (cold.server_cpu, subject.measure(Rpc::Stream, hot).await.server_cpu)
}

/// In seconds for each number.
fn flint_cpu(numbers: &[u64]) -> f64 {
    support::flint(numbers).cpu.as_secs_f64() / numbers.len() as f64
}
