//! Protobuf's JSON mapping, which `prost-reflect` derives from the descriptors.

mod pieces;
mod screen;

use std::fmt;
use std::sync::LazyLock;

use bytes::Bytes;
use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage, MessageDescriptor, MethodDescriptor};
use tonic::{Code, Status};

use crate::engine::Call;
use crate::grpc::wire::{DESCRIPTORS, RequestLimits, refusal, status};
use crate::server::rpc::Rpc;

/// The largest message that a network thread converts.
const INLINE_BYTES: usize = 2 << 10;
/// More than the fields of any request.
const MAX_FIELDS: usize = 32;
/// The most that an error repeats of the parser's message, which may quote the caller's text.
const MAX_CAUSE_CHARS: usize = 200;

static POOL: LazyLock<DescriptorPool> = LazyLock::new(|| {
    let mut pool = DescriptorPool::new();
    for descriptors in [DESCRIPTORS, tonic_health::pb::FILE_DESCRIPTOR_SET] {
        pool.decode_file_descriptor_set(descriptors).expect("they were compiled in");
    }
    pool
});

/// From JSON to protobuf.
pub async fn read_request(
    call: &Call,
    rpc: Rpc,
    json: Bytes,
    limits: &RequestLimits,
) -> Result<Bytes, Status> {
    // Twice what any request may have, so that one just over a limit is told which.
    let max_values = [limits.batch_targets, limits.set_values, limits.known_factors, MAX_FIELDS]
        .into_iter()
        .fold(0, usize::saturating_add)
        .saturating_mul(2);
    let (descriptor, is_small) = (method(rpc).input(), json.len() <= INLINE_BYTES);
    let convert = move || parse(descriptor, &json, max_values);
    if is_small { convert() } else { call.run(convert).await.map_err(status)? }
}

/// From protobuf to JSON.
pub async fn write_response(call: &Call, rpc: Rpc, message: Bytes) -> Result<Bytes, Status> {
    let (descriptor, length) = (method(rpc).output(), message.len());
    if length <= INLINE_BYTES {
        return Ok(pieces::to_json(descriptor, &message).into());
    }
    let state = (Vec::new(), call.hold(length));
    let pieces = call.run(move || pieces::split(&descriptor, message)).await.map_err(status)?;
    let written = call.fold(pieces.into_iter(), state, move |(json, held), piece| {
        piece.write(json);
        held.resize(length + json.len());
    });
    Ok(written.await.map_err(status)?.0.into())
}

pub fn invalid_body(cause: impl fmt::Display) -> Status {
    refusal(Code::InvalidArgument, "INVALID_BODY", cause)
}

fn method(rpc: Rpc) -> MethodDescriptor {
    let service = POOL.get_service_by_name(rpc.service_name());
    let method = service.and_then(|all| all.methods().find(|each| each.name() == rpc.name()));
    method.expect("the pool has every service with a unary method")
}

/// An unknown field is an error, since a misspelled one would change the question.
fn parse(descriptor: MessageDescriptor, json: &[u8], max_values: usize) -> Result<Bytes, Status> {
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let name = descriptor.name().to_owned();
    let explain = |error: serde_json::Error| {
        let (place, text) =
            (format!(" at line {} column {}", error.line(), error.column()), error.to_string());
        let cause: String = text.trim_end_matches(&place).chars().take(MAX_CAUSE_CHARS).collect();
        invalid_body(format_args!("the body is not a {name} in JSON: {cause}{place}"))
    };
    if screen::count_values(json).map_err(explain)? > max_values {
        let message = format_args!(
            "the body has over {max_values} values, far more than any request may \
             (--max-batch-targets, --max-set-values, --max-known-factors)"
        );
        return Err(refusal(Code::InvalidArgument, "REQUEST_TOO_LARGE", message));
    }
    let mut reader = serde_json::Deserializer::from_slice(json);
    let message = DynamicMessage::deserialize(descriptor, &mut reader).map_err(explain)?;
    Ok(message.encode_to_vec().into())
}
