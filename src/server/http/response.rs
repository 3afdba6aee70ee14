//! Responses, and errors as Connect writes them.

use std::fmt;

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::header::{CONTENT_LENGTH, CONTENT_TYPE, WWW_AUTHENTICATE};
use http::{HeaderValue, StatusCode};
use http_body::Frame;
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full, StreamBody};
use prost::Message;
use serde::Serialize;
use serde_json::json;
use tokio::sync::mpsc;
use tonic::{Code, Status};

pub const JSON: &str = "application/json";
pub const PROTOBUF: &str = "application/proto";

/// The most of a call's response that hyper is given at once.
pub const CHUNK_BYTES: usize = 16 << 10;

pub type Response = http::Response<UnsyncBoxBody<Bytes, CutShort>>;

#[derive(Debug, thiserror::Error)]
#[error("the call ended before its response was read")]
pub struct CutShort;

pub fn whole(status: StatusCode, content_type: &'static str, body: impl Into<Bytes>) -> Response {
    let body = Full::new(body.into()).map_err(|never| match never {});
    let mut response = Response::new(body.boxed_unsync());
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

/// A response whose body of `length` bytes is yet to be sent. It fails if the sender stops short.
pub fn in_chunks(content_type: &'static str, length: usize) -> (Response, mpsc::Sender<Bytes>) {
    let (sender, mut receiver) = mpsc::channel::<Bytes>(1);
    let chunks = stream::poll_fn(move |cx| receiver.poll_recv(cx).map(Some));
    let frames = chunks
        .take(length.div_ceil(CHUNK_BYTES))
        .map(|chunk| chunk.map(Frame::data).ok_or(CutShort));
    let mut response = whole(StatusCode::OK, content_type, "");
    *response.body_mut() = StreamBody::new(frames).boxed_unsync();
    response.headers_mut().insert(CONTENT_LENGTH, length.into());
    (response, sender)
}

#[derive(Serialize)]
struct Error<'a> {
    code: &'a str,
    message: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    details: Vec<serde_json::Value>,
}

/// The failure of a call, with the same message and details as over gRPC.
pub fn error(status: &Status) -> Response {
    let (code, http_status) = spelling(status.code());
    let detail = |any: &prost_types::Any| {
        let name = any.type_url.rsplit('/').next();
        json!({ "type": name, "value": BASE64_STANDARD_NO_PAD.encode(&any.value) })
    };
    let details = tonic_types::pb::Status::decode(status.details()).unwrap_or_default().details;
    let details = details.iter().map(detail).collect();
    let error = serde_json::to_vec(&Error { code, message: status.message(), details });
    let mut response = whole(http_status, JSON, error.expect("it holds only strings"));
    if status.code() == Code::Unauthenticated {
        response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}

/// Refuses a request that is no call at all, with a status of HTTP's own.
pub fn refuse(status: StatusCode, code: Code, message: impl fmt::Display) -> Response {
    let mut response = error(&Status::new(code, message.to_string()));
    *response.status_mut() = status;
    response
}

/// Connect's name and HTTP status for each code.
fn spelling(code: Code) -> (&'static str, StatusCode) {
    let (name, status) = match code {
        Code::Cancelled => ("canceled", 499),
        Code::Ok | Code::Unknown => ("unknown", 500),
        Code::InvalidArgument => ("invalid_argument", 400),
        Code::DeadlineExceeded => ("deadline_exceeded", 504),
        Code::NotFound => ("not_found", 404),
        Code::AlreadyExists => ("already_exists", 409),
        Code::PermissionDenied => ("permission_denied", 403),
        Code::ResourceExhausted => ("resource_exhausted", 429),
        Code::FailedPrecondition => ("failed_precondition", 400),
        Code::Aborted => ("aborted", 409),
        Code::OutOfRange => ("out_of_range", 400),
        Code::Unimplemented => ("unimplemented", 501),
        Code::Internal => ("internal", 500),
        Code::Unavailable => ("unavailable", 503),
        Code::DataLoss => ("data_loss", 500),
        Code::Unauthenticated => ("unauthenticated", 401),
    };
    (name, StatusCode::from_u16(status).expect("it has three digits"))
}
