//! The status of a call that fails as a whole.

use std::collections::HashMap;
use std::fmt;

use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use crate::engine::{Error, Reason};

/// Chosen for what the caller should do next: mend the request, retry, or ask for less.
pub fn code(reason: Reason) -> Code {
    match reason {
        Reason::InvalidGame
        | Reason::InvalidTarget
        | Reason::InvalidPosition
        | Reason::InvalidMultipliers
        | Reason::InvalidDetails
        | Reason::InvalidKnownFactor
        | Reason::NumberTooLarge
        | Reason::RequestTooLarge => Code::InvalidArgument,
        Reason::BudgetExhausted => Code::DeadlineExceeded,
        Reason::QueueFull
        | Reason::TooMuchBuffered
        | Reason::TooManyStates
        | Reason::ResponseTooLarge => Code::ResourceExhausted,
        Reason::Internal => Code::Internal,
    }
}

pub fn status(error: Error) -> Status {
    refusal(code(error.reason), error.reason.name(), error.message)
}

/// "REASON: message", with the reason again in a `google.rpc.ErrorInfo`.
pub fn refusal(code: Code, reason: &str, message: impl fmt::Display) -> Status {
    let details = ErrorDetails::with_error_info(reason, "mulgame", HashMap::new());
    Status::with_error_details(code, format!("{reason}: {message}"), details)
}
