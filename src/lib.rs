//! Solves two-player multiplication games under perfect play.
//!
//! [`Solver`] answers queries in this process. [`proto::SolverServiceClient`], connected to an
//! [`endpoint`], asks a server. Both speak the messages in [`proto`].
//!
//! ```
//! use mulgame::Solver;
//! use mulgame::proto::{Outcome, Query};
//!
//! # #[tokio::main] async fn main() -> Result<(), mulgame::proto::Error> {
//! let verdict = Solver::new().solve(Query::exact(12)).await?;
//! assert_eq!(verdict.outcome(), Outcome::FirstPlayerWins);
//! assert_eq!((verdict.best_move.as_str(), verdict.plies), ("2", 3));
//! # Ok(()) }
//! ```

// Each module imports only from those above it.
/// Turns bytes into text.
mod text;

/// Number theory: screening, primality and splitting.
mod factor;

/// The rules, solvers and analysis. Given a factorization, never computing one.
mod game;

/// moka, and the stores behind it.
mod cache;

/// From a query through the cache and factoring to a verdict; budgets and scheduling.
mod engine;

/// The contract: wire to domain and back, the RPCs, streams and the client.
mod grpc;

/// The process that serves it: connections, access, limits and metrics.
mod server;

/// Commands, input files and output formats.
mod cli;

pub use grpc::{Solver, endpoint};

/// The messages of `solver.proto`, and its client.
///
/// Later releases may add fields, so end each message literal with `..Default::default()`.
pub mod proto {
    pub use crate::grpc::wire::proto::solver_service_client::SolverServiceClient;
    pub use crate::grpc::wire::proto::{
        BatchSolveRequest, BatchSolveResponse, Details, Error, FactorRequest, FactorResponse,
        Factorization, Game, GetStatsRequest, GetStatsResponse, MultiplierRange, MultiplierSet,
        Outcome, PrimePower, Query, Run, SolveRequest, SolveResponse, SolveStreamRequest,
        SolveStreamResponse, Source, SurveyRequest, SurveyResponse, Verdict, batch_solve_request,
        query, solve_stream_response, survey_request,
    };
}

/// For this crate's own binary, benchmarks and fuzzers. Any release may change it.
#[doc(hidden)]
pub mod internals {
    pub use crate::cli::flags::{count, duration, message_size, size};
    pub use crate::cli::{fuzzed::*, main};
    pub use crate::engine::Reason;
    pub use crate::factor::*;
    pub use crate::game::{
        BatchMethod, Game, Limits, Method, Multipliers, Outcome, PrimeRules, Rules, Search,
        SurveyFormula,
    };
    pub use crate::grpc::wire::proto::solver_service_server;
    pub use crate::grpc::wire::{RequestLimits, parse_number};
    pub use crate::grpc::{CONNECTION_WINDOW, STREAM_WINDOW};
}
