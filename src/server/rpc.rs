//! The table of methods. It is built from the descriptors, so that none can be forgotten.

use std::sync::LazyLock;

use prost::Message;
use prost_types::{FileDescriptorSet, MethodDescriptorProto};
use tonic_reflection::pb::{v1, v1alpha};

use crate::grpc::wire::{DESCRIPTORS, proto};

/// The solver's full name.
pub const SERVICE: &str = proto::solver_service_server::SERVICE_NAME;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Service {
    Solver,
    Health,
    Reflection,
    /// Stands for every path that names no method.
    Unknown,
}

/// A method of one of the services.
#[derive(Clone, Copy)]
pub struct Rpc(&'static Row);

struct Row {
    index: usize,
    service: Service,
    service_name: String,
    name: String,
    kind: &'static str,
}

/// The last row is that of [`Service::Unknown`].
static TABLE: LazyLock<Vec<Row>> = LazyLock::new(|| {
    let mut rows = Vec::new();
    let mut add = |service, service_name: &str, name: &str, kind| {
        let (service_name, name) = (service_name.to_owned(), name.to_owned());
        rows.push(Row { index: rows.len(), service, service_name, name, kind });
    };
    for (service, descriptors) in [
        (Service::Solver, DESCRIPTORS),
        (Service::Health, tonic_health::pb::FILE_DESCRIPTOR_SET),
        (Service::Reflection, v1::FILE_DESCRIPTOR_SET),
        (Service::Reflection, v1alpha::FILE_DESCRIPTOR_SET),
    ] {
        let set = FileDescriptorSet::decode(descriptors).expect("they were compiled in");
        for file in &set.file {
            for described in &file.service {
                let service_name = format!("{}.{}", file.package(), described.name());
                for method in &described.method {
                    add(service, &service_name, method.name(), kind(method));
                }
            }
        }
    }
    add(Service::Unknown, "unknown", "unknown", "unknown");
    rows
});

fn kind(method: &MethodDescriptorProto) -> &'static str {
    match (method.client_streaming(), method.server_streaming()) {
        (false, false) => "unary",
        (false, true) => "server_stream",
        (true, false) => "client_stream",
        (true, true) => "bidi_stream",
    }
}

impl Rpc {
    /// The method at `/package.Service/Method`.
    pub fn at(path: &str) -> Self {
        let asked = path.strip_prefix('/').and_then(|path| path.split_once('/'));
        let known = Self::all().find(|rpc| asked == Some((rpc.service_name(), rpc.name())));
        known.unwrap_or(Self(&TABLE[TABLE.len() - 1]))
    }

    pub fn all() -> impl Iterator<Item = Self> {
        TABLE.iter().map(Self)
    }

    /// Its place in [`Self::all`].
    pub fn index(self) -> usize {
        self.0.index
    }

    pub fn service(self) -> Service {
        self.0.service
    }

    /// With its package.
    pub fn service_name(self) -> &'static str {
        &self.0.service_name
    }

    pub fn name(self) -> &'static str {
        &self.0.name
    }

    pub fn is_unary(self) -> bool {
        self.0.kind == "unary"
    }

    /// `unary`, `server_stream`, `client_stream` or `bidi_stream`.
    pub fn kind(self) -> &'static str {
        self.0.kind
    }
}
