//! How client commands reach a server.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail, ensure};
use http::Uri;
use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity};
use tonic::{Request, Status};

use crate::grpc::wire::Quoted;
use crate::server::{read_certificates, read_key, read_tokens};

/// These have no variables, since `serve` gives the same names to its own files.
#[derive(clap::Args)]
#[command(next_help_heading = "Reaching a server")]
pub struct Credentials {
    /// Trust the authorities in this PEM file, rather than the system's
    #[arg(long, value_name = "FILE")]
    tls_ca: Option<PathBuf>,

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

pub type Transport = InterceptedService<Channel, Bearer>;

/// A server to connect to, as often as need be.
#[derive(Clone)]
pub struct Remote {
    endpoint: Endpoint,
    bearer: Bearer,
}

impl Remote {
    /// `server` is a URL or HOST:PORT, which means https if any TLS flag is given.
    pub fn new(server: &str, credentials: &Credentials) -> Result<Self> {
        // Checked first, so that the errors below cannot show a password.
        ensure!(!server.contains('@'), "--server takes no user or password; use --token-file");
        let has_tls_flags = credentials.tls_ca.is_some() || credentials.tls_cert.is_some();
        let url = match (server.contains("://"), has_tls_flags) {
            (true, _) => server.to_owned(),
            (false, true) => format!("https://{server}"),
            (false, false) => format!("http://{server}"),
        };
        let bad_url = || {
            anyhow!(
                "--server is {}; it must be like http://HOST:PORT or https://HOST:PORT",
                Quoted(server)
            )
        };
        let endpoint = crate::grpc::endpoint(url).map_err(|_| bad_url())?;
        let endpoint = match endpoint.uri().scheme_str() {
            Some("https") => {
                endpoint.tls_config(credentials.tls()?).context("cannot set up TLS")?
            }
            Some("http") if has_tls_flags => bail!("the TLS flags need an https:// --server"),
            Some("http") => endpoint,
            _ => return Err(bad_url()),
        };
        Ok(Self { endpoint, bearer: credentials.bearer()? })
    }

    pub fn url(&self) -> &Uri {
        self.endpoint.uri()
    }

    pub async fn connect(&self) -> Result<Transport> {
        // tonic's errors repeat their causes at every level.
        let channel = self.endpoint.connect().await.map_err(|error| {
            anyhow!("cannot connect to {}: {}", self.url(), anyhow::Error::from(error).root_cause())
        })?;
        Ok(InterceptedService::new(channel, self.bearer.clone()))
    }

    /// One line for a call that failed.
    pub fn explain(&self, status: &Status) -> anyhow::Error {
        let cause = match std::iter::successors(std::error::Error::source(status), |it| it.source())
            .last()
        {
            Some(root) => root.to_string(),
            None => status.message().to_owned(),
        };
        anyhow!("the call to {} failed: {}", self.url(), cause.replace(char::is_control, " "))
    }
}

impl Credentials {
    pub fn any(&self) -> bool {
        self.tls_ca.is_some() || self.tls_cert.is_some() || self.token_file.is_some()
    }

    fn tls(&self) -> Result<ClientTlsConfig> {
        let tls = match &self.tls_ca {
            Some(path) => ClientTlsConfig::new()
                .ca_certificate(Certificate::from_pem(read_certificates("--tls-ca", path)?.text)),
            None => ClientTlsConfig::new().with_native_roots(),
        };
        let Some((cert, key)) = self.tls_cert.as_ref().zip(self.tls_key.as_ref()) else {
            return Ok(tls);
        };
        let (cert, key) = (read_certificates("--tls-cert", cert)?, read_key("--tls-key", key)?);
        Ok(tls.identity(Identity::from_pem(cert.text, key.text)))
    }

    fn bearer(&self) -> Result<Bearer> {
        let Some(path) = &self.token_file else { return Ok(Bearer(None)) };
        let mut value: AsciiMetadataValue = format!("Bearer {}", read_tokens(path)?[0]).parse()?;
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
