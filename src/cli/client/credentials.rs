//! The flags that say whom a client trusts, and who it is.

use std::path::PathBuf;

use anyhow::Result;
use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::transport::ClientTlsConfig;
use tonic::{Request, Status};

use crate::server::{client_tls, read_tokens};

/// These have no variables, since `serve` gives the same names to its own files.
#[derive(clap::Args)]
#[command(next_help_heading = "Reaching a server")]
pub struct Credentials {
    /// Trust the authorities in this PEM file, rather than the system's
    #[arg(long, value_name = "FILE")]
    tls_ca: Option<PathBuf>,

    /// Expect a certificate for this name, rather than for the host in --server
    #[arg(long, value_name = "NAME", value_parser = server_name)]
    tls_server_name: Option<String>,

    /// Present this PEM client certificate
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,

    /// The client certificate's PEM private key
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,

    /// Send the first token in this file
    #[arg(long, value_name = "FILE")]
    token_file: Option<PathBuf>,
}

fn server_name(text: &str) -> Result<String, &'static str> {
    let name = tokio_rustls::rustls::pki_types::ServerName::try_from(text);
    name.map(|_| text.to_owned()).map_err(|_| "it must be a host's name or address, with no port")
}

impl Credentials {
    pub fn any(&self) -> bool {
        self.ask_for_tls() || self.token_file.is_some()
    }

    pub(super) fn ask_for_tls(&self) -> bool {
        self.tls_ca.is_some() || self.tls_server_name.is_some() || self.tls_cert.is_some()
    }

    pub(super) fn tls(&self) -> Result<ClientTlsConfig> {
        let identity = self.tls_cert.as_deref().zip(self.tls_key.as_deref());
        let tls = client_tls(
            self.tls_ca.as_deref().map(|path| ("--tls-ca", path)),
            identity.map(|(cert, key)| [("--tls-cert", cert), ("--tls-key", key)]),
        )?;
        Ok(match &self.tls_server_name {
            Some(name) => tls.domain_name(name),
            None => tls,
        })
    }

    pub(super) fn bearer(&self) -> Result<Bearer> {
        let Some(path) = &self.token_file else { return Ok(Bearer(None)) };
        let mut value: AsciiMetadataValue =
            format!("Bearer {}", read_tokens(path)?[0].token).parse()?;
        value.set_sensitive(true);
        Ok(Bearer(Some(value)))
    }
}

/// Adds the token to each call.
#[derive(Clone)]
pub struct Bearer(Option<AsciiMetadataValue>);

impl Interceptor for Bearer {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(value) = &self.0 {
            request.metadata_mut().insert("authorization", value.clone());
        }
        Ok(request)
    }
}
