//! Bearer tokens. No error or log repeats one.

use std::path::Path;

use anyhow::{Result, ensure};
use http::HeaderMap;
use http::header::AUTHORIZATION;
use subtle::{Choice, ConstantTimeEq};

use super::files::read_text;
use super::identity::{Identity, sha256};

/// Digests, so that comparing takes the same time whatever the tokens' lengths.
pub struct Tokens(Vec<[u8; 32]>);

impl Tokens {
    pub fn load(path: &Path) -> Result<Self> {
        Ok(Self(read_tokens(path)?.iter().map(|token| sha256(token.as_bytes())).collect()))
    }

    pub fn identify(&self, headers: &HeaderMap) -> Option<Identity> {
        let token = bearer(headers)?;
        let given = sha256(token.as_bytes());
        let matches = self.0.iter().map(|known| known.ct_eq(&given));
        let is_known = matches.fold(Choice::from(0), |any, this| any | this);
        bool::from(is_known).then_some(Identity::Token(given))
    }
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

/// One token a line, and at least one. Blank lines and lines that start with `#` hold none.
pub fn read_tokens(path: &Path) -> Result<Vec<String>> {
    let mut tokens = Vec::new();
    for (index, line) in read_text("--token-file", path)?.lines().map(str::trim).enumerate() {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        ensure!(
            line.bytes().all(|byte| byte.is_ascii_graphic()),
            "--token-file {path:?}, line {}: a token must be printable ASCII, with no spaces",
            index + 1
        );
        tokens.push(line.to_owned());
    }
    ensure!(!tokens.is_empty(), "--token-file {path:?} holds no token");
    Ok(tokens)
}
