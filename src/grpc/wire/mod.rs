//! Between the messages of `solver.proto` and the engine's types.

mod decode;
mod encode;
mod lists;
mod number;
mod status;
mod targets;
#[cfg(test)]
mod tests;

pub use decode::{RequestLimits, text_bytes};
pub use encode::{Encoded, Responder};
pub use lists::{batch_response, factor_response, word_entries};
pub use number::{Quoted, parse_number, plain_word};
pub use status::{refusal, status};
pub use targets::FactorTargets;

/// Generated from `solver.proto`.
#[allow(clippy::large_enum_variant)]
pub mod proto {
    tonic::include_proto!("mulgame.v1");
}

/// `solver.proto`, as reflection serves it.
pub const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");
