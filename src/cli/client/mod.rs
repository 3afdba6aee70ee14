//! How client commands reach a server.

mod advice;
mod credentials;
#[cfg(unix)]
mod unix;

use std::error::Error;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail, ensure};
use tonic::Status;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Channel, Endpoint};

pub use credentials::Credentials;

use crate::grpc::wire::Quoted;
use credentials::Bearer;

pub type Transport = InterceptedService<Channel, Bearer>;

/// A server to connect to, as often as need be.
#[derive(Clone)]
pub struct Remote {
    endpoint: Endpoint,
    /// Takes the place of the endpoint's host.
    socket: Option<PathBuf>,
    bearer: Bearer,
}

impl Remote {
    /// `server` is a URL, or else HOST:PORT or unix:PATH, which use TLS if any TLS flag is given.
    pub fn new(server: &str, credentials: &Credentials) -> Result<Self> {
        let socket = server.strip_prefix("unix://").or_else(|| server.strip_prefix("unix:"));
        let address = if socket.is_some() { "localhost" } else { server };
        ensure!(cfg!(unix) || socket.is_none(), "this system has no Unix sockets");
        // Checked first, so that the errors below cannot show a password.
        ensure!(!address.contains('@'), "--server takes no user or password; use --token-file");
        let url = match (address.contains("://"), credentials.ask_for_tls()) {
            (true, _) => address.to_owned(),
            (false, true) => format!("https://{address}"),
            (false, false) => format!("http://{address}"),
        };
        let bad_url = || {
            anyhow!(
                "--server is {}; it must be like http://HOST:PORT, https://HOST:PORT or unix:PATH",
                Quoted(server)
            )
        };
        let endpoint = crate::grpc::endpoint(url).map_err(|_| bad_url())?;
        let endpoint = match endpoint.uri().scheme_str() {
            Some("https") => {
                endpoint.tls_config(credentials.tls()?).context("cannot set up TLS")?
            }
            Some("http") if credentials.ask_for_tls() => {
                bail!("the TLS flags need an https:// --server")
            }
            Some("http") => endpoint,
            _ => return Err(bad_url()),
        };
        Ok(Self { endpoint, socket: socket.map(PathBuf::from), bearer: credentials.bearer()? })
    }

    /// For messages.
    pub fn url(&self) -> String {
        match &self.socket {
            Some(path) => format!("unix:{}", path.to_string_lossy().escape_debug()),
            None => self.endpoint.uri().to_string(),
        }
    }

    pub async fn connect(&self) -> Result<Transport> {
        let channel = match &self.socket {
            #[cfg(unix)]
            Some(path) => self.endpoint.connect_with_connector(unix::Connector(path.clone())).await,
            _ => self.endpoint.connect().await,
        };
        let channel = channel.map_err(|error| {
            let cause = root_cause(&error).unwrap_or_else(|| error.to_string());
            anyhow!("cannot connect to {}: {}", self.url(), self.with_advice(&cause))
        })?;
        Ok(InterceptedService::new(channel, self.bearer.clone()))
    }

    /// One line for a call that failed.
    pub fn explain(&self, status: &Status) -> anyhow::Error {
        let cause = root_cause(status).unwrap_or_else(|| status.message().to_owned());
        anyhow!("the call to {} failed: {}", self.url(), self.with_advice(&cause))
    }

    fn with_advice(&self, cause: &str) -> String {
        advice::with_advice(cause, self.endpoint.uri().scheme_str() == Some("https"))
    }
}

/// tonic's errors repeat their causes at every level.
fn root_cause(error: &dyn Error) -> Option<String> {
    std::iter::successors(error.source(), |&cause| cause.source()).last().map(ToString::to_string)
}
