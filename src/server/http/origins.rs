//! Which web pages may call the server.

use http::header::{
    ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_METHODS, ACCESS_CONTROL_ALLOW_ORIGIN,
    ACCESS_CONTROL_MAX_AGE, HOST, ORIGIN, VARY,
};
use http::{HeaderValue, Request, StatusCode, Uri};
use tonic::{Code, Status};

use super::response::Response;
use crate::grpc::wire::refusal;

const ANY: &str = "*";

/// Reads `*`, or an origin, which it spells as browsers do.
pub fn parse_origin(text: &str) -> Result<String, &'static str> {
    const EXPECTED: &str = "expected * or an origin with no path, such as https://example.com";
    if text == ANY {
        return Ok(ANY.to_owned());
    }
    let uri: Uri = text.to_ascii_lowercase().parse().map_err(|_| EXPECTED)?;
    let (scheme, authority) = uri.scheme_str().zip(uri.authority()).ok_or(EXPECTED)?;
    if uri.path() != "/" || uri.query().is_some() || text.contains(['*', '@', '#']) {
        return Err(EXPECTED);
    }
    Ok(match (scheme, authority.port_u16()) {
        ("http", Some(80)) | ("https", Some(443)) => format!("{scheme}://{}", authority.host()),
        _ => format!("{scheme}://{authority}"),
    })
}

/// Holds the origin of a request that came from another site's page.
pub struct Permit(Option<HeaderValue>);

/// A request with no `Origin` is from no page, or is a browser fetching one.
pub fn check<B>(request: &Request<B>, allowed: &[String]) -> Result<Permit, Status> {
    match request.headers().get(ORIGIN) {
        None => Ok(Permit(None)),
        Some(origin) if allowed.iter().any(|each| each == ANY || each == origin) => {
            Ok(Permit(Some(origin.clone())))
        }
        Some(origin) if is_own(request, origin) => Ok(Permit(None)),
        Some(_) => {
            let message = "pages of this origin may not call the server (--http-allow-origin)";
            Err(refusal(Code::PermissionDenied, "ORIGIN_NOT_ALLOWED", message))
        }
    }
}

fn is_own<B>(request: &Request<B>, origin: &HeaderValue) -> bool {
    // A browser's own word holds even if a proxy has rewritten the host. Pages cannot set it.
    if let Some(site) = request.headers().get("sec-fetch-site") {
        return site == "same-origin";
    }
    let host = match request.uri().authority() {
        Some(authority) => Some(authority.as_str()),
        None => request.headers().get(HOST).and_then(|host| host.to_str().ok()),
    };
    let origin = origin.to_str().ok().and_then(|origin| origin.split_once("://"));
    origin.zip(host).is_some_and(|((_, origin), host)| origin.eq_ignore_ascii_case(host))
}

impl Permit {
    pub fn grant(self, mut response: Response) -> Response {
        let headers = response.headers_mut();
        headers.insert(VARY, HeaderValue::from_static("origin"));
        headers.extend(self.0.map(|origin| (ACCESS_CONTROL_ALLOW_ORIGIN, origin)));
        response
    }
}

/// Answers a browser that asks whether it may make a call.
pub fn preflight() -> Response {
    let mut response = Response::default();
    *response.status_mut() = StatusCode::NO_CONTENT;
    let allowed = [
        (ACCESS_CONTROL_ALLOW_METHODS, "POST"),
        // The wildcard covers every header but this one.
        (ACCESS_CONTROL_ALLOW_HEADERS, "authorization, *"),
        (ACCESS_CONTROL_MAX_AGE, "7200"),
    ];
    response
        .headers_mut()
        .extend(allowed.map(|(name, text)| (name, HeaderValue::from_static(text))));
    response
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_origin_is_spelled_as_a_browser_sends_it() {
        for text in ["https://example.com", "HTTPS://Example.com/", "https://example.com:443"] {
            assert_eq!(parse_origin(text).as_deref(), Ok("https://example.com"));
        }
        assert_eq!(parse_origin("http://[::1]:5173").as_deref(), Ok("http://[::1]:5173"));
        for text in ["", "null", "example.com", "https://example.com/app", "https://*.example.com"]
        {
            assert!(parse_origin(text).is_err(), "{text}");
        }
    }
}
