//! Reads the headers of a gRPC request.

use std::time::Duration;

use http::header::{ALLOW, CONTENT_TYPE};
use http::request::Parts;
use http::{HeaderMap, HeaderValue, Method, Response, StatusCode};
use tonic::Status;

use crate::grpc::refusals;

/// The response to a request that is not gRPC. gRPC's own errors have HTTP's status 200, which any
/// other client would take for success.
pub fn refusal(head: &Parts) -> Option<Response<()>> {
    let content_type = head.headers.get(CONTENT_TYPE).map(HeaderValue::as_bytes);
    let subtype = content_type.and_then(|name| name.strip_prefix(b"application/grpc"));
    let mut response = Response::new(());
    let cause = if head.method != Method::POST {
        *response.status_mut() = StatusCode::METHOD_NOT_ALLOWED;
        response.headers_mut().insert(ALLOW, HeaderValue::from_static("POST"));
        "its method must be POST"
    } else if !matches!(subtype, Some([] | [b'+' | b';', ..])) {
        *response.status_mut() = StatusCode::UNSUPPORTED_MEDIA_TYPE;
        "its content-type must be application/grpc"
    } else {
        return None;
    };
    refusals::malformed(cause).add_header(response.headers_mut()).expect("the text is ASCII");
    Some(response)
}

pub fn allows_gzip(headers: &HeaderMap) -> Result<bool, Status> {
    match headers.get("grpc-encoding").map(HeaderValue::as_bytes) {
        None | Some(b"identity") => Ok(false),
        Some(b"gzip") => Ok(true),
        Some(_) => Err(refusals::unknown_encoding()),
    }
}

/// `grpc-timeout` has up to eight digits and a unit. A malformed one counts as none, as in tonic.
pub fn timeout(headers: &HeaderMap) -> Option<Duration> {
    parse_timeout(headers.get("grpc-timeout")?.as_bytes())
}

fn parse_timeout(value: &[u8]) -> Option<Duration> {
    let (unit, digits) = value.split_last()?;
    if digits.len() > 8 || !digits.iter().all(u8::is_ascii_digit) {
        return None;
    }
    let count: u64 = str::from_utf8(digits).ok()?.parse().ok()?;
    match unit {
        b'H' => Some(Duration::from_secs(count * 3600)),
        b'M' => Some(Duration::from_secs(count * 60)),
        b'S' => Some(Duration::from_secs(count)),
        b'm' => Some(Duration::from_millis(count)),
        b'u' => Some(Duration::from_micros(count)),
        b'n' => Some(Duration::from_nanos(count)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_unit_and_nothing_else() {
        for text in ["1H", "60M", "3600S", "3600000m"] {
            assert_eq!(parse_timeout(text.as_bytes()), Some(Duration::from_secs(3600)), "{text}");
        }
        assert_eq!(parse_timeout(b"7u"), parse_timeout(b"7000n"));
        assert_eq!(parse_timeout(b"99999999H"), Some(Duration::from_secs(99_999_999 * 3600)));
        for text in ["", "S", "5", "5s", "+5S", "-5S", "1.5S", "123456789n", "5é"] {
            assert_eq!(parse_timeout(text.as_bytes()), None, "{text}");
        }
    }
}
