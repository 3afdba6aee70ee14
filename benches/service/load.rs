//! Sends cases to a server, checks every answer, and says what they cost.

use std::time::{Duration, Instant};

use futures_util::{StreamExt, TryStreamExt, stream};
use mulgame::proto::{BatchSolveRequest, Game, Outcome, Query, SolverServiceClient};

use crate::cases::Cases;
use crate::common::Server;
use crate::common::calls::{Client, request, result, solve};
use crate::served::process::Process;

/// The server's default for `--max-streams`.
pub const MAX_STREAMS: u32 = 128;
/// The server's default for `--max-batch-targets`.
pub const MAX_BATCH: usize = 65_536;

/// Unary calls under way at a time.
const CALLERS: usize = 64;

#[derive(Clone, Copy)]
pub enum Rpc {
    Unary,
    /// One pipelined stream.
    Stream,
    /// One call at a time, of this many targets.
    Batch(usize),
}

/// In seconds for each query.
pub struct Cost {
    pub server_cpu: f64,
    pub elapsed: f64,
}

/// A connection to a server, and that server's process.
#[derive(Clone)]
pub struct Subject {
    pub client: Client,
    pub process: Process,
}

impl Subject {
    pub async fn of(server: &Server) -> Self {
        Self::connect(server.url(), server.pid()).await
    }

    pub async fn connect(url: String, pid: u32) -> Self {
        let client = SolverServiceClient::connect(mulgame::endpoint(url).unwrap()).await.unwrap();
        Self { client, process: Process { id: pid } }
    }

    pub async fn measure(&self, rpc: Rpc, cases: &Cases) -> Cost {
        let (stopwatch, start) = (self.process.stopwatch(), Instant::now());
        let outcomes = match rpc {
            Rpc::Unary => self.unary(cases).await,
            Rpc::Stream => self.stream(cases).await,
            Rpc::Batch(size) => self.batches(cases, size).await,
        };
        let each = |time: Duration| time.as_secs_f64() / cases.targets.len() as f64;
        let cost = Cost { elapsed: each(start.elapsed()), server_cpu: each(stopwatch.cpu()) };
        cases.check(&outcomes);
        cost
    }

    async fn unary(&self, cases: &Cases) -> Vec<Outcome> {
        let calls = stream::iter(queries(cases)).map(|query| solve(&self.client, query));
        calls.buffered(CALLERS).map_ok(|verdict| verdict.outcome()).try_collect().await.unwrap()
    }

    async fn stream(&self, cases: &Cases) -> Vec<Outcome> {
        let requests = stream::iter(queries(cases)).map(request);
        let responses = self.client.clone().solve_stream(requests).await.unwrap().into_inner();
        responses.map_ok(|item| result(item).unwrap().outcome()).try_collect().await.unwrap()
    }

    async fn batches(&self, cases: &Cases, size: usize) -> Vec<Outcome> {
        let mut outcomes = Vec::with_capacity(cases.targets.len());
        for targets in cases.targets.chunks(size) {
            let request = BatchSolveRequest {
                game: cases.game.into(),
                misere: cases.misere,
                targets: targets.to_vec(),
                // The longest that the server allows, for slow kernels.
                budget_ms: u32::MAX,
                ..BatchSolveRequest::default()
            };
            let response = self.client.clone().batch_solve(request).await.unwrap();
            outcomes.extend(response.get_ref().outcomes());
        }
        outcomes
    }
}

fn queries(cases: &Cases) -> impl Iterator<Item = Query> + use<> {
    let query = if cases.game == Game::Reach { Query::reach } else { Query::exact };
    let misere = cases.misere;
    cases.targets.clone().into_iter().map(move |target| Query { misere, ..query(target) })
}
