//! One interface over an engine in this process and one behind a server.

use anyhow::{Result, anyhow, ensure};
use futures_util::stream::{self, BoxStream};
use futures_util::{Stream, StreamExt, TryStreamExt};
use tonic::Status;

use super::client::{Credentials, Remote, Transport};
use super::flags::{EngineArgs, duration};
use crate::engine::{Config, Reason};
use crate::grpc::Solver;
use crate::grpc::wire::proto::solver_service_client::SolverServiceClient;
use crate::grpc::wire::proto::{Error, SolveStreamRequest, SolveStreamResponse};

/// The most that `--max-response-size` can be. The server's own limit is the one that counts.
const MAX_RESPONSE_BYTES: usize = 1 << 30;

/// What every command takes that can work either way.
#[derive(clap::Args)]
pub struct BackendArgs {
    /// Work on this server rather than in this process, which leaves --workers and --store unused
    #[arg(long, value_name = "URL", help_heading = "Reaching a server")]
    server: Option<String>,

    /// If the server goes away during the run, try to reconnect for this long
    #[arg(long, value_name = "TIME", default_value = "1m", value_parser = duration)]
    #[arg(help_heading = "Reaching a server")]
    retry_for: humantime::Duration,

    #[command(flatten)]
    credentials: Credentials,

    #[command(flatten, next_help_heading = "Working in this process")]
    pub engine: EngineArgs,
}

impl BackendArgs {
    pub async fn open(&self, config: Config) -> Result<Backend> {
        let Some(url) = &self.server else {
            ensure!(!self.credentials.any(), "the TLS and token flags need a --server");
            return Ok(Backend::Local(Solver::over(self.engine.open(config).await?)));
        };
        let remote = Remote::new(url, &self.credentials)?;
        let client = SolverServiceClient::new(remote.connect().await?)
            .max_decoding_message_size(MAX_RESPONSE_BYTES);
        let backend =
            Backend::Remote(Box::new(Server { remote, client, retry_for: self.retry_for }));
        // An empty call, so that a wrong address, certificate or token shows at once.
        let probe = async { backend.solve(stream::empty()).await?.try_next().await };
        probe.await.map_err(|status| backend.explain(&status))?;
        Ok(backend)
    }
}

#[derive(Clone)]
pub enum Backend {
    Local(Solver),
    Remote(Box<Server>),
}

/// If the connection is lost, the next call makes another.
#[derive(Clone)]
pub struct Server {
    remote: Remote,
    client: SolverServiceClient<Transport>,
    pub retry_for: humantime::Duration,
}

impl Server {
    pub fn client(&self) -> SolverServiceClient<Transport> {
        self.client.clone()
    }
}

pub type Responses = BoxStream<'static, Result<SolveStreamResponse, Status>>;

impl Backend {
    /// One response for each request, as `SolveStream` gives them.
    pub async fn solve(
        &self,
        requests: impl Stream<Item = SolveStreamRequest> + Send + Unpin + 'static,
    ) -> Result<Responses, Status> {
        match self {
            Self::Local(solver) => Ok(solver.local().solve_stream(requests.map(Ok)).boxed()),
            Self::Remote(server) => {
                Ok(server.client().solve_stream(requests).await?.into_inner().boxed())
            }
        }
    }

    /// How many streams to keep going, for a caller who reads them one after another.
    pub fn streams_at_once(&self) -> usize {
        match self {
            // As many as one thread can read rows for.
            Self::Local(_) => 4,
            // A later stream could take the last place that the server allows, and never finish.
            Self::Remote(_) => 1,
        }
    }

    /// One line for a call that failed.
    pub fn explain(&self, status: &Status) -> anyhow::Error {
        match self {
            Self::Local(_) => anyhow!("the engine failed: {}", status.message()),
            Self::Remote(server) => server.remote.explain(status),
        }
    }

    /// The engine advises a caller of the API. This gives the command line's `advice` on a budget
    /// instead, and drops what holds only for a server that outlives the call.
    pub fn reword(&self, mut error: Error, advice: &str) -> Error {
        if error.reason == Reason::BudgetExhausted.name() {
            let is_local = matches!(self, Self::Local(_));
            let clauses = error.message.split("; ").filter_map(|clause| match clause {
                _ if is_local && clause.contains("a retry") => None,
                _ if is_local && clause.contains("--max-budget") => Some(advice),
                _ if clause.contains("budget_ms") => Some(advice),
                _ => Some(clause),
            });
            error.message = clauses.collect::<Vec<_>>().join("; ");
        }
        error
    }

    pub async fn close(&self) {
        if let Self::Local(solver) = self {
            solver.engine.close().await;
        }
    }
}

/// The error in a status whose text is "REASON: message".
pub fn error_in(status: &Status) -> Option<Error> {
    let (reason, message) = status.message().split_once(": ")?;
    reason.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_').then(|| Error {
        code: status.code().into(),
        reason: reason.to_owned(),
        message: message.replace(char::is_control, " "),
    })
}
