//! Bearer tokens, and their callers' names. No error or log repeats a token.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use http::HeaderMap;
use http::header::AUTHORIZATION;
use subtle::{ConditionallySelectable, ConstantTimeEq};

use super::files::read_text;
use super::identity::{Identity, sha256};
use super::reload::Source;

const MAX_NAME_BYTES: usize = 64;
/// With letters and digits, these need no escape in a label or a log.
const NAME_PUNCTUATION: &str = "-_.:/@";

pub struct TokenFile(pub PathBuf);

/// A line of a token file.
pub struct Line {
    pub token: String,
    name: Option<String>,
}

/// By digest, so that comparing takes the same time whatever the tokens' lengths.
pub struct Tokens(Vec<([u8; 32], Identity)>);

impl Source for TokenFile {
    type Loaded = Tokens;
    const WHAT: &str = "tokens";

    fn paths(&self) -> Vec<&Path> {
        vec![&self.0]
    }

    fn load(&self) -> Result<Tokens> {
        let entry = |Line { token, name }| {
            let digest = sha256(token.as_bytes());
            (digest, name.map_or(Identity::Token(digest), |name| Identity::Named(name.into())))
        };
        Ok(Tokens(read_tokens(&self.0)?.into_iter().map(entry).collect()))
    }
}

impl Tokens {
    pub fn identify(&self, headers: &HeaderMap) -> Option<Identity> {
        let given = sha256(bearer(headers)?.as_bytes());
        let mut found = u32::MAX;
        for (index, (known, _)) in (0..).zip(&self.0) {
            found.conditional_assign(&index, known.ct_eq(&given));
        }
        self.0.get(found as usize).map(|(_, identity)| identity.clone())
    }

    pub fn names(&self) -> Vec<String> {
        self.0.iter().filter_map(|(_, identity)| identity.name()).map(str::to_owned).collect()
    }
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

/// One token a line, and at least one. Blank lines and lines that start with `#` hold none.
pub fn read_tokens(path: &Path) -> Result<Vec<Line>> {
    let (mut lines, mut names) = (Vec::new(), HashMap::new());
    // A lone CR ends a line too, or the token after it would be taken for a name, and be logged.
    let text = read_text("--token-file", path)?;
    for (number, text) in (1..).zip(text.lines().flat_map(|line| line.split('\r')).map(str::trim)) {
        if text.is_empty() || text.starts_with('#') {
            continue;
        }
        let place = || format!("--token-file {path:?}, line {number}");
        let line = parse(text).with_context(place)?;
        let first_name = names.entry(line.token.clone()).or_insert_with(|| line.name.clone());
        ensure!(*first_name == line.name, "{}: this token is already another caller's", place());
        lines.push(line);
    }
    ensure!(!lines.is_empty(), "--token-file {path:?} holds no token");
    Ok(lines)
}

fn parse(text: &str) -> Result<Line> {
    let (token, name) = match text.split_ascii_whitespace().collect::<Vec<_>>()[..] {
        [token] => (token, None),
        [token, name] => (token, Some(name)),
        _ => bail!("a line holds a token and at most one name, neither with spaces"),
    };
    ensure!(token.bytes().all(|byte| byte.is_ascii_graphic()), "a token must be printable ASCII");
    if let Some(name) = name {
        // The real token would be taken for a name, and so be logged.
        ensure!(!token.eq_ignore_ascii_case("bearer"), "leave out the word Bearer");
        let is_allowed =
            |char: char| char.is_ascii_alphanumeric() || NAME_PUNCTUATION.contains(char);
        ensure!(
            name.len() <= MAX_NAME_BYTES && name.chars().all(is_allowed),
            "a name has up to {MAX_NAME_BYTES} ASCII letters, digits and any of {NAME_PUNCTUATION}"
        );
    }
    Ok(Line { token: token.to_owned(), name: name.map(str::to_owned) })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(text: &str) -> Result<Tokens> {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, text)?;
        TokenFile(file.path().into()).load()
    }

    #[test]
    fn tokens_of_one_name_are_one_caller_and_others_are_their_own() {
        let tokens = load("old shop\nnew\tshop\nx ads\nplain\nother\nplain\n").unwrap();
        let caller = |token: &str| {
            let header = (AUTHORIZATION, format!("Bearer {token}").parse().unwrap());
            tokens.identify(&HeaderMap::from_iter([header]))
        };
        assert!(caller("old") == caller("new") && caller("old") != caller("x"));
        assert!(caller("plain") == caller("plain") && caller("plain") != caller("other"));
        assert_eq!(caller("new").unwrap().name(), Some("shop"));
        assert_eq!(caller("plain").unwrap().name(), None);
        assert!(caller("shop").is_none() && caller("old shop").is_none());
    }

    #[test]
    fn any_line_end_separates_tokens() {
        for end in ["\n", "\r\n", "\r"] {
            let tokens = load(&["# Ours", "first", "second", "third ads"].join(end)).unwrap();
            assert_eq!((tokens.0.len(), tokens.names()), (3, vec!["ads".to_owned()]));
        }
    }

    #[test]
    fn a_bad_line_is_named_and_not_repeated() {
        let long = format!("s3cret {}", "n".repeat(65));
        for (line, cause) in [
            ("s3cret two names", "at most one name"),
            ("s3cret\u{a0}name", "printable ASCII"),
            ("Bearer s3cret", "leave out"),
            ("s3cret \"name\"", "a name has"),
            (&long, "a name has"),
            ("first another", "already another caller's"),
        ] {
            let error = format!("{:#}", load(&format!("first\n{line}")).err().unwrap());
            assert!(error.contains("line 2: ") && error.contains(cause), "{error}");
            assert!(!error.contains("s3cret"), "{error}");
        }
    }
}
