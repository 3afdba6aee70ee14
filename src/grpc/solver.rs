//! The engine behind the wire format, with no network in between.

use std::sync::Arc;

use futures_util::Stream;
use tonic::Status;

use super::stream::Responses;
use super::wire::{Encoded, RequestLimits, Responder, proto};
use crate::engine::{Config, Engine, Error, Kernel, WhenFull};

/// Solves queries in this process, exactly as a server would.
///
/// Clones share one cache and one set of workers. The methods need a tokio runtime with its timers
/// enabled.
#[derive(Clone)]
pub struct Solver {
    pub(crate) engine: Arc<Engine>,
    pub(crate) limits: RequestLimits,
}

impl Solver {
    /// A solver with the defaults of `mulgame serve`, and the fastest kernel that the CPU has.
    pub fn new() -> Self {
        Self::over(Engine::new(Config::new(Kernel::fastest()), None))
    }

    pub(crate) fn over(engine: Arc<Engine>) -> Self {
        Self { engine, limits: RequestLimits::DEFAULT }
    }

    /// Answers one query, as the `Solve` RPC does.
    ///
    /// ```
    /// use mulgame::Solver;
    /// use mulgame::proto::{Outcome, Query};
    ///
    /// # #[tokio::main] async fn main() -> Result<(), mulgame::proto::Error> {
    /// let solver = Solver::new();
    /// let verdict = solver.solve(Query::reach(1000)).await?;
    /// assert_eq!(verdict.outcome(), Outcome::FirstPlayerWins);
    /// assert_eq!(verdict.best_move, "4");
    ///
    /// let error = solver.solve(Query::exact("twelve")).await.unwrap_err();
    /// assert_eq!(error.reason, "INVALID_TARGET");
    /// # Ok(()) }
    /// ```
    pub async fn solve(&self, query: proto::Query) -> Result<proto::Verdict, proto::Error> {
        Ok(self.answer(Some(&query)).await?)
    }

    /// Answers many 64-bit targets under one set of rules, as the `BatchSolve` RPC does.
    ///
    /// ```
    /// use mulgame::Solver;
    /// use mulgame::proto::{BatchSolveRequest, Game, Outcome};
    ///
    /// # #[tokio::main] async fn main() -> Result<(), mulgame::proto::Error> {
    /// let request = BatchSolveRequest {
    ///     game: Game::Exact.into(),
    ///     targets: vec![12, 30],
    ///     ..Default::default()
    /// };
    /// let response = Solver::new().solve_batch(request).await?;
    /// assert!(response.outcomes().eq([Outcome::FirstPlayerWins, Outcome::Tie]));
    /// # Ok(()) }
    /// ```
    pub async fn solve_batch(
        &self,
        request: proto::BatchSolveRequest,
    ) -> Result<proto::BatchSolveResponse, proto::Error> {
        Ok(self.answer_batch(request).await?)
    }

    pub(super) async fn answer(
        &self,
        query: Option<&proto::Query>,
    ) -> Result<proto::Verdict, Error> {
        let result = match self.limits.query(query) {
            Ok(query) => self.engine.solve(query, WhenFull::Fail).await,
            Err(error) => Err(error),
        };
        let result = Encoded::of_any_size(&self.engine, result).await;
        Responder::new(&self.engine).verdict(result, "")
    }

    pub(super) async fn answer_batch(
        &self,
        request: proto::BatchSolveRequest,
    ) -> Result<proto::BatchSolveResponse, Error> {
        let mut batch =
            self.limits.batch(request).map_err(|error| Responder::new(&self.engine).fail(error))?;
        let answer = self.engine.solve_batch(&mut batch).await;
        Responder::new(&self.engine).batch(&batch, answer)
    }

    /// One response for each request, in order, as the `SolveStream` RPC gives them. An error among
    /// the requests ends the stream, once those before it are answered.
    pub(crate) fn answer_stream<R>(
        &self,
        requests: R,
    ) -> impl Stream<Item = Result<proto::SolveStreamResponse, Status>> + Send + use<R>
    where
        R: Stream<Item = Result<proto::SolveStreamRequest, Status>> + Send + Unpin + 'static,
    {
        Responses::new(self.clone(), requests)
    }
}

impl Default for Solver {
    fn default() -> Self {
        Self::new()
    }
}

impl proto::Query {
    /// The reach game from position 1, with the multipliers 2 to 9.
    pub fn reach(target: impl ToString) -> Self {
        Self { game: proto::Game::Reach.into(), target: target.to_string(), ..Self::default() }
    }

    /// The exact game from position 1, with the target's primes as multipliers.
    pub fn exact(target: impl ToString) -> Self {
        Self { game: proto::Game::Exact.into(), target: target.to_string(), ..Self::default() }
    }
}

impl std::fmt::Display for proto::Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}: {}", self.reason, self.message)
    }
}

impl std::error::Error for proto::Error {}
