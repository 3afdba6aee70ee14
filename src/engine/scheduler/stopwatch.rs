//! Measures the time during which any of several things is under way.

use std::time::{Duration, Instant};

use parking_lot::Mutex;

#[derive(Default)]
pub struct Stopwatch(Mutex<State>);

#[derive(Default)]
struct State {
    under_way: usize,
    since: Option<Instant>,
    before: Duration,
}

impl Stopwatch {
    /// Returns whether it was standing still.
    pub fn start(&self) -> bool {
        let mut state = self.0.lock();
        state.under_way += 1;
        state.since.get_or_insert_with(Instant::now);
        state.under_way == 1
    }

    /// Undoes one `start`, and returns whether it now stands still.
    pub fn stop(&self) -> bool {
        let mut state = self.0.lock();
        state.under_way -= 1;
        if state.under_way == 0 {
            let since = state.since.take();
            state.before += since.map_or(Duration::ZERO, |since| since.elapsed());
        }
        state.under_way == 0
    }

    pub fn elapsed(&self) -> Duration {
        let state = self.0.lock();
        state.before + state.since.map_or(Duration::ZERO, |since| since.elapsed())
    }
}
