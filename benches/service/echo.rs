//! The baseline: a plain tonic server that reads the real requests and answers a constant.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::{env, io, thread};

use futures_util::stream::BoxStream;
use futures_util::{StreamExt, TryStreamExt};
use mulgame::internals::solver_service_server::{SolverService, SolverServiceServer};
use mulgame::internals::{CONNECTION_WINDOW, STREAM_WINDOW};
use mulgame::proto::{
    BatchSolveRequest, BatchSolveResponse, FactorRequest, FactorResponse, GetStatsRequest,
    GetStatsResponse, Outcome, SolveRequest, SolveResponse, SolveStreamRequest,
    SolveStreamResponse, Source, SurveyRequest, SurveyResponse, Verdict, solve_stream_response,
};
use tonic::transport::server::{Server, TcpIncoming};
use tonic::{Request, Response, Result, Streaming};

use crate::load::{MAX_STREAMS, Subject};

pub const OUTCOME: Outcome = Outcome::FirstPlayerWins;

/// The echo's process, which ends when this is dropped.
pub struct Echo {
    child: Child,
    pub subject: Subject,
}

impl Echo {
    pub async fn start() -> Self {
        let mut command = Command::new(env::current_exe().unwrap());
        command.arg("--echo").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { subject: Subject::connect(url, child.id()).await, child }
    }
}

impl Drop for Echo {
    fn drop(&mut self) {
        // This closes its standard input first.
        let _ = self.child.wait();
    }
}

/// Prints its URL, and serves as `mulgame serve --workers 1` does until standard input closes.
pub fn serve() {
    thread::spawn(|| {
        let mut runtime = tokio::runtime::Builder::new_multi_thread();
        runtime.worker_threads(1).enable_all().build().unwrap().block_on(listen());
    });
    io::stdin().lines().for_each(drop);
}

async fn listen() {
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap().with_nodelay(Some(true));
    println!("http://{}", incoming.local_addr().unwrap());
    let server = Server::builder()
        .initial_stream_window_size(STREAM_WINDOW)
        .initial_connection_window_size(CONNECTION_WINDOW)
        .max_concurrent_streams(MAX_STREAMS)
        .add_service(SolverServiceServer::new(Constant));
    server.serve_with_incoming(incoming).await.unwrap();
}

struct Constant;

fn verdict() -> Verdict {
    Verdict {
        outcome: OUTCOME.into(),
        best_move: "4".to_owned(),
        plies: 31,
        source: Source::NotNeeded.into(),
        ..Verdict::default()
    }
}

#[tonic::async_trait]
impl SolverService for Constant {
    type SolveStreamStream = BoxStream<'static, Result<SolveStreamResponse>>;

    async fn solve(&self, _: Request<SolveRequest>) -> Result<Response<SolveResponse>> {
        Ok(Response::new(SolveResponse { verdict: Some(verdict()) }))
    }

    async fn solve_stream(
        &self,
        requests: Request<Streaming<SolveStreamRequest>>,
    ) -> Result<Response<Self::SolveStreamStream>> {
        let responses = requests.into_inner().map_ok(|request| SolveStreamResponse {
            result: Some(solve_stream_response::Result::Verdict(verdict())),
            id: request.id,
        });
        Ok(Response::new(responses.boxed()))
    }

    async fn batch_solve(
        &self,
        request: Request<BatchSolveRequest>,
    ) -> Result<Response<BatchSolveResponse>> {
        let outcomes = vec![OUTCOME.into(); request.get_ref().targets.len()];
        Ok(Response::new(BatchSolveResponse { outcomes, ..BatchSolveResponse::default() }))
    }

    async fn survey(&self, _: Request<SurveyRequest>) -> Result<Response<SurveyResponse>> {
        Ok(Response::new(SurveyResponse::default()))
    }

    async fn factor(&self, _: Request<FactorRequest>) -> Result<Response<FactorResponse>> {
        Ok(Response::new(FactorResponse::default()))
    }

    async fn get_stats(&self, _: Request<GetStatsRequest>) -> Result<Response<GetStatsResponse>> {
        Ok(Response::new(GetStatsResponse::default()))
    }
}
