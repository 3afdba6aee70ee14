//! Answers several blocks of rows at a time, and hands on the printed results in order.

use std::future::ready;
use std::mem::take;
use std::pin::pin;
use std::sync::Arc;

use anyhow::Result;
use futures_util::{FutureExt, Stream, StreamExt, TryStreamExt, stream};
use tokio::sync::mpsc;
use tokio_util::task::AbortOnDropHandle;

use super::call::Call;
use super::job::Job;
use super::output::Piece;
use super::row::Row;

pub fn pieces(
    job: Arc<Job>,
    blocks: impl Stream<Item = Result<Vec<Row>>>,
) -> impl Stream<Item = Result<Piece>> {
    let at_once = job.backend.streams_at_once();
    let started = blocks.map_ok(move |rows| start(Arc::clone(&job), rows));
    started.map(ready).buffered(at_once).try_flatten()
}

/// The work begins at once, and stops when the stream is dropped.
fn start(job: Arc<Job>, rows: Vec<Row>) -> impl Stream<Item = Result<Piece>> {
    let (sender, mut receiver) = mpsc::channel(1);
    let task = AbortOnDropHandle::new(tokio::spawn(answer(job, Arc::new(rows), sender)));
    let earlier_pieces = stream::poll_fn(move |cx| receiver.poll_recv(cx)).map(Ok);
    earlier_pieces.chain(stream::once(async { task.await? }))
}

/// Returns the last piece, having sent any that could not wait for it.
async fn answer(job: Arc<Job>, rows: Arc<Vec<Row>>, sender: mpsc::Sender<Piece>) -> Result<Piece> {
    let mut call = Call::new(Arc::clone(&job), Arc::clone(&rows));
    let mut piece = Piece::default();
    for (index, row) in rows.iter().enumerate() {
        if let Some(fault) = row.fault(&job.template) {
            job.printer.error(&mut piece, row, fault)?;
        } else {
            job.sieve_bar.awaiting(|| row.query(&job.template));
            match sending_meanwhile(call.answer(index), &mut piece, &sender).await {
                Ok(answer) => job.print(&mut piece, row, answer)?,
                Err(error) => {
                    sender.send(piece).await?;
                    return Err(error.context(format!("stopped at {}", job.printer.place(row))));
                }
            }
        }
        if piece.is_full() {
            sender.send(take(&mut piece)).await?;
        }
    }
    job.sieve_bar.awaiting(|| None);
    Ok(piece)
}

/// Awaits an answer. If that takes time, the results before it go out.
async fn sending_meanwhile<T>(
    answer: impl Future<Output = T>,
    piece: &mut Piece,
    sender: &mpsc::Sender<Piece>,
) -> T {
    let mut answer = pin!(answer);
    if let Some(answer) = answer.as_mut().now_or_never() {
        return answer;
    }
    tokio::select! {
        answer = &mut answer => return answer,
        Ok(permit) = sender.reserve(), if piece.counts.rows() > 0 => permit.send(take(piece)),
    }
    answer.await
}
