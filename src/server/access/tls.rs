//! Reads certificates and keys. No error repeats a file's contents.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::crypto::ring;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::server::WebPkiClientVerifier;
use tokio_rustls::rustls::{RootCertStore, ServerConfig};

use super::files::read_text;

#[derive(Clone, Debug)]
pub struct TlsFiles {
    pub cert: PathBuf,
    pub key: PathBuf,
    /// If given, every client needs a certificate that one of these authorities signed.
    pub client_ca: Option<PathBuf>,
}

/// A PEM file, and what it holds.
pub struct Pem<T> {
    pub text: Vec<u8>,
    pub parsed: T,
}

impl TlsFiles {
    pub(super) fn acceptor(&self) -> Result<TlsAcceptor> {
        // Deprecated for lacking post-quantum key exchange. The other provider is a far larger C build.
        #[allow(deprecated)]
        let provider = Arc::new(ring::default_provider());
        let verifier = match &self.client_ca {
            None => WebPkiClientVerifier::no_client_auth(),
            Some(path) => {
                let mut roots = RootCertStore::empty();
                for certificate in read_certificates("--tls-client-ca", path)?.parsed {
                    roots.add(certificate).with_context(|| format!("--tls-client-ca {path:?}"))?;
                }
                WebPkiClientVerifier::builder_with_provider(roots.into(), Arc::clone(&provider))
                    .build()?
            }
        };
        let chain = read_certificates("--tls-cert", &self.cert)?.parsed;
        let mut config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()?
            .with_client_cert_verifier(verifier)
            .with_single_cert(chain, read_key("--tls-key", &self.key)?.parsed)
            .with_context(|| format!("--tls-cert {:?} with --tls-key {:?}", self.cert, self.key))?;
        config.alpn_protocols = vec![b"h2".to_vec()];
        Ok(Arc::new(config).into())
    }
}

pub fn read_certificates(flag: &str, path: &Path) -> Result<Pem<Vec<CertificateDer<'static>>>> {
    read_pem(flag, path, "certificate", |text| {
        let certificates: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(text).collect();
        certificates.ok().filter(|certificates| !certificates.is_empty())
    })
}

pub fn read_key(flag: &str, path: &Path) -> Result<Pem<PrivateKeyDer<'static>>> {
    read_pem(flag, path, "unencrypted private key", |text| PrivateKeyDer::from_pem_slice(text).ok())
}

fn read_pem<T>(
    flag: &str,
    path: &Path,
    what: &str,
    parse: fn(&[u8]) -> Option<T>,
) -> Result<Pem<T>> {
    let text = read_text(flag, path)?.into_bytes();
    let parsed =
        parse(&text).ok_or_else(|| anyhow!("{flag} {path:?} holds no {what} in PEM form"))?;
    Ok(Pem { text, parsed })
}
