//! The RPCs that the server knows, and their labels in the `grpc_server_*` series.

use tonic::Code;

use super::Labels;
use crate::server::SERVICE;

const HEALTH: &str = "grpc.health.v1.Health";

/// Service, method and type. The last row stands for every other path.
const METHODS: [(&str, &str, &str); 9] = [
    (SERVICE, "Solve", "unary"),
    (SERVICE, "SolveStream", "bidi_stream"),
    (SERVICE, "BatchSolve", "unary"),
    (SERVICE, "GetStats", "unary"),
    (HEALTH, "Check", "unary"),
    (HEALTH, "Watch", "server_stream"),
    ("grpc.reflection.v1.ServerReflection", "ServerReflectionInfo", "bidi_stream"),
    ("grpc.reflection.v1alpha.ServerReflection", "ServerReflectionInfo", "bidi_stream"),
    ("unknown", "unknown", "unknown"),
];

/// By their numbers, spelled as the Go middleware's dashboards expect.
#[rustfmt::skip]
const CODES: [&str; 17] = [
    "OK", "Canceled", "Unknown", "InvalidArgument", "DeadlineExceeded", "NotFound", "AlreadyExists",
    "PermissionDenied", "ResourceExhausted", "FailedPrecondition", "Aborted", "OutOfRange",
    "Unimplemented", "Internal", "Unavailable", "DataLoss", "Unauthenticated",
];

#[derive(Clone, Copy)]
pub struct Method(usize);

impl Method {
    pub fn at(path: &str) -> Self {
        let asked = path.strip_prefix('/').and_then(|path| path.split_once('/'));
        let known =
            METHODS.iter().position(|&(service, method, _)| asked == Some((service, method)));
        Self(known.unwrap_or(METHODS.len() - 1))
    }

    pub fn is_solver(self) -> bool {
        METHODS[self.0].0 == SERVICE
    }

    pub fn is_health(self) -> bool {
        METHODS[self.0].0 == HEALTH
    }

    pub fn name(self) -> &'static str {
        METHODS[self.0].1
    }

    pub(super) fn all() -> impl Iterator<Item = Self> {
        (0..METHODS.len()).map(Self)
    }

    pub(super) fn index(self) -> usize {
        self.0
    }

    pub(super) fn labels(self) -> Labels<3> {
        let (service, method, kind) = METHODS[self.0];
        [("grpc_service", service), ("grpc_method", method), ("grpc_type", kind)]
    }

    pub(super) fn labels_with(self, code: Code) -> Labels<4> {
        let [service, method, kind] = self.labels();
        [service, method, kind, ("grpc_code", CODES[code as usize])]
    }
}
