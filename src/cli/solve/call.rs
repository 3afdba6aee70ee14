//! One block's stream of queries, opened again from the first unanswered row whenever it breaks.

use std::sync::Arc;

use anyhow::Result;
use futures_util::{StreamExt, stream};
use tonic::Status;

use super::job::Job;
use super::row::Row;
use crate::cli::backend::Responses;
use crate::cli::outage::Outage;
use crate::grpc::wire::proto::SolveStreamRequest;
use crate::grpc::wire::proto::solve_stream_response::Result as Answered;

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
        let mut outage = Outage::new(&job.backend, &job.progress.screen);
        loop {
            self.responses = None;
            outage.wait(&status).await?;
            match self.attempt(index).await {
                Ok(answer) => {
                    outage.end();
                    return Ok(answer);
                }
                Err(next) => status = next,
            }
        }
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
