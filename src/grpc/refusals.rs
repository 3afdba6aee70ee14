//! The statuses that the server gives calls for reasons of its own, whatever their queries.

use std::fmt;

use tonic::metadata::MetadataValue;
use tonic::{Code, Status};

use crate::grpc::wire::refusal;

pub fn shutting_down() -> Status {
    refusal(
        Code::Unavailable,
        "SHUTTING_DOWN",
        "the server is closing this connection; resend what has no response",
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

pub fn too_much_buffered() -> Status {
    let message = "the server is short of memory (--max-buffered), and this caller holds the most; \
                   read the responses, or make fewer calls at once";
    refusal(Code::ResourceExhausted, "TOO_MUCH_BUFFERED", message)
}

// The rest are faults in speaking gRPC. They have the codes that its specification gives them, and
// no reason.

#[cold]
pub fn malformed(cause: impl fmt::Display) -> Status {
    Status::internal(format!("the request is not valid gRPC: {cause}"))
}

pub fn unknown_method() -> Status {
    Status::unimplemented("the server has no such method")
}

pub fn unknown_encoding() -> Status {
    let mut status = Status::unimplemented("grpc-encoding must be gzip or identity");
    let accepted = MetadataValue::from_static("gzip,identity");
    status.metadata_mut().insert("grpc-accept-encoding", accepted);
    status
}
