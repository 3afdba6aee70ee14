//! Reads the headers of a Connect call.

use std::time::Duration;

use http::header::{CONTENT_ENCODING, CONTENT_TYPE};
use http::{HeaderMap, HeaderValue, StatusCode};
use tonic::{Code, Status};

use super::response::{self, JSON, PROTOBUF, Response};
use crate::server::rpc::Rpc;

pub struct Head {
    /// [`JSON`] or [`PROTOBUF`], for the request and its response.
    pub content_type: &'static str,
    pub timeout: Option<Duration>,
}

impl Head {
    /// Fails with the response to a request that is no unary call.
    pub fn read(rpc: Rpc, headers: &HeaderMap) -> Result<Self, Box<Response>> {
        check(rpc, headers).map_err(|status| response::error(&status))?;
        let timeout = timeout(headers).map_err(|status| response::error(&status))?;
        Ok(Self { content_type: content_type(headers).ok_or_else(unsupported)?, timeout })
    }
}

fn check(rpc: Rpc, headers: &HeaderMap) -> Result<(), Status> {
    if !rpc.is_unary() {
        let name = rpc.name();
        return Err(Status::unimplemented(format!("{name} is a stream, which only gRPC serves")));
    }
    if headers.get("connect-protocol-version").is_some_and(|version| version != "1") {
        return Err(Status::invalid_argument("connect-protocol-version must be 1"));
    }
    if headers.get(CONTENT_ENCODING).is_some_and(|encoding| encoding != "identity") {
        return Err(Status::unimplemented("content-encoding must be identity"));
    }
    Ok(())
}

fn timeout(headers: &HeaderMap) -> Result<Option<Duration>, Status> {
    let Some(value) = headers.get("connect-timeout-ms") else { return Ok(None) };
    let millis = value.to_str().ok().and_then(|digits| digits.parse().ok());
    let refusal = || Status::invalid_argument("connect-timeout-ms must be a whole number");
    millis.map(|millis| Some(Duration::from_millis(millis))).ok_or_else(refusal)
}

fn content_type(headers: &HeaderMap) -> Option<&'static str> {
    let name = headers.get(CONTENT_TYPE)?.to_str().ok()?.split(';').next()?.trim();
    [JSON, PROTOBUF].into_iter().find(|known| name.eq_ignore_ascii_case(known))
}

fn unsupported() -> Response {
    let message =
        format_args!("content-type must be {JSON} or {PROTOBUF}; gRPC has a port of its own");
    let mut response =
        response::refuse(StatusCode::UNSUPPORTED_MEDIA_TYPE, Code::InvalidArgument, message);
    let accepted = HeaderValue::from_static("application/json, application/proto");
    response.headers_mut().insert("accept-post", accepted);
    response
}
