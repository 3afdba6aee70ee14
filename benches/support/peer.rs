//! Runs the programs in `benches/peers/`, which `benches/run` compiles.

use std::env;
use std::fmt::{Debug, Display};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::{Command, Stdio};
use std::str::FromStr;
use std::time::Duration;

pub struct Factored<N> {
    /// For the factoring alone, without reading or printing.
    pub cpu: Duration,
    /// The primes of each number, ascending and with repeats.
    pub factors: Vec<Vec<N>>,
}

/// FLINT's `n_factor`.
pub fn flint(numbers: &[u64]) -> Factored<u64> {
    run_peer("flint", numbers)
}

pub fn run_peer<N: Display + FromStr<Err: Debug> + Ord>(name: &str, numbers: &[N]) -> Factored<N> {
    let folder = env::var_os("MULGAME_BENCH_PEERS").expect("run the benchmarks by benches/run");
    let mut command = Command::new(Path::new(&folder).join(name));
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    // A peer reads everything before it prints anything.
    let mut input = BufWriter::new(child.stdin.take().unwrap());
    numbers.iter().for_each(|number| writeln!(input, "{number}").unwrap());
    drop(input);
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{name} failed: {}", output.status);

    let text = String::from_utf8(output.stdout).unwrap();
    let (nanoseconds, rows) = text.split_once('\n').unwrap();
    let primes = |row: &str| {
        let mut primes: Vec<N> = row.split_whitespace().map(|it| it.parse().unwrap()).collect();
        primes.sort();
        primes
    };
    let factors: Vec<_> = rows.lines().map(primes).collect();
    assert_eq!(factors.len(), numbers.len());
    Factored { cpu: Duration::from_nanos(nanoseconds.parse().unwrap()), factors }
}
