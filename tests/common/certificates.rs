//! A throwaway certificate authority.

use std::fs;
use std::path::Path;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};

pub struct Authority(CertifiedIssuer<'static, KeyPair>);

impl Authority {
    pub fn new(name: &str) -> Self {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, name);
        Self(CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap())
    }

    pub fn write(&self, path: impl AsRef<Path>) {
        fs::write(path, self.0.pem()).unwrap();
    }

    /// Writes a certificate for loopback, good for a server or a client, and its key.
    pub fn issue(&self, certificate_path: impl AsRef<Path>, key_path: impl AsRef<Path>) {
        let key = KeyPair::generate().unwrap();
        let params =
            CertificateParams::new(["localhost".to_owned(), "127.0.0.1".to_owned()]).unwrap();
        fs::write(certificate_path, params.signed_by(&key, &self.0).unwrap().pem()).unwrap();
        fs::write(key_path, key.serialize_pem()).unwrap();
    }
}
