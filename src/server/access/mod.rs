//! Who may call: certificates and tokens, which can be reloaded while the server runs.

mod files;
mod identity;
mod tls;
mod tokens;

use std::path::PathBuf;

use anyhow::Result;
use http::HeaderMap;
use parking_lot::RwLock;
use tokio_rustls::TlsAcceptor;
use tracing::{error, info};

pub use identity::Identity;
pub use tls::{TlsFiles, read_certificates, read_key};
pub use tokens::read_tokens;

use tokens::Tokens;

/// A call has no valid token, and needs one.
pub struct Unauthenticated;

#[derive(Clone, Debug, Default)]
pub struct AccessFiles {
    pub tls: Option<TlsFiles>,
    pub tokens: Option<PathBuf>,
}

pub struct Access {
    tls: Option<(TlsFiles, RwLock<TlsAcceptor>)>,
    tokens: Option<(PathBuf, RwLock<Tokens>)>,
}

impl Access {
    pub fn load(files: AccessFiles) -> Result<Self> {
        let tls = files.tls.map(|files| files.acceptor().map(|tls| (files, RwLock::new(tls))));
        let tokens =
            files.tokens.map(|path| Tokens::load(&path).map(|set| (path, RwLock::new(set))));
        Ok(Self { tls: tls.transpose()?, tokens: tokens.transpose()? })
    }

    /// New connections get the new certificates, and new calls the new tokens.
    pub fn reload(&self) {
        if let Some((files, current)) = &self.tls {
            replace("certificates", current, files.acceptor());
        }
        if let Some((path, current)) = &self.tokens {
            replace("tokens", current, Tokens::load(path));
        }
    }

    pub fn encrypts(&self) -> bool {
        self.tls.is_some()
    }

    pub fn authenticates(&self) -> bool {
        self.tokens.is_some()
            || self.tls.as_ref().is_some_and(|(files, _)| files.client_ca.is_some())
    }

    pub(super) fn tls(&self) -> Option<TlsAcceptor> {
        self.tls.as_ref().map(|(_, current)| current.read().clone())
    }

    /// Who a call's token says that it comes from. `None` if the server asks for no tokens.
    pub(super) fn identify(
        &self,
        headers: &HeaderMap,
    ) -> Result<Option<Identity>, Unauthenticated> {
        let Some((_, current)) = &self.tokens else { return Ok(None) };
        current.read().identify(headers).map(Some).ok_or(Unauthenticated)
    }
}

fn replace<T>(what: &str, current: &RwLock<T>, new: Result<T>) {
    match new {
        Ok(new) => {
            *current.write() = new;
            info!("reloaded the {what}");
        }
        Err(cause) => error!("kept the old {what}: {cause:#}"),
    }
}
