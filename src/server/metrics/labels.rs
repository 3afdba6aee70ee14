//! The labels of the `grpc_server_*` series.

use crate::server::rpc::Rpc;

pub type Labels<const N: usize> = [(&'static str, &'static str); N];

/// By their numbers, spelled as the Go middleware's dashboards expect.
#[rustfmt::skip]
pub const CODES: [&str; 17] = [
    "OK", "Canceled", "Unknown", "InvalidArgument", "DeadlineExceeded", "NotFound", "AlreadyExists",
    "PermissionDenied", "ResourceExhausted", "FailedPrecondition", "Aborted", "OutOfRange",
    "Unimplemented", "Internal", "Unavailable", "DataLoss", "Unauthenticated",
];

pub fn of_rpc(rpc: Rpc) -> Labels<3> {
    [("grpc_service", rpc.service_name()), ("grpc_method", rpc.name()), ("grpc_type", rpc.kind())]
}

pub fn of_status(rpc: Rpc, code: &'static str) -> Labels<4> {
    let [service, method, kind] = of_rpc(rpc);
    [service, method, kind, ("grpc_code", code)]
}
