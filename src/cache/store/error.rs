//! What can go wrong with a store.

use super::record::FORMAT_VERSION;

/// Why a store cannot be used. It never shows a password.
#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    /// The URL is not repeated, since there is no telling which part of it is the password.
    #[error(
        "the store URL {0}; expected a file path or redis[s]://[user:password@]host[:port][/db]"
    )]
    BadUrl(&'static str),
    /// Not repeated either, since it may start with a password.
    #[error(
        "it looks like a server's address; start it with redis://, or with ./ to make such a file"
    )]
    NoScheme,
    /// The location is well formed, but waiting will not make it usable.
    #[error("cannot use the store {store}: {cause}")]
    Refused { store: String, cause: String },
}

/// A failure of the file or the server, sorted by what to do about it.
#[derive(Debug, thiserror::Error)]
pub enum Fault {
    /// Down or slow, which may pass.
    #[error("{0}")]
    Unavailable(String),
    /// Unable to take writes until someone makes room.
    #[error("{0}")]
    Full(String),
    /// Needs an operator, so it is a refusal at start.
    #[error("{0}")]
    Unusable(String),
}

impl Fault {
    pub fn not_a_store() -> Self {
        Self::Unusable("it is not a mulgame store".into())
    }

    pub fn damaged() -> Self {
        Self::Unusable("it is damaged; move it away to start a new one".into())
    }
}

/// Accepts only the format that this release reads and writes.
pub fn check_format(version: u64) -> Result<(), Fault> {
    match version {
        FORMAT_VERSION => Ok(()),
        0 => Err(Fault::not_a_store()),
        _ => Err(Fault::Unusable(format!(
            "its format version {version} is newer than this release's {FORMAT_VERSION}; \
             upgrade mulgame"
        ))),
    }
}
