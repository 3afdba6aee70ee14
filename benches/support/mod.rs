//! What the benchmarks share: seeded workloads, the peers, and medians.

// Each benchmark uses its own part of this.
#![allow(dead_code)]

mod peer;
mod workload;

use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

#[allow(unused_imports)]
pub use {
    peer::{Factored, flint, run_peer},
    workload::Workload,
};

/// Each figure is the median of this many runs, in which the contenders take turns.
pub const ROUNDS: usize = 5;

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The CPU time that all of this process's threads have used.
pub fn process_time() -> Duration {
    clock_gettime(ClockId::ProcessCPUTime).try_into().unwrap()
}
