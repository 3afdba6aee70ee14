//! The server's side of TLS.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::{Error, RootCertStore, ServerConfig};

use super::expiry::{Expiry, ExpiryWarnings};
use super::pem::{provider, read_certificates, read_key};
use super::reload::Source;

#[derive(Clone, Debug)]
pub struct TlsFiles {
    pub cert: PathBuf,
    pub key: PathBuf,
    /// If given, every client needs a certificate that one of these authorities signed.
    pub client_ca: Option<PathBuf>,
}

pub struct Tls {
    pub http2: TlsAcceptor,
    pub any_http: TlsAcceptor,
    pub expiry_warnings: ExpiryWarnings,
}

impl Source for TlsFiles {
    type Loaded = Tls;
    const WHAT: &str = "certificates";

    fn paths(&self) -> Vec<&Path> {
        [&self.cert, &self.key].into_iter().chain(&self.client_ca).map(AsRef::as_ref).collect()
    }

    fn load(&self) -> Result<Tls> {
        let chain = read_certificates("--tls-cert", &self.cert)?.parsed;
        let mut expiries = Vec::from_iter(Expiry::first_of("--tls-cert", &chain));
        let verifier = match &self.client_ca {
            None => WebPkiClientVerifier::no_client_auth(),
            Some(path) => {
                let authorities = read_certificates("--tls-client-ca", path)?.parsed;
                expiries.extend(Expiry::first_of("--tls-client-ca", &authorities));
                let mut roots = RootCertStore::empty();
                for certificate in authorities {
                    roots.add(certificate).with_context(|| format!("--tls-client-ca {path:?}"))?;
                }
                WebPkiClientVerifier::builder_with_provider(roots.into(), provider()).build()?
            }
        };
        let config = ServerConfig::builder_with_provider(provider())
            .with_safe_default_protocol_versions()?
            .with_client_cert_verifier(verifier)
            .with_single_cert(chain, read_key("--tls-key", &self.key)?.parsed)
            .map_err(|error| self.explain(error))?;
        let offering = |protocols: &[&str]| {
            let mut config = config.clone();
            config.alpn_protocols = protocols.iter().map(|&name| name.into()).collect();
            TlsAcceptor::from(Arc::new(config))
        };
        Ok(Tls {
            http2: offering(&["h2"]),
            any_http: offering(&["h2", "http/1.1"]),
            expiry_warnings: ExpiryWarnings::new(expiries),
        })
    }
}

impl TlsFiles {
    fn explain(&self, error: Error) -> anyhow::Error {
        let Self { cert, key, .. } = self;
        match error {
            Error::InconsistentKeys(_) => anyhow!(
                "--tls-key {key:?} is not the key of the first certificate in --tls-cert {cert:?}, \
                 which must be the server's own"
            ),
            _ => anyhow!(
                "--tls-cert {cert:?} must start with an X.509 version 3 certificate, such as one \
                 with a subjectAltName ({error})"
            ),
        }
    }
}
