//! Prometheus metrics. Every label comes from a fixed list, never from a caller.

mod engine;
mod exporter;
mod labels;
mod registry;

pub use exporter::serve;
pub use registry::Metrics;
