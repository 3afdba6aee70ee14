//! Who may call: certificates and tokens, which are reloaded while the server runs.

mod expiry;
mod files;
mod identity;
mod pem;
mod reload;
mod tls;
mod tokens;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use http::HeaderMap;
use tokio_rustls::TlsAcceptor;

pub use expiry::Expiry;
pub use identity::Identity;
pub use pem::client_tls;
pub use tls::TlsFiles;
pub use tokens::read_tokens;

use reload::Reloadable;
use tokens::TokenFile;

/// How often the files are read. A change is taken up at the second reading that finds it.
const POLL_PAUSE: Duration = Duration::from_secs(1);

/// A call has no valid token, and needs one.
pub struct Unauthenticated;

#[derive(Clone, Debug, Default)]
pub struct AccessFiles {
    pub tls: Option<TlsFiles>,
    pub tokens: Option<PathBuf>,
}

pub struct Access {
    tls: Option<Reloadable<TlsFiles>>,
    tokens: Option<Reloadable<TokenFile>>,
}

impl Access {
    pub fn load(files: AccessFiles) -> Result<Self> {
        let access = Self {
            tls: files.tls.map(Reloadable::load).transpose()?,
            tokens: files.tokens.map(TokenFile).map(Reloadable::load).transpose()?,
        };
        access.warn_of_expiry();
        Ok(access)
    }

    /// New connections get the new certificates, and new calls the new tokens.
    #[cfg_attr(not(unix), allow(dead_code, reason = "only SIGHUP asks for it"))]
    pub fn reload(&self) {
        self.tls.iter().for_each(Reloadable::reload);
        self.tokens.iter().for_each(Reloadable::reload);
    }

    /// Reloads the files whenever they change, until it is dropped. It polls, since Kubernetes
    /// rotates a secret by swapping a link above the file, which no watch on the file reports.
    pub async fn watch(self: Arc<Self>) {
        while self.tls.is_some() || self.tokens.is_some() {
            tokio::time::sleep(POLL_PAUSE).await;
            let access = Arc::clone(&self);
            let _ = tokio::task::spawn_blocking(move || access.poll()).await;
        }
    }

    fn poll(&self) {
        self.tls.iter().for_each(Reloadable::reload_if_changed);
        self.tokens.iter().for_each(Reloadable::reload_if_changed);
        self.warn_of_expiry();
    }

    fn warn_of_expiry(&self) {
        self.tls.iter().for_each(|tls| tls.current().expiry_warnings.log_if_due());
    }

    pub fn encrypts(&self) -> bool {
        self.tls.is_some()
    }

    pub fn authenticates(&self) -> bool {
        self.tokens.is_some()
            || self.tls.as_ref().is_some_and(|tls| tls.source().client_ca.is_some())
    }

    /// For gRPC, which needs HTTP/2.
    pub(super) fn tls(&self) -> Option<TlsAcceptor> {
        self.tls.as_ref().map(|tls| tls.current().http2.clone())
    }

    /// Offers HTTP/1.1 as well.
    pub(super) fn http_tls(&self) -> Option<TlsAcceptor> {
        self.tls.as_ref().map(|tls| tls.current().any_http.clone())
    }

    /// Who a call's token says that it comes from. `None` if the server asks for no tokens.
    pub(super) fn identify(
        &self,
        headers: &HeaderMap,
    ) -> Result<Option<Identity>, Unauthenticated> {
        let Some(tokens) = &self.tokens else { return Ok(None) };
        tokens.current().identify(headers).map(Some).ok_or(Unauthenticated)
    }

    /// The names in the token file.
    pub(super) fn names(&self) -> Vec<String> {
        self.tokens.as_ref().map(|tokens| tokens.current().names()).unwrap_or_default()
    }

    pub(super) fn expiries(&self) -> Vec<Expiry> {
        let tls = self.tls.as_ref();
        tls.map(|tls| tls.current().expiry_warnings.expiries()).unwrap_or_default()
    }
}
