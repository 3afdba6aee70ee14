//! The statuses that the server gives calls for reasons of its own, whatever their queries.

use tonic::{Code, Status};

use crate::grpc::wire::refusal;

pub fn shutting_down() -> Status {
    refusal(
        Code::Unavailable,
        "SHUTTING_DOWN",
        "the server is shutting down; resend what has no response",
    )
}

pub fn too_many_connections(limit: usize) -> Status {
    let message =
        format_args!("the server is at its limit of {limit} connections (--max-connections)");
    refusal(Code::Unavailable, "TOO_MANY_CONNECTIONS", message)
}

pub fn unauthenticated() -> Status {
    let message = "send a valid token in the metadata, as \"authorization: Bearer TOKEN\"";
    refusal(Code::Unauthenticated, "UNAUTHENTICATED", message)
}

pub fn deadline_exceeded() -> Status {
    refusal(Code::DeadlineExceeded, "DEADLINE_EXCEEDED", "the call's deadline has passed")
}

pub fn message_too_large(limit: usize) -> Status {
    let message =
        format_args!("a request may have {limit} bytes, uncompressed (--max-message-size)");
    refusal(Code::ResourceExhausted, "MESSAGE_TOO_LARGE", message)
}
