//! `mulgame solve` on a long CSV file of reach, beside `cut -d, -f1` on the same file.
//!
//! An argument replaces the number of rows.

mod support;

use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, iter, thread};

use anyhow::{Result, ensure};
use support::{ROUNDS, Workload, median};

const ROWS: usize = 10_000_000;

fn main() -> Result<()> {
    let rows = env::args().find_map(|argument| argument.parse().ok()).unwrap_or(ROWS);
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
    let [input, output] = ["targets.csv", "results.csv"].map(|name| folder.path().join(name));
    let mut cut = Command::new("cut");
    cut.args(["-d,", "-f1"]).arg(&input);
    let mut solve = Command::new(env!("CARGO_BIN_EXE_mulgame"));
    solve.args(["solve", "--game", "reach", "--format", "csv", "--input"]).arg(&input);

    println!("| targets | rows | cut | mulgame | times cut | peak memory |");
    println!("|---|--:|--:|--:|--:|--:|");
    for workload in [Workload::U32, Workload::U64] {
        let targets = workload.numbers(rows);
        write_input(&input, &targets)?;
        let (mut baseline, mut ours, mut peak_kib) = (Vec::new(), Vec::new(), 0);
        for _ in 0..ROUNDS {
            baseline.push(run(&mut cut, &output)?.seconds);
            let cost = run(&mut solve, &output)?;
            check(&output, &targets)?;
            ours.push(cost.seconds);
            peak_kib = cost.peak_kib.max(peak_kib);
        }
        let (baseline, ours) = (median(baseline), median(ours));
        let (ratio, peak_mib) = (ours / baseline, peak_kib.div_ceil(1024));
        println!(
            "| {workload} | {rows} | {baseline:.2} s | {ours:.2} s | {ratio:.1} | {peak_mib} MiB |"
        );
    }
    Ok(())
}

fn write_input(path: &Path, targets: &[u64]) -> Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    writeln!(file, "id,target")?;
    for (id, target) in targets.iter().enumerate() {
        writeln!(file, "{id},{target}")?;
    }
    // Otherwise the disk is still busy with it during the first rounds.
    Ok(file.into_inner()?.sync_all()?)
}

struct Cost {
    seconds: f64,
    peak_kib: u64,
}

fn run(command: &mut Command, output: &Path) -> Result<Cost> {
    command.stdout(File::create(output)?);
    let began = Instant::now();
    let mut child = command.spawn()?;
    let id = child.id();
    let watcher = thread::spawn(move || {
        let readings = iter::from_fn(|| peak_kib(id));
        readings.inspect(|_| thread::sleep(Duration::from_millis(10))).last().unwrap_or(0)
    });
    ensure!(child.wait()?.success(), "{command:?} failed");
    let seconds = began.elapsed().as_secs_f64();
    Ok(Cost { seconds, peak_kib: watcher.join().expect("the watcher does not panic") })
}

/// The most memory that a process has had resident. `None` once it has exited.
fn peak_kib(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}

fn check(output: &Path, targets: &[u64]) -> Result<()> {
    let mut lines = BufReader::new(File::open(output)?).lines().skip(1);
    for (id, &target) in targets.iter().enumerate() {
        let plies = plies_from(1, target);
        let outcome = if plies % 2 == 1 { "first" } else { "second" };
        let best_move = (2..=9).find(|&next| plies_from(next, target) + 1 == plies).unwrap_or(0);
        let expected = format!("{id},{target},{outcome},{best_move},{plies},");
        let found = lines.next().transpose()?;
        ensure!(found.as_ref() == Some(&expected), "found {found:?} for {expected:?}");
    }
    ensure!(lines.next().is_none(), "there are more results than rows");
    Ok(())
}

/// Works back from the target: the winner needs at most a 9, and the loser offers at least a 2.
fn plies_from(position: u64, mut target: u64) -> u32 {
    let mut plies = 0;
    while position < target {
        target = if plies % 2 == 0 { target.div_ceil(9) } else { target.div_ceil(2) };
        plies += 1;
    }
    plies
}
