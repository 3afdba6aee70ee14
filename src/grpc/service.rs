//! The solver's RPCs, from a request's bytes to its response's.

use tokio_util::sync::CancellationToken;
use tonic::Status;

use super::codec::{
    Chunks, Frame, Framed, Frames, Limits, RawMessage, Requests, add_prefix, decode, encode,
    encode_all,
};
use super::refusals;
use super::solver::Solver;
use super::wire::proto::GetStatsRequest;
use super::wire::status;
use crate::engine::Call;

pub struct SolverService {
    solver: Solver,
    pub limits: Limits,
}

impl SolverService {
    pub fn new(solver: Solver, max_message_bytes: usize) -> Self {
        Self { limits: Limits { message_bytes: max_message_bytes, request: solver.limits }, solver }
    }

    pub async fn unary(&self, call: &Call, method: &str, raw: RawMessage) -> Result<Frame, Status> {
        if method != "Solve" {
            // Boxed, since every call's task is as large as the largest future within it.
            return Box::pin(self.other_unary(call, method, raw)).await;
        }
        let request = decode(call, raw, self.limits).await?;
        let response = self.solver.handler(call.clone()).solve(request).await;
        encode(call, response.map_err(status)?).await
    }

    async fn other_unary(
        &self,
        call: &Call,
        method: &str,
        raw: RawMessage,
    ) -> Result<Frame, Status> {
        let (handler, limits) = (self.solver.handler(call.clone()), self.limits);
        match method {
            "BatchSolve" => {
                let response = handler.batch_solve(decode(call, raw, limits).await?).await;
                add_prefix(call, response.map_err(status)?).await
            }
            "Factor" => {
                let response = handler.factor(decode(call, raw, limits).await?).await;
                add_prefix(call, response.map_err(status)?).await
            }
            "Survey" => {
                let response = handler.survey(decode(call, raw, limits).await?).await;
                encode(call, response.map_err(status)?).await
            }
            "GetStats" => {
                let GetStatsRequest {} = decode(call, raw, limits).await?;
                encode(call, handler.get_stats()).await
            }
            _ => Err(refusals::unknown_method()),
        }
    }

    /// The stream stops reading when `draining` is cancelled.
    pub fn solve_stream(
        &self,
        call: &Call,
        framed: Framed<impl Chunks>,
        draining: CancellationToken,
    ) -> Frames {
        let requests = Requests::new(framed, self.limits, draining);
        encode_all(call.clone(), self.solver.handler(call.clone()).solve_stream(requests))
    }
}
