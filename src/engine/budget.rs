//! How long a query may still compute. Waiting for a thread is free.

use std::time::{Duration, Instant};

use super::{Config, Error, Reason};

/// How long work with no useful bound is tried before it counts as hard, and so has to queue.
pub const SHORT_STINT: Duration = Duration::from_millis(5);

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    total: Duration,
    left: Duration,
}

impl Budget {
    pub fn new(asked: Option<Duration>, config: &Config) -> Self {
        let total = asked.unwrap_or(config.default_budget).min(config.max_budget);
        Self { total, left: total }
    }

    pub fn left(&self) -> Duration {
        self.left
    }

    pub fn is_spent(&self) -> bool {
        self.left.is_zero()
    }

    pub fn spend(&mut self, time: Duration) {
        self.left = self.left.saturating_sub(time);
    }

    /// Runs `work`, and charges for it. Its argument tells it when `stint` or the budget is over.
    pub fn spend_on<T>(
        &mut self,
        stint: Duration,
        work: impl FnOnce(&(dyn Fn() -> bool + Sync)) -> T,
    ) -> T {
        let (start, allowed) = (Instant::now(), stint.min(self.left));
        let result = work(&|| start.elapsed() >= allowed);
        self.spend(start.elapsed());
        result
    }

    pub fn exhausted(&self) -> Error {
        Reason::BudgetExhausted.because(format_args!(
            "not settled within the budget of {} ms; retry, or raise budget_ms",
            self.total.as_millis()
        ))
    }
}
