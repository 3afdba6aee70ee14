//! Tells a client's retry policy, which sees only the code, when a retry is in vain.

use tonic::metadata::MetadataValue;
use tonic::{Code, Status};

/// By gRPC's design for retries (gRFC A6), a negative wait forbids the retry.
const PUSHBACK: &str = "grpc-retry-pushback-ms";

pub fn on_retrying(mut status: Status) -> Status {
    if !may_succeed_again(&status) {
        status.metadata_mut().insert(PUSHBACK, MetadataValue::from_static("-1"));
    }
    status
}

fn may_succeed_again(status: &Status) -> bool {
    let reason = status.message().split_once(':').map(|(reason, _)| reason);
    match status.code() {
        // Another replica may be up, and a retry builds on the factors found so far.
        Code::Unavailable | Code::DeadlineExceeded | Code::Cancelled => true,
        // These two depend on the load. The others are limits that the request itself is past.
        Code::ResourceExhausted => matches!(reason, Some("QUEUE_FULL" | "TOO_MUCH_BUFFERED")),
        _ => false,
    }
}
