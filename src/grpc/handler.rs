//! The RPCs, from a request message to a response message, for one call.

use std::sync::Arc;

use futures_util::Stream;
use tonic::Status;

use super::stream::Responses;
use super::wire::{self, Encoded, FactorTargets, RequestLimits, Responder, proto};
use crate::engine::{Call, Engine, Error};

pub struct Handler {
    pub(super) engine: Arc<Engine>,
    pub(super) limits: RequestLimits,
    pub(super) call: Call,
}

impl Handler {
    pub async fn solve(&self, request: proto::SolveRequest) -> Result<proto::SolveResponse, Error> {
        let result = Encoded::answer(&self.engine, self.limits, &self.call, request.query).await;
        let verdict = Responder::new(&self.engine).verdict(result, "")?;
        Ok(proto::SolveResponse { verdict: Some(verdict) })
    }

    /// One response for each request. An error among the requests ends the stream, once those before
    /// it are answered.
    pub fn solve_stream<R>(
        self,
        requests: R,
    ) -> impl Stream<Item = Result<proto::SolveStreamResponse, Status>> + Send + Unpin + use<R>
    where
        R: Stream<Item = Result<proto::SolveStreamRequest, Status>> + Send + Unpin + 'static,
    {
        Responses::new(self.engine, self.limits, self.call.waiting_for_queue(), requests)
    }

    /// Gives an encoded `BatchSolveResponse`.
    pub async fn batch_solve(&self, request: proto::BatchSolveRequest) -> Result<Vec<u8>, Error> {
        let Self { engine, limits, call } = self;
        let response = async {
            let answer = engine.solve_batch(call, limits.batch(request)?).await?;
            wire::batch_response(engine, call, answer).await
        };
        self.counting_failure(response.await)
    }

    /// Gives an encoded `FactorResponse`.
    pub async fn factor(&self, request: FactorTargets) -> Result<Vec<u8>, Error> {
        let Self { engine, limits, call } = self;
        let response = async {
            let (targets, layout, budget) = limits.factor(call, request).await?;
            let factored = engine.factor(call, targets, budget, wire::word_entries).await?;
            wire::factor_response(engine, call, layout, factored).await
        };
        self.counting_failure(response.await)
    }

    pub async fn survey(
        &self,
        request: proto::SurveyRequest,
    ) -> Result<proto::SurveyResponse, Error> {
        let (limits, call) = (self.limits, &self.call);
        let response = async {
            let (survey, budget) = call.run(move || limits.survey(&request)).await??;
            Ok(self.engine.survey(call, survey, budget).await?.into())
        };
        self.counting_failure(response.await)
    }

    pub fn get_stats(&self) -> proto::GetStatsResponse {
        let (counters, stats) = (self.engine.counters(), self.engine.stats());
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

    fn counting_failure<T>(&self, result: Result<T, Error>) -> Result<T, Error> {
        result.map_err(|error| Responder::new(&self.engine).fail(error))
    }
}
