//! The four RPCs.

use std::pin::Pin;
use std::task::{Context, Poll};

use futures_util::stream::BoxStream;
use futures_util::{Stream, StreamExt};
use tokio_util::sync::{CancellationToken, WaitForCancellationFutureOwned};
use tonic::{Request, Response, Status, Streaming};

use super::Solver;
use super::refusals;
use super::wire::proto::solver_service_server::SolverService;
use super::wire::proto::{
    BatchSolveRequest, BatchSolveResponse, GetStatsRequest, GetStatsResponse, SolveRequest,
    SolveResponse, SolveStreamRequest, SolveStreamResponse,
};
use super::wire::status;

pub struct Rpcs {
    pub solver: Solver,
    pub draining: CancellationToken,
}

#[tonic::async_trait]
impl SolverService for Rpcs {
    type SolveStreamStream = BoxStream<'static, Result<SolveStreamResponse, Status>>;

    async fn solve(
        &self,
        request: Request<SolveRequest>,
    ) -> Result<Response<SolveResponse>, Status> {
        let verdict = self.solver.answer(request.get_ref().query.as_ref()).await.map_err(status)?;
        Ok(Response::new(SolveResponse { verdict: Some(verdict) }))
    }

    async fn solve_stream(
        &self,
        request: Request<Streaming<SolveStreamRequest>>,
    ) -> Result<Response<Self::SolveStreamStream>, Status> {
        let requests = UntilDraining {
            requests: request.into_inner(),
            draining: Box::pin(self.draining.clone().cancelled_owned()),
            reads: 0,
        };
        Ok(Response::new(self.solver.answer_stream(requests).boxed()))
    }

    async fn batch_solve(
        &self,
        request: Request<BatchSolveRequest>,
    ) -> Result<Response<BatchSolveResponse>, Status> {
        self.solver.answer_batch(request.into_inner()).await.map(Response::new).map_err(status)
    }

    async fn get_stats(
        &self,
        _: Request<GetStatsRequest>,
    ) -> Result<Response<GetStatsResponse>, Status> {
        let (counters, stats) = (self.solver.engine.counters(), self.solver.engine.stats());
        Ok(Response::new(GetStatsResponse {
            verdicts: counters.verdicts().map(|(.., count)| count).sum(),
            errors: counters.errors().map(|(_, count)| count).sum(),
            cache_hits: stats.cache.hits,
            cache_misses: stats.cache.misses,
            cache_entries: stats.cache.entries,
            cache_bytes: stats.cache.bytes,
            store_hits: stats.store_hits,
            version: env!("CARGO_PKG_VERSION").to_owned(),
        }))
    }
}

/// A stream's requests, which end in UNAVAILABLE once the server drains.
struct UntilDraining {
    requests: Streaming<SolveStreamRequest>,
    draining: Pin<Box<WaitForCancellationFutureOwned>>,
    reads: u8,
}

impl Stream for UntilDraining {
    type Item = Result<SolveStreamRequest, Status>;

    #[inline]
    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        // Looking takes a lock that all streams share, so a busy stream looks only now and then.
        self.reads = self.reads.wrapping_add(1);
        if self.reads != 0
            && let ready @ Poll::Ready(_) = self.requests.poll_next_unpin(cx)
        {
            return ready;
        }
        match self.draining.as_mut().poll(cx) {
            Poll::Ready(()) => Poll::Ready(Some(Err(refusals::shutting_down()))),
            Poll::Pending if self.reads == 0 => self.requests.poll_next_unpin(cx),
            Poll::Pending => Poll::Pending,
        }
    }
}
