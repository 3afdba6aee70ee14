//! Reads certificates and keys. No error repeats a file's contents.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use tokio_rustls::rustls::crypto::{CryptoProvider, ring};
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tonic::transport::{Certificate, ClientTlsConfig, Identity};

use super::files::read_text;

/// A PEM file, and what it holds.
pub struct Pem<T> {
    text: Vec<u8>,
    pub parsed: T,
}

pub fn provider() -> Arc<CryptoProvider> {
    // Deprecated for lacking post-quantum key exchange. The other provider is a far larger C build.
    #[allow(deprecated)]
    Arc::new(ring::default_provider())
}

/// A file, and the flag or variable that names it.
type NamedFile<'a> = (&'a str, &'a Path);

/// A client's side of TLS. It trusts the system's authorities unless it is given others.
pub fn client_tls(
    authorities: Option<NamedFile>,
    certificate_and_key: Option<[NamedFile; 2]>,
) -> Result<ClientTlsConfig> {
    let certificates = |(flag, path)| read_certificates(flag, path).map(|pem| pem.text);
    let tls = match authorities {
        Some(file) => {
            ClientTlsConfig::new().ca_certificate(Certificate::from_pem(certificates(file)?))
        }
        None => ClientTlsConfig::new().with_native_roots(),
    };
    let Some([certificate, (flag, key)]) = certificate_and_key else { return Ok(tls) };
    Ok(tls.identity(Identity::from_pem(certificates(certificate)?, read_key(flag, key)?.text)))
}

pub fn read_certificates(flag: &str, path: &Path) -> Result<Pem<Vec<CertificateDer<'static>>>> {
    read_pem(flag, path, "certificate", |text| {
        let certificates: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(text).collect();
        certificates.ok().filter(|certificates| !certificates.is_empty())
    })
}

pub fn read_key(flag: &str, path: &Path) -> Result<Pem<PrivateKeyDer<'static>>> {
    let parse = |text: &[u8]| PrivateKeyDer::from_pem_slice(text).ok();
    let key = read_pem(flag, path, "unencrypted private key", parse)?;
    ensure!(
        provider().key_provider.load_private_key(key.parsed.clone_key()).is_ok(),
        "{flag} {path:?} is a kind of key that is not supported; make one that is ECDSA on P-256 \
         or P-384, Ed25519, or RSA of 2048 to 4096 bits"
    );
    Ok(key)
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
