//! `SolveStream`: answers whatever has arrived as one chunk, in order, in bounded memory.
//!
//! Nothing runs unless the responses are polled, but for a few slow queries. So a client that stops
//! reading stops the server's reading, and one that leaves cancels its work.

use std::future::poll_fn;
use std::task::Poll;
use std::vec;

use futures_util::stream::{self, BoxStream};
use futures_util::{Stream, StreamExt};
use tokio_util::task::AbortOnDropHandle;
use tonic::Status;

use super::Solver;
use super::wire::proto::{SolveStreamRequest, SolveStreamResponse};
use super::wire::{Responder, proto};
use crate::engine::{Answer, Error, Later, Query, Reply, WhenFull};

/// Plain queries in a chunk: enough to fill the vector kernel's lanes.
const CHUNK: usize = 2048;
/// How many plain queries one counts for if it may hold, or be answered with, kilobytes.
const HEAVY: usize = 32;

pub fn respond<R>(
    solver: Solver,
    requests: R,
) -> impl Stream<Item = Result<SolveStreamResponse, Status>> + Send
where
    R: Stream<Item = Result<SolveStreamRequest, Status>> + Send + Unpin + 'static,
{
    let pipeline = Pipeline {
        solver,
        requests,
        ending: None,
        replies: Vec::new().into_iter(),
        ids: Vec::new().into_iter(),
        slow: stream::empty().boxed(),
    };
    let runs = stream::unfold(pipeline, |mut pipeline| async {
        Some((pipeline.next_run().await?, pipeline))
    });
    runs.flat_map(stream::iter)
}

struct Pipeline<R> {
    solver: Solver,
    requests: R,
    /// How the requests ended, once they have.
    ending: Option<Result<(), Status>>,
    /// What is left of the current chunk. `None` stands for the next result of `slow`.
    replies: vec::IntoIter<Option<Result<Answer, Error>>>,
    ids: vec::IntoIter<String>,
    slow: BoxStream<'static, Result<Answer, Error>>,
}

impl<R: Stream<Item = Result<SolveStreamRequest, Status>> + Unpin> Pipeline<R> {
    /// The next responses that are ready together, or `None` at the end.
    async fn next_run(&mut self) -> Option<Vec<Result<SolveStreamResponse, Status>>> {
        while self.replies.as_slice().is_empty() {
            if let Some(ending) = &mut self.ending {
                return std::mem::replace(ending, Ok(())).err().map(|status| vec![Err(status)]);
            }
            self.start_chunk().await;
        }
        if let [first @ None, ..] = self.replies.as_mut_slice() {
            *first = self.slow.next().await;
        }
        let ready = self.replies.as_slice().iter().take_while(|reply| reply.is_some()).count();
        let mut responder = Responder::new(&self.solver.engine);
        let mut run = Vec::with_capacity(ready);
        for (result, id) in self.replies.by_ref().take(ready).flatten().zip(&mut self.ids) {
            run.push(Ok(responder.stream_item(result, id)));
        }
        Some(run)
    }

    async fn start_chunk(&mut self) {
        let (queries, ids) = self.read_chunk().await;
        let engine = &self.solver.engine;
        let mut slow = Vec::new();
        let set_aside = |reply| match reply {
            Reply::Now(result) => Some(result),
            Reply::Later(work) => {
                slow.push(work);
                None
            }
        };
        let replies = engine.solve_chunk(&queries, WhenFull::Wait).await;
        self.replies = replies.into_iter().map(set_aside).collect::<Vec<_>>().into_iter();
        self.ids = ids.into_iter();
        if !slow.is_empty() {
            // Enough at a time to keep every worker busy.
            self.slow =
                stream::iter(slow).map(spawn).buffered(engine.config().workers.get() + 1).boxed();
        }
    }

    /// Waits for the first request only, never to fill the chunk.
    async fn read_chunk(&mut self) -> (Vec<Result<Query, Error>>, Vec<String>) {
        let (mut queries, mut ids, mut weight) = (Vec::new(), Vec::new(), 0);
        let limits = &self.solver.limits;
        poll_fn(|cx| {
            while weight < CHUNK && self.ending.is_none() {
                match self.requests.poll_next_unpin(cx) {
                    Poll::Ready(Some(Ok(SolveStreamRequest { query, id }))) => {
                        weight += if query.as_ref().is_some_and(is_plain) { 1 } else { HEAVY };
                        let id_is_fine = limits.check_id(&id);
                        ids.push(if id_is_fine.is_ok() { id } else { String::new() });
                        queries.push(id_is_fine.and_then(|()| limits.query(query.as_ref())));
                    }
                    Poll::Ready(Some(Err(status))) => self.ending = Some(Err(status)),
                    Poll::Ready(None) => self.ending = Some(Ok(())),
                    Poll::Pending if queries.is_empty() => return Poll::Pending,
                    Poll::Pending => break,
                }
            }
            Poll::Ready(())
        })
        .await;
        (queries, ids)
    }
}

fn is_plain(query: &proto::Query) -> bool {
    query.target.len() + query.position.len() <= 40
        && query.details.is_none_or(|details| details == proto::Details::default())
        && query.known_factors.is_empty()
        && !matches!(query.multipliers, Some(proto::query::Multipliers::Set(_)))
}

/// A task of its own keeps to its budget even while the client is not reading.
fn spawn(work: Later) -> impl Future<Output = Result<Answer, Error>> {
    let task = AbortOnDropHandle::new(tokio::spawn(work));
    async { task.await.unwrap_or_else(|_| Err(Error::panicked())) }
}
