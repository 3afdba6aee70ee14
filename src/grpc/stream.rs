//! `SolveStream`: answers each request in order, in bounded memory.
//!
//! A query that the engine can answer at once passes straight through. Any other starts a chunk of
//! all that has arrived, which is solved together. Nothing runs unless the responses are polled, but
//! for a few slow queries. So a client that stops reading stops the server's reading, and one that
//! leaves cancels its work.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::{mem, vec};

use futures_util::future::BoxFuture;
use futures_util::stream::{self, BoxStream};
use futures_util::{FutureExt, Stream, StreamExt};
use tokio_util::task::AbortOnDropHandle;
use tonic::Status;

use super::Solver;
use super::wire::proto::{SolveStreamRequest, SolveStreamResponse};
use super::wire::{Encoded, Responder, proto};
use crate::engine::{Answer, Engine, Error, Later, Query, Reply, WhenFull};

/// Plain queries in a chunk: enough to fill the vector kernel's lanes.
const CHUNK: usize = 2048;
/// How many plain queries one counts for if it may hold, or be answered with, kilobytes.
const HEAVY: usize = 32;

pub struct Responses<R> {
    solver: Solver,
    responder: Responder,
    requests: R,
    /// How the requests ended, once they have.
    ending: Option<Result<(), Status>>,
    solving: Option<BoxFuture<'static, Chunk>>,
    answering: Option<Chunk>,
}

/// What is left of a chunk that the engine has replied to.
struct Chunk {
    /// `None` stands for the next result of `slow`.
    results: vec::IntoIter<Option<Result<Answer, Error>>>,
    ids: vec::IntoIter<String>,
    slow: BoxStream<'static, Result<Encoded, Error>>,
}

type Item = Result<SolveStreamResponse, Status>;

/// A query, its id, and its weight in a chunk.
type Arrival = (Result<Query, Error>, String, usize);

impl<R: Stream<Item = Result<SolveStreamRequest, Status>> + Unpin> Stream for Responses<R> {
    type Item = Item;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Item>> {
        let next = self.poll_response(cx);
        if !matches!(next, Poll::Ready(Some(Ok(_)))) {
            // What is ready is about to be sent, and its reader may ask for the counts.
            self.responder.publish_counts();
        }
        next
    }
}

impl<R: Stream<Item = Result<SolveStreamRequest, Status>> + Unpin> Responses<R> {
    pub fn new(solver: Solver, requests: R) -> Self {
        let responder = Responder::new(&solver.engine);
        Self { solver, responder, requests, ending: None, solving: None, answering: None }
    }

    #[inline(always)]
    fn poll_response(&mut self, cx: &mut Context<'_>) -> Poll<Option<Item>> {
        loop {
            if let Some(solving) = &mut self.solving {
                self.answering = Some(ready!(solving.poll_unpin(cx)));
                self.solving = None;
            }
            if let Some(chunk) = &mut self.answering {
                if let Some(response) = ready!(chunk.poll_next(&mut self.responder, cx)) {
                    return Poll::Ready(Some(Ok(response)));
                }
                self.answering = None;
            }
            if let Some(ending) = &mut self.ending {
                return Poll::Ready(mem::replace(ending, Ok(())).err().map(Err));
            }
            let Some((query, id, weight)) = ready!(self.poll_query(cx)) else { continue };
            if let Ok(query) = &query
                && let Some(result) = self.solver.engine.solve_at_once(query)
            {
                return Poll::Ready(Some(Ok(self.responder.stream_item(result, id))));
            }
            self.start_chunk(vec![query], vec![id], weight, cx);
        }
    }

    /// Adds what has arrived, and never waits to fill the chunk.
    fn start_chunk(
        &mut self,
        mut queries: Vec<Result<Query, Error>>,
        mut ids: Vec<String>,
        mut total_weight: usize,
        cx: &mut Context<'_>,
    ) {
        while total_weight < CHUNK
            && let Poll::Ready(Some((query, id, weight))) = self.poll_query(cx)
        {
            queries.push(query);
            ids.push(id);
            total_weight += weight;
        }
        self.solving = Some(Chunk::solve(Arc::clone(&self.solver.engine), queries, ids).boxed());
    }

    /// `None` comes with `ending` set.
    #[inline(always)]
    fn poll_query(&mut self, cx: &mut Context<'_>) -> Poll<Option<Arrival>> {
        let limits = &self.solver.limits;
        // By reference, since a request is large enough for a move to show in a profile.
        let mut polled = self.requests.poll_next_unpin(cx);
        let ending = match &mut polled {
            Poll::Pending => return Poll::Pending,
            Poll::Ready(None) => Ok(()),
            Poll::Ready(Some(Err(status))) => Err(status.clone()),
            Poll::Ready(Some(Ok(SolveStreamRequest { query, id }))) => {
                let weight = query.as_ref().map_or(HEAVY, weight);
                return Poll::Ready(Some(match limits.check_id(id) {
                    Ok(()) => (limits.query(query.as_ref()), mem::take(id), weight),
                    Err(error) => (Err(error), String::new(), weight),
                }));
            }
        };
        self.ending = Some(ending);
        Poll::Ready(None)
    }
}

impl Chunk {
    async fn solve(
        engine: Arc<Engine>,
        queries: Vec<Result<Query, Error>>,
        ids: Vec<String>,
    ) -> Self {
        let mut slow = Vec::new();
        let set_aside = |reply| match reply {
            Reply::Now(result) => Some(result),
            Reply::Later(work) => {
                slow.push(work);
                None
            }
        };
        let replies = engine.solve_chunk(&queries, WhenFull::Wait).await;
        let results: Vec<_> = replies.into_iter().map(set_aside).collect();
        // Enough at a time to keep every worker busy.
        let slow = stream::iter(slow).map(spawn).buffered(engine.config().workers.get() + 1);
        // Only one at a time is written out, since that more than doubles its size.
        let slow = slow.then(move |result| {
            let engine = Arc::clone(&engine);
            async move { Encoded::of_any_size(&engine, result).await }
        });
        Self { results: results.into_iter(), ids: ids.into_iter(), slow: slow.boxed() }
    }

    #[inline]
    fn poll_next(
        &mut self,
        responder: &mut Responder,
        cx: &mut Context<'_>,
    ) -> Poll<Option<SolveStreamResponse>> {
        let slow = match self.results.as_slice() {
            [None, ..] => ready!(self.slow.poll_next_unpin(cx)),
            _ => None,
        };
        Poll::Ready(match (self.results.next().flatten(), slow, self.ids.next()) {
            (Some(result), _, Some(id)) => Some(responder.stream_item(result, id)),
            (_, Some(result), Some(id)) => Some(responder.encoded_item(result, id)),
            _ => None,
        })
    }
}

#[inline]
fn weight(query: &proto::Query) -> usize {
    if is_plain(query) {
        1
    } else if may_take_megabytes(query) {
        // It ends its chunk, so that a stream holds one such answer however many workers there are.
        CHUNK
    } else {
        HEAVY
    }
}

/// Other lists are bounded by the size of a set, or by the bits of the target.
fn may_take_megabytes(query: &proto::Query) -> bool {
    let has_range = matches!(query.multipliers, Some(proto::query::Multipliers::Range(_)));
    query.details.is_some_and(|details| details.bands || details.moves && has_range)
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
