//! Who a caller is.

use std::sync::Arc;

use ring::digest::{SHA256, digest};

/// Calls with equal identities share one caller's part of the server.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Identity {
    /// The SHA-256 of a token.
    Token([u8; 32]),
    /// The SHA-256 of a client's certificate.
    Certificate([u8; 32]),
    /// What the token file calls a token.
    Named(Arc<str>),
}

impl Identity {
    pub fn of_certificate(der: &[u8]) -> Self {
        Self::Certificate(sha256(der))
    }

    /// The operator's name for the caller, which may go in labels and logs.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Named(name) => Some(name),
            Self::Token(_) | Self::Certificate(_) => None,
        }
    }
}

pub(super) fn sha256(bytes: &[u8]) -> [u8; 32] {
    digest(&SHA256, bytes).as_ref().try_into().expect("SHA-256 has 32 bytes")
}
