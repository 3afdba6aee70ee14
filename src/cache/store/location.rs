//! Where a store is.

use std::ffi::OsStr;
use std::fmt;
use std::path::{Path, PathBuf};

use redis::{ConnectionAddr, ConnectionInfo, IntoConnectionInfo};

use super::error::OpenError;

/// A file path, or the URL of a Redis or Valkey server. `Debug` and `Display` show no password.
#[derive(Clone)]
pub struct Location(pub(super) Place);

#[derive(Clone)]
pub enum Place {
    File(PathBuf),
    Redis(Box<ConnectionInfo>),
}

impl Location {
    /// Parses a path or a URL. `password` serves a URL that has none of its own.
    pub fn new(text: &OsStr, password: Option<String>) -> Result<Self, OpenError> {
        let url = text.to_string_lossy();
        let scheme = url.split_once(':').map(|(scheme, _)| scheme.trim().to_ascii_lowercase());
        match scheme.as_deref() {
            _ if !url.contains("://") && Path::new(text).exists() => {
                Ok(Self(Place::File(text.into())))
            }
            _ if is_address(&url) => Err(OpenError::NoScheme),
            Some("redis" | "rediss" | "valkey" | "valkeys") => {
                Ok(Self(Place::Redis(parse_url(&url, password)?.into())))
            }
            _ if url.contains("://") => Err(OpenError::BadUrl("has an unknown scheme")),
            _ if url.is_empty() => Err(OpenError::BadUrl("is empty")),
            _ => Ok(Self(Place::File(text.into()))),
        }
    }
}

/// Whether the text is a server's URL without its scheme: `[user:password@]host:port[/db]`.
fn is_address(text: &str) -> bool {
    let (authority, database) = text.trim().split_once('/').unwrap_or((text.trim(), ""));
    authority.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok())
        && database.bytes().all(|byte| byte.is_ascii_digit())
}

fn parse_url(url: &str, password: Option<String>) -> Result<ConnectionInfo, OpenError> {
    // Either would end the address early, and so pass the start of a password off as the port.
    if url.contains(['?', '#']) {
        return Err(OpenError::BadUrl("has a ? or # that is not percent-encoded"));
    }
    let info = url.into_connection_info().map_err(|_| OpenError::BadUrl("is malformed"))?;
    let settings = info.redis_settings().clone();
    Ok(match password {
        Some(password) if !password.is_empty() && settings.password().is_none() => {
            info.set_redis_settings(settings.set_password(password))
        }
        _ => info,
    })
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            // Quoted and escaped, so that any name stays on one line.
            Place::File(path) => write!(f, "{path:?}"),
            Place::Redis(info) => {
                let tls = matches!(info.addr(), ConnectionAddr::TcpTls { .. });
                let scheme = if tls { "rediss" } else { "redis" };
                write!(f, "{scheme}://{}/{}", info.addr(), info.redis_settings().db())
            }
        }
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Result<Location, OpenError> {
        Location::new(text.as_ref(), Some("hunter2-from-env".into()))
    }

    #[test]
    fn a_location_is_shown_without_credentials() {
        for (text, shown) in [
            ("factors.redb", r#""factors.redb""#),
            ("odd:\nname", r#""odd:\nname""#),
            ("redis://localhost", "redis://localhost:6379/0"),
            ("REDIS://:hunter2@localhost:7/3", "redis://localhost:7/3"),
            ("rediss://me:hunter2@localhost", "rediss://localhost:6379/0"),
            ("valkey://localhost/2", "redis://localhost:6379/2"),
            ("valkeys://localhost", "rediss://localhost:6379/0"),
            ("./localhost:6379", r#""./localhost:6379""#),
        ] {
            let location = parse(text).unwrap();
            assert_eq!(location.to_string(), shown);
            assert_eq!(format!("{location:?}"), shown);
        }
    }

    #[test]
    fn a_bad_url_is_an_error_that_does_not_repeat_it() {
        for text in [
            "",
            "postgres://me:hunter2@localhost",
            "redis:/:hunter2@localhost",
            "redis://:hunter2@",
            "redis://me:12#hunter2@localhost",
            "redis://me:12/hunter2@localhost",
            "redis://:hunter2@localhost/first",
        ] {
            let error = parse(text).unwrap_err();
            assert!(!format!("{error} {error:?}").contains("hunter2"), "{error}");
        }
    }

    #[test]
    fn an_address_without_a_scheme_is_no_file() {
        for text in ["127.0.0.1:6379", "redis:6379", "[::1]:6379/2", ":hunter2@cache.internal:1"] {
            assert!(matches!(parse(text), Err(OpenError::NoScheme)), "{text}");
        }
    }

    #[test]
    fn a_password_in_the_url_comes_first() {
        for (url, password) in
            [("redis://:a%2Fb@localhost", "a/b"), ("redis://localhost", "hunter2-from-env")]
        {
            let Place::Redis(info) = parse(url).unwrap().0 else { panic!("{url} is no file") };
            assert_eq!(info.redis_settings().password(), Some(password));
        }
    }
}
