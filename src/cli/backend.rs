//! One interface over an engine in this process and one behind a server.

use anyhow::{Result, anyhow};
use futures_util::stream::{self, BoxStream};
use futures_util::{Stream, StreamExt, TryStreamExt};
use tonic::Status;

use super::client::{Remote, Transport};
use crate::grpc::Solver;
use crate::grpc::wire::proto::solver_service_client::SolverServiceClient;
use crate::grpc::wire::proto::{SolveStreamRequest, SolveStreamResponse};

pub enum Backend {
    Local(Solver),
    /// If the connection is lost, the next call makes another.
    Remote(Box<Remote>, SolverServiceClient<Transport>),
}

pub type Responses = BoxStream<'static, Result<SolveStreamResponse, Status>>;

impl Backend {
    /// Makes an empty call, so that a wrong address, certificate or token shows at once.
    pub async fn connect(remote: Remote) -> Result<Self> {
        let client = SolverServiceClient::new(remote.connect().await?);
        let backend = Self::Remote(Box::new(remote), client);
        let probe = async { backend.solve(stream::empty()).await?.try_next().await };
        probe.await.map_err(|status| backend.explain(&status))?;
        Ok(backend)
    }

    /// One response for each request, in order.
    pub async fn solve(
        &self,
        requests: impl Stream<Item = SolveStreamRequest> + Send + Unpin + 'static,
    ) -> Result<Responses, Status> {
        match self {
            Self::Local(solver) => Ok(solver.local().solve_stream(requests.map(Ok)).boxed()),
            Self::Remote(_, client) => {
                Ok(client.clone().solve_stream(requests).await?.into_inner().boxed())
            }
        }
    }

    /// How many streams to keep going, for a caller who reads them one after another.
    pub fn streams_at_once(&self) -> usize {
        match self {
            // As many as one thread can read rows for.
            Self::Local(_) => 4,
            // A later stream could take the last place that the server allows, and never finish.
            Self::Remote(..) => 1,
        }
    }

    /// One line for a stream that failed.
    pub fn explain(&self, status: &Status) -> anyhow::Error {
        match self {
            Self::Local(_) => anyhow!("the engine failed: {}", status.message()),
            Self::Remote(remote, _) => remote.explain(status),
        }
    }

    pub async fn close(&self) {
        if let Self::Local(solver) = self {
            solver.engine.close().await;
        }
    }
}
