//! Answers all the rows on one stream, and hands on each printed result as soon as it is ready.

use std::collections::BTreeMap;
use std::mem::take;
use std::pin::pin;

use anyhow::Result;
use futures_util::stream::{self, BoxStream};
use futures_util::{Stream, StreamExt, TryStreamExt};
use tokio::sync::mpsc;
use tonic::Status;

use super::job::Job;
use super::output::Piece;
use super::row::Row;
use crate::cli::outage::Outage;
use crate::grpc::wire::proto::solve_stream_response::Result as Answered;
use crate::grpc::wire::proto::{SolveStreamRequest, SolveStreamResponse};

/// No more is read while so many rows have no result. A stream holds fewer open.
const MAX_OPEN_ROWS: usize = 8192;

pub async fn answer(
    job: &Job,
    blocks: impl Stream<Item = Result<Vec<Row>>>,
    mut write: impl FnMut(Piece) -> Result<()>,
) -> Result<()> {
    let (mut blocks, mut input_end) = (pin!(blocks), None);
    let mut open = OpenRows { job, rows: BTreeMap::new(), next_key: 0, call: None };
    let mut outage = Outage::new(&job.backend, &job.progress.screen);
    let mut piece = Piece::default();
    while input_end.is_none() || !open.rows.is_empty() {
        let (is_waiting, has_room) = (!open.rows.is_empty(), open.rows.len() < MAX_OPEN_ROWS);
        tokio::select! {
            biased;
            block = blocks.next(), if input_end.is_none() && has_room => match block {
                Some(Ok(rows)) => open.add(rows, &mut piece)?,
                end => input_end = Some(end.transpose().map(drop)),
            },
            answer = open.next_answer(), if is_waiting => match answer {
                Ok((row, answer)) => {
                    outage.end();
                    job.print(&mut piece, &row, answer)?;
                }
                Err(status) => {
                    write(take(&mut piece))?;
                    outage.wait(&status).await.map_err(|error| error.context(open.unanswered()))?;
                }
            },
            // Nothing else is ready.
            () = async {}, if piece.counts.rows() > 0 => write(take(&mut piece))?,
        }
        if piece.is_full() {
            write(take(&mut piece))?;
        }
    }
    write(piece)?;
    input_end.unwrap_or(Ok(()))
}

/// The rows with no result yet, by the keys that their requests carry as ids.
struct OpenRows<'a> {
    job: &'a Job,
    rows: BTreeMap<u64, Row>,
    next_key: u64,
    /// `None` if it broke, or has nothing to wait for.
    call: Option<Call<'a>>,
}

struct Call<'a> {
    requests: mpsc::UnboundedSender<Vec<SolveStreamRequest>>,
    responses: BoxStream<'a, Result<SolveStreamResponse, Status>>,
    /// The key of the first row that has not been sent.
    unsent: u64,
}

impl<'a> OpenRows<'a> {
    fn add(&mut self, rows: Vec<Row>, piece: &mut Piece) -> Result<()> {
        for row in rows {
            match row.fault(&self.job.template) {
                Some(fault) => self.job.printer.error(piece, &row, fault)?,
                None => drop(self.rows.insert(self.next_key, row)),
            }
            self.next_key += 1;
        }
        Ok(())
    }

    /// Loses nothing if it is dropped. After an error, the next call sends every open row again.
    async fn next_answer(&mut self) -> Result<(Row, Answered), Status> {
        let job = self.job;
        let call = self.call.get_or_insert_with(|| Call::new(job));
        if call.unsent < self.next_key {
            let request = |(key, row): (&u64, &Row)| SolveStreamRequest {
                query: row.query(&job.template),
                id: key.to_string(),
                any_order: true,
            };
            // A call that is gone says why in its responses.
            let _ = call.requests.send(self.rows.range(call.unsent..).map(request).collect());
            call.unsent = self.next_key;
        }
        job.sieve_bar.awaiting(|| self.rows.values().next()?.query(&job.template));

        let response = call.responses.next().await;
        let response =
            response.unwrap_or_else(|| Err(Status::unavailable("the stream ended early")));
        let answer = response.and_then(|SolveStreamResponse { id, result }| {
            let answer = || Some((result?, self.rows.remove(&id.parse().ok()?)?));
            answer().ok_or_else(|| Status::data_loss("a response answers no open row"))
        });
        if answer.is_err() || self.rows.is_empty() {
            self.call = None;
            job.sieve_bar.awaiting(|| None);
        }
        answer.map(|(answer, row)| (row, answer))
    }

    fn unanswered(&self) -> String {
        let first = self.rows.values().next().map(|row| self.job.printer.place(row));
        format!(
            "stopped with no result for {}, nor perhaps for later ones",
            first.unwrap_or_default()
        )
    }
}

impl<'a> Call<'a> {
    fn new(job: &'a Job) -> Self {
        let (requests, mut receiver) = mpsc::unbounded_channel();
        let sent = stream::poll_fn(move |cx| receiver.poll_recv(cx)).flat_map(stream::iter).boxed();
        Self {
            requests,
            responses: stream::once(job.backend.solve(sent)).try_flatten().boxed(),
            unsent: 0,
        }
    }
}
