//! One block's stream of queries, opened again from the first unanswered row whenever it breaks.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use futures_util::{StreamExt, stream};
use tonic::{Code, Status};

use super::job::Job;
use super::row::Row;
use crate::cli::backend::Responses;
use crate::grpc::wire::proto::SolveStreamRequest;
use crate::grpc::wire::proto::solve_stream_response::Result as Answered;

/// The pause before each new attempt doubles, from the first of these to the second.
const PAUSES: [Duration; 2] = [Duration::from_millis(25), Duration::from_secs(1)];

pub struct Call {
    job: Arc<Job>,
    rows: Arc<Vec<Row>>,
    responses: Option<Responses>,
}

impl Call {
    pub fn new(job: Arc<Job>, rows: Arc<Vec<Row>>) -> Self {
        Self { job, rows, responses: None }
    }

    /// Must be asked about each row that has no fault, in order.
    #[inline]
    pub async fn answer(&mut self, index: usize) -> Result<Answered> {
        match self.attempt(index).await {
            Ok(answer) => Ok(answer),
            // Boxed, to keep the usual future small.
            Err(status) => Box::pin(self.retry(index, status)).await,
        }
    }

    #[inline]
    async fn attempt(&mut self, index: usize) -> Result<Answered, Status> {
        let responses = match &mut self.responses {
            Some(responses) => responses,
            None => self.responses.insert(Box::pin(open(&self.job, &self.rows, index)).await?),
        };
        let response = responses.next().await.transpose()?;
        let response = response.ok_or_else(|| Status::unavailable("the stream ended early"))?;
        response.result.ok_or_else(|| Status::data_loss("a response has no result"))
    }

    async fn retry(&mut self, index: usize, mut status: Status) -> Result<Answered> {
        let job = Arc::clone(&self.job);
        let (patience, since) = (job.retry_for, Instant::now());
        let [mut pause, longest_pause] = PAUSES;
        if may_pass(&status) && !patience.is_zero() {
            let cause = job.backend.explain(&status);
            job.progress.say(format_args!("{cause}; reconnecting for up to {patience}"));
        }
        while may_pass(&status) {
            let Some(left) = patience.checked_sub(since.elapsed()) else {
                bail!("gave up after {patience} (--retry-for): {}", job.backend.explain(&status));
            };
            self.responses = None;
            tokio::time::sleep(pause.min(left)).await;
            pause = longest_pause.min(2 * pause);
            match self.attempt(index).await {
                Ok(answer) => {
                    job.progress.say("reconnected");
                    return Ok(answer);
                }
                Err(next) => status = next,
            }
        }
        Err(job.backend.explain(&status))
    }
}

/// Responses come in order, so the ids need not travel.
async fn open(job: &Arc<Job>, rows: &Arc<Vec<Row>>, first: usize) -> Result<Responses, Status> {
    let (shared, rows) = (Arc::clone(job), Arc::clone(rows));
    let queries = (first..rows.len()).filter_map(move |index| rows[index].query(&shared.template));
    let requests =
        queries.map(|query| SolveStreamRequest { query: Some(query), ..Default::default() });
    job.backend.solve(stream::iter(requests)).await
}

/// Besides UNAVAILABLE, these are what tonic makes of a broken connection, and what a proxy makes
/// of a stream that lasts too long for it.
fn may_pass(status: &Status) -> bool {
    matches!(
        status.code(),
        Code::Unavailable
            | Code::Unknown
            | Code::Internal
            | Code::Cancelled
            | Code::DeadlineExceeded
    )
}
