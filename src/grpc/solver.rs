//! The engine behind the wire format, with no network in between.

use std::sync::Arc;

use prost::Message;

use super::handler::Handler;
use super::wire::{RequestLimits, proto};
use crate::engine::{Call, Caller, Config, Engine, Error, Kernel};

/// Solves queries in this process, exactly as a server would.
///
/// Clones share one cache and one set of workers. The methods need a tokio runtime with its timers
/// enabled.
#[derive(Clone)]
pub struct Solver {
    pub(crate) engine: Arc<Engine>,
    pub(crate) limits: RequestLimits,
    /// Whose calls those of this process are.
    caller: Caller,
}

impl Solver {
    /// A solver with the defaults of `mulgame serve`, and the fastest kernel that the CPU has.
    pub fn new() -> Self {
        Self::over(Engine::new(Config::new(Kernel::fastest()), None))
    }

    pub(crate) fn over(engine: Arc<Engine>) -> Self {
        Self { caller: engine.caller(None), engine, limits: RequestLimits::DEFAULT }
    }

    pub(crate) fn with_limits(self, limits: RequestLimits) -> Self {
        Self { limits, ..self }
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
        let request = proto::SolveRequest { query: Some(query) };
        Ok(self.local().solve(request).await?.verdict.unwrap_or_default())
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
        decode(&self.local().batch_solve(request).await?)
    }

    /// Counts the outcomes of every target in an interval, as the `Survey` RPC does.
    ///
    /// ```
    /// use mulgame::Solver;
    /// use mulgame::proto::{Game, SurveyRequest};
    ///
    /// # #[tokio::main] async fn main() -> Result<(), mulgame::proto::Error> {
    /// let request =
    ///     SurveyRequest { game: Game::Exact.into(), max_target: "1000".into(), ..Default::default() };
    /// assert_eq!(Solver::new().survey(request).await?.first_player_wins, "293");
    /// # Ok(()) }
    /// ```
    pub async fn survey(
        &self,
        request: proto::SurveyRequest,
    ) -> Result<proto::SurveyResponse, proto::Error> {
        Ok(self.local().survey(request).await?)
    }

    /// Factors targets of any size, as the `Factor` RPC does.
    ///
    /// ```
    /// use mulgame::Solver;
    /// use mulgame::proto::FactorRequest;
    ///
    /// # #[tokio::main] async fn main() -> Result<(), mulgame::proto::Error> {
    /// let request = FactorRequest { targets: vec!["3000".into()], ..Default::default() };
    /// let response = Solver::new().factor(request).await?;
    /// let factors = response.factorizations[0].factors.iter();
    /// assert!(factors.map(|it| (&*it.prime, it.exponent)).eq([("2", 3), ("3", 1), ("5", 3)]));
    /// # Ok(()) }
    /// ```
    pub async fn factor(
        &self,
        request: proto::FactorRequest,
    ) -> Result<proto::FactorResponse, proto::Error> {
        decode(&self.local().factor(request.into()).await?)
    }

    /// The RPCs, for a call of any caller.
    pub(crate) fn handler(&self, call: Call) -> Handler {
        Handler { engine: Arc::clone(&self.engine), limits: self.limits, call }
    }

    /// The RPCs, for a new call of this process.
    pub(crate) fn local(&self) -> Handler {
        self.handler(self.caller.call(None))
    }
}

fn decode<M: Message + Default>(response: &[u8]) -> Result<M, proto::Error> {
    M::decode(response).map_err(|_| Error::panicked().into())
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
