//! The engine's coming interface, over today's engine. It shares and counts nothing.

use std::task::{Context, Poll};
use std::time::Instant;

use futures_util::Stream;
use prost::Message;
use tonic::Status;

use super::solver::Solver;
use super::wire::proto;
use crate::engine::{Engine, Error};

pub struct Caller;
#[derive(Clone)]
pub struct Call;
pub struct Held;
pub struct Handler<'a>(&'a Solver);

impl Engine {
    pub fn caller(&self, _: Option<&str>) -> Caller {
        Caller
    }
}

impl Caller {
    pub fn call(&self, _: Option<Instant>) -> Call {
        Call
    }
}

impl Call {
    pub async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Error> {
        tokio::task::spawn_blocking(job).await.map_err(|_| Error::panicked())
    }

    pub fn hold(&self, _: usize) -> Held {
        Held
    }

    pub fn poll_room(&self, _: &Context<'_>) -> Poll<()> {
        Poll::Ready(())
    }

    pub async fn evicted(&self) {
        std::future::pending().await
    }
}

impl Held {
    pub fn resize(&mut self, _: usize) {}
}

impl Solver {
    pub(super) fn handler(&self, _: Call) -> Handler<'_> {
        Handler(self)
    }
}

impl Handler<'_> {
    pub async fn solve(&self, request: proto::SolveRequest) -> Result<proto::SolveResponse, Error> {
        Ok(proto::SolveResponse { verdict: Some(self.0.answer(request.query.as_ref()).await?) })
    }

    pub async fn batch_solve(&self, request: proto::BatchSolveRequest) -> Result<Vec<u8>, Error> {
        Ok(self.0.answer_batch(request).await?.encode_to_vec())
    }

    pub fn solve_stream<R>(
        &self,
        requests: R,
    ) -> impl Stream<Item = Result<proto::SolveStreamResponse, Status>> + Send + use<R>
    where
        R: Stream<Item = Result<proto::SolveStreamRequest, Status>> + Send + Unpin + 'static,
    {
        self.0.answer_stream(requests)
    }

    pub fn get_stats(&self) -> proto::GetStatsResponse {
        let (counters, stats) = (self.0.engine.counters(), self.0.engine.stats());
        proto::GetStatsResponse {
            verdicts: counters.verdicts().map(|(.., count)| count).sum(),
            errors: counters.errors().map(|(_, count)| count).sum(),
            cache_hits: stats.cache.hits,
            cache_misses: stats.cache.misses,
            cache_entries: stats.cache.entries,
            cache_bytes: stats.cache.bytes,
            store_hits: stats.store_hits,
            version: env!("CARGO_PKG_VERSION").to_owned(),
        }
    }
}
