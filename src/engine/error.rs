//! Why a query failed.

use std::fmt;

use crate::game::{Limits, Refusal};

/// A stable name for callers to branch on. `docs/api.md` lists each with its status code.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, strum::EnumCount, strum::EnumIter, strum::IntoStaticStr,
)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Reason {
    InvalidGame,
    InvalidTarget,
    InvalidPosition,
    InvalidMultipliers,
    InvalidDetails,
    InvalidKnownFactor,
    NumberTooLarge,
    RequestTooLarge,
    BudgetExhausted,
    QueueFull,
    TooManyStates,
    ResponseTooLarge,
    TooMuchBuffered,
    Internal,
}

impl Reason {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// `message` names the field, the value and what would be accepted.
    #[cold]
    pub fn because(self, message: impl fmt::Display) -> Error {
        Error { reason: self, message: message.to_string() }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}: {message}", reason.name())]
pub struct Error {
    pub reason: Reason,
    pub message: String,
}

impl Error {
    /// The panic hook has already logged the cause.
    pub fn panicked() -> Self {
        Reason::Internal.because("the solver failed on this query; the server's log has the cause")
    }

    /// Says why a solver gave up.
    pub(super) fn refused(refusal: Refusal, limits: &Limits) -> Self {
        match refusal {
            Refusal::TooLarge => Self::response_too_large(limits.max_bytes),
            Refusal::TooManyStates => Reason::TooManyStates.because(format_args!(
                "the search needs more than {} states (--max-states); \
                 use fewer multipliers or a smaller target",
                limits.max_states
            )),
            Refusal::Stopped => Reason::BudgetExhausted.because("the search was stopped"),
        }
    }

    pub fn response_too_large(max_bytes: usize) -> Self {
        Reason::ResponseTooLarge.because(format_args!(
            "the response would exceed {max_bytes} bytes (--max-response-size); ask for less"
        ))
    }
}
