//! The files of the page, which the binary carries.

use http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY};
use http::{HeaderValue, StatusCode};

use super::response::{self, Response};

/// Nothing from another host, nothing inline, and no way for a script to turn text into markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

macro_rules! files {
    ($($content_type:literal: $($name:literal),+;)+) => {
        &[$($(($name, $content_type, include_str!(concat!("page/", $name)))),+),+]
    };
}

const FILES: &[(&str, &str, &str)] = files! {
    "text/html; charset=utf-8": "index.html";
    "text/css; charset=utf-8": "style.css";
    "image/svg+xml": "icon.svg";
    "text/javascript; charset=utf-8":
        "analysis.js", "api.js", "bands.js", "commands.js", "dom.js", "form.js", "game.js",
        "main.js", "moves.js", "numbers.js", "panel.js", "picture.js", "piles.js", "verdict.js";
};

pub fn at(path: &str) -> Option<Response> {
    let asked = if path == "/" { "index.html" } else { path.strip_prefix('/')? };
    let &(_, content_type, text) = FILES.iter().find(|(name, ..)| *name == asked)?;
    let mut response = response::whole(StatusCode::OK, content_type, text);
    let headers = response.headers_mut();
    headers.insert(CONTENT_SECURITY_POLICY, HeaderValue::from_static(POLICY));
    // So that a browser never mixes the files of two releases.
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-cache"));
    Some(response)
}
