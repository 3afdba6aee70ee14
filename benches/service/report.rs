//! Medians, and the rows of the table. Times are in seconds.

use std::array;
use std::time::Duration;

use bytesize::ByteSize;

use crate::support::{ROUNDS, median};

/// The median of each figure that a round gives. A round measures a subject and then its baseline,
/// so that a slow spell of the machine falls on both.
pub async fn medians<const N: usize>(mut round: impl AsyncFnMut() -> [f64; N]) -> [f64; N] {
    let mut rounds = Vec::new();
    for _ in 0..ROUNDS {
        rounds.push(round().await);
    }
    array::from_fn(|figure| median(rounds.iter().map(|round| round[figure]).collect()))
}

pub enum Goal {
    /// At least.
    TimesAsFast(f64),
    /// At most.
    TimesTheCost(f64),
    /// By however much the CPU allows.
    Faster,
    None,
}

pub fn header() {
    println!("| work | mulgame | baseline | ratio | goal |");
    println!("|---|--:|--:|--:|--:|");
}

pub fn ratio(work: &str, ours: f64, (name, baseline): (&str, f64), goal: Goal) {
    let (speed, cost) = (baseline / ours, ours / baseline);
    let (ratio, goal) = match goal {
        Goal::TimesAsFast(goal) => {
            (format!("{speed:.1}x as fast"), judge(format!("≥ {goal}x"), speed >= goal))
        }
        Goal::TimesTheCost(goal) => {
            (format!("{cost:.2}x the cost"), judge(format!("≤ {goal}x"), cost <= goal))
        }
        Goal::Faster => (format!("{speed:.1}x as fast"), judge("≥ 1x".into(), speed >= 1.0)),
        Goal::None => (format!("{cost:.2}x the cost"), String::new()),
    };
    println!("| {work} | {} | {name}: {} | {ratio} | {goal} |", show(ours), show(baseline));
}

pub fn time(work: &str, ours: f64, limit: Option<Duration>) {
    let goal = limit.map(|limit| judge(format!("≤ {limit:?}"), ours <= limit.as_secs_f64()));
    println!("| {work} | {} | | | {} |", show(ours), goal.unwrap_or_default());
}

pub fn memory(work: &str, ours: ByteSize, (name, baseline): (&str, ByteSize)) {
    let ratio = ours.as_u64() as f64 / baseline.as_u64() as f64;
    println!("| {work} | {ours} | {name}: {baseline} | {ratio:.2}x the size | |");
}

pub fn memory_within(work: &str, ours: ByteSize, limit: ByteSize) {
    println!("| {work} | {ours} | | | {} |", judge(format!("≤ {limit}"), ours <= limit));
}

pub fn judge(goal: String, is_met: bool) -> String {
    if is_met { goal } else { goal + ", **missed**" }
}

pub fn show(seconds: f64) -> String {
    match seconds {
        ..1e-6 => format!("{:.1} ns", seconds * 1e9),
        ..1e-3 => format!("{:.2} µs", seconds * 1e6),
        ..1.0 => format!("{:.2} ms", seconds * 1e3),
        _ => format!("{seconds:.2} s"),
    }
}
