//! How long a query may still compute. Waiting for a worker is free.

use std::fmt;
use std::time::{Duration, Instant};

use super::config::Config;
use super::error::{Error, Reason};

/// How long work with no useful bound is tried before it counts as hard, and needs a queue slot.
pub const SHORT_ATTEMPT: Duration = Duration::from_millis(5);

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    total: Duration,
    left: Duration,
    /// Asking for more would not help.
    is_capped: bool,
    /// When to give a partial answer, so that it arrives before the call's deadline.
    answer_by: Option<Instant>,
}

impl Budget {
    /// For work that takes microseconds a query, and is never cut short.
    pub fn unlimited() -> Self {
        Self { total: Duration::MAX, left: Duration::MAX, is_capped: true, answer_by: None }
    }

    pub fn new(asked: Option<Duration>, deadline: Option<Instant>, config: &Config) -> Self {
        let total = asked.unwrap_or(config.default_budget).min(config.max_budget);
        let answer_by = deadline.map(|deadline| {
            let time = deadline.saturating_duration_since(Instant::now());
            let margin = (time / 8).clamp(Duration::from_millis(50), Duration::from_millis(500));
            deadline - margin.min(time / 2)
        });
        Self { total, left: total, is_capped: total == config.max_budget, answer_by }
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

    /// The same budget, with no more than `time` left.
    pub fn up_to(self, time: Duration) -> Self {
        Self { left: self.left.min(time), ..self }
    }

    /// How much longer a partial answer can be improved, if the call has a deadline.
    pub fn time_to_answer(&self) -> Duration {
        self.answer_by.map_or(Duration::MAX, |by| by.saturating_duration_since(Instant::now()))
    }

    pub fn exhausted(&self) -> Error {
        self.exhausted_after("")
    }

    /// `progress` is empty, or a clause that ends in a semicolon and a space.
    pub fn exhausted_after(&self, progress: impl fmt::Display) -> Error {
        let advice = if self.is_capped {
            "that is the most that the server allows (--max-budget)"
        } else {
            "raise budget_ms"
        };
        let milliseconds = self.total.as_millis();
        Reason::BudgetExhausted.because(format_args!(
            "not settled within the budget of {milliseconds} ms; {progress}{advice}"
        ))
    }
}
