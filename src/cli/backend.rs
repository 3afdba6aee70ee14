//! One interface over an engine in this process and one behind a server.

use anyhow::Result;
use futures_util::stream::BoxStream;
use futures_util::{Stream, StreamExt};
use tonic::Status;

use super::client::Remote;
use crate::grpc::Solver;
use crate::grpc::wire::proto::solver_service_client::SolverServiceClient;
use crate::grpc::wire::proto::{SolveStreamRequest, SolveStreamResponse};

pub enum Backend {
    Local(Solver),
    Remote(Box<Remote>),
}

pub type Responses = BoxStream<'static, Result<SolveStreamResponse, Status>>;

impl Backend {
    /// One response for each request, in order.
    pub async fn solve(
        &self,
        requests: impl Stream<Item = SolveStreamRequest> + Send + Unpin + 'static,
    ) -> Result<Responses> {
        match self {
            Self::Local(solver) => Ok(solver.answer_stream(requests.map(Ok)).boxed()),
            Self::Remote(remote) => {
                let response =
                    SolverServiceClient::new(remote.connect().await?).solve_stream(requests).await;
                Ok(response.map_err(|status| remote.explain(&status))?.into_inner().boxed())
            }
        }
    }

    pub async fn close(&self) {
        if let Self::Local(solver) = self {
            solver.engine.close().await;
        }
    }
}
