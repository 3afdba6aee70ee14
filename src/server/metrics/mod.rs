//! Prometheus metrics. Every label comes from a fixed list or the token file, never from a caller.

mod access;
mod callers;
mod engine;
mod exporter;
mod labels;
mod output;
#[cfg(target_os = "linux")]
mod process;
mod registry;

pub use exporter::serve;
pub use registry::Metrics;
