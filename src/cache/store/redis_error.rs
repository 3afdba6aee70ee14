//! Sorts Redis's errors. Only those that `docs/store.md` lists are fatal, since a server or a proxy
//! in front of it may say anything while it is in trouble.

use std::error::Error;
use std::io;
use std::sync::Arc;

use redis::{ErrorKind, RedisError};
use tokio_rustls::rustls;

use super::error::Fault;

impl From<RedisError> for Fault {
    fn from(error: RedisError) -> Self {
        let text = one_line(&error);
        match (error.code(), error.kind()) {
            (Some("NOAUTH"), _) => Self::Unusable("it needs a password".into()),
            _ if is_rejected_password(&error) => {
                Self::Unusable("it rejected the user name or password".into())
            }
            _ if text.contains("max number of clients") => Self::Unavailable(text),
            // Not in the server's words, which may quote the password.
            (code, ErrorKind::AuthenticationFailed) => Self::Unavailable(format!(
                "it cannot check passwords now ({})",
                code.unwrap_or("?")
            )),
            (Some("OOM" | "MISCONF"), _) => Self::Full(text),
            // Only the format's key can give this.
            (Some("WRONGTYPE"), _) => Self::not_a_store(),
            (_, ErrorKind::InvalidClientConfig) => Self::Unusable(text),
            _ if is_untrusted(&error) => Self::Unusable(format!(
                "{text}; its certificate must be in date, name this host, have CA:FALSE, and come \
                 from an authority of the system or in SSL_CERT_FILE"
            )),
            _ => Self::Unavailable(text),
        }
    }
}

/// Redis before 6, and a server that has no password, reject one with a plain `ERR`.
pub fn is_rejected_password(error: &RedisError) -> bool {
    error.kind() == ErrorKind::AuthenticationFailed
        && (error.code() == Some("WRONGPASS") || says(error, "password"))
}

/// Sorts an error in answer to `SELECT`.
pub fn select_fault(error: RedisError) -> Fault {
    if error.code() == Some("NOPERM") || says(&error, "DB index") || says(&error, "cluster mode") {
        return Fault::Unusable(format!("it rejected the database number: {}", one_line(&error)));
    }
    error.into()
}

fn says(error: &RedisError, words: &str) -> bool {
    error.detail().is_some_and(|detail| detail.contains(words))
}

/// The server chose part of this text.
fn one_line(error: &RedisError) -> String {
    error.to_string().replace(char::is_control, " ")
}

fn is_untrusted(error: &RedisError) -> bool {
    let cause =
        error.source().and_then(|cause| cause.downcast_ref::<Arc<dyn Error + Send + Sync>>());
    let cause = cause.and_then(|cause| cause.downcast_ref::<io::Error>()?.get_ref());
    matches!(
        cause.and_then(|cause| cause.downcast_ref()),
        Some(rustls::Error::InvalidCertificate(_))
    )
}
