//! `SolveStream`: answers each request, in order unless it has `any_order`, in bounded memory.
//!
//! A query that the engine can answer at once passes straight through. A cache miss starts a chunk of
//! all that has arrived, which is solved together, and a slow query gets a task of its own. Nothing
//! is read unless the responses are polled. So a client that stops reading stops the server's
//! reading, and one that leaves cancels its work.

use std::collections::VecDeque;
use std::mem;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, Stream, StreamExt};
use tokio_util::task::AbortOnDropHandle;
use tonic::Status;
use tracing::Instrument;

use super::open_queries::{OpenQueries, Reply, Ticket};
use super::wire::proto::{self, SolveStreamRequest, SolveStreamResponse};
use super::wire::{Encoded, RequestLimits, Responder, text_bytes};
use crate::engine::{Answer, Call, Engine, Error, Held, Miss, Query, Start};

/// The plain queries that may be open: read, and not yet answered. They fill the vector lanes.
const MAX_OPEN: usize = 4096;
/// How many plain queries one counts for if it may hold, or be answered with, kilobytes.
const HEAVY: usize = 32;
/// The same for megabytes.
const HUGE: usize = 1024;
/// The memory of an open plain query.
const BYTES_PER_WEIGHT: usize = 512;
/// A query with more digits than this is not even parsed as it is read.
const MAX_QUICK_TEXT: usize = 256;

type Item = Result<SolveStreamResponse, Status>;
type Solving = BoxFuture<'static, Vec<Result<Answer, Error>>>;

pub struct Responses<R> {
    engine: Arc<Engine>,
    limits: RequestLimits,
    call: Call,
    responder: Responder,
    requests: R,
    /// How the requests ended, once they have.
    ending: Option<Result<(), Status>>,
    open: OpenQueries,
    held: Held,
    /// The misses being solved. No more is read meanwhile, so that their repeats are hits.
    chunk: Option<(Vec<Ticket>, Solving)>,
    /// Slow queries whose responses go in order, and which have yet to begin.
    backlog: VecDeque<(Ticket, Option<proto::Query>)>,
    slow: FuturesUnordered<BoxFuture<'static, (Ticket, Reply)>>,
    /// The weight of the slow queries that have begun, and whose responses wait in order.
    slow_weight: usize,
}

impl<R: Stream<Item = Result<SolveStreamRequest, Status>> + Unpin> Stream for Responses<R> {
    type Item = Item;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Item>> {
        let next = self.poll_response(cx);
        if !matches!(next, Poll::Ready(Some(Ok(_)))) {
            // What is ready is about to be sent, and its reader may ask for the counts.
            self.responder.publish_counts();
            self.count_memory();
        }
        next
    }
}

impl<R: Stream<Item = Result<SolveStreamRequest, Status>> + Unpin> Responses<R> {
    pub fn new(engine: Arc<Engine>, limits: RequestLimits, call: Call, requests: R) -> Self {
        Self {
            responder: Responder::new(&engine),
            held: call.hold(0),
            engine,
            limits,
            call,
            requests,
            ending: None,
            open: OpenQueries::default(),
            chunk: None,
            backlog: VecDeque::new(),
            slow: FuturesUnordered::new(),
            slow_weight: 0,
        }
    }

    #[inline(always)]
    fn poll_response(&mut self, cx: &mut Context<'_>) -> Poll<Option<Item>> {
        loop {
            if self.open.weight > 0 {
                if let Some((ticket, reply)) = self.open.take_ready() {
                    return Poll::Ready(Some(Ok(self.respond(ticket, reply))));
                }
                if self.collect_replies(cx) {
                    continue;
                }
                if self.chunk.is_some() {
                    return Poll::Pending;
                }
            }
            let weight_before = self.open.weight;
            if let Some(response) = self.read(cx) {
                return Poll::Ready(Some(Ok(response)));
            }
            match &mut self.ending {
                _ if self.open.weight > weight_before => self.count_memory(),
                Some(ending) if self.open.weight == 0 => {
                    return Poll::Ready(mem::replace(ending, Ok(())).err().map(Err));
                }
                _ => return Poll::Pending,
            }
        }
    }

    /// Reads what has arrived, and never waits for more. Gives a response that can skip the queues.
    #[inline(always)]
    fn read(&mut self, cx: &mut Context<'_>) -> Option<SolveStreamResponse> {
        let (mut tickets, mut misses) = (Vec::new(), Vec::new());
        while self.ending.is_none() && self.open.weight < MAX_OPEN {
            // By reference, since a request is large enough for a move to show in a profile.
            let mut polled = self.requests.poll_next_unpin(cx);
            let SolveStreamRequest { query: wire, id, any_order } = match &mut polled {
                Poll::Ready(Some(Ok(request))) => request,
                Poll::Pending => break,
                Poll::Ready(end) => {
                    self.ending = Some(end.take().transpose().map(|_| ()));
                    break;
                }
            };
            let digits = wire.as_ref().map_or(0, text_bytes);
            let query = match self.limits.check_id(id) {
                Err(error) => {
                    *id = String::new();
                    Some(Err(error))
                }
                Ok(()) => (digits <= MAX_QUICK_TEXT).then(|| self.limits.query(wire.as_ref())),
            };
            let start = match &query {
                Some(Ok(query)) => self.engine.start(query),
                Some(Err(error)) => Start::Answered(Err(error.clone())),
                None => Start::Slow,
            };
            let (id, is_next) = (mem::take(id), *any_order || !self.open.has_any_in_order());
            if is_next
                && misses.is_empty()
                && let Start::Answered(result) = start
            {
                return Some(self.responder.stream_item(result, id));
            }

            let weight = weight(wire.as_ref(), &start) + (digits + 2 * id.len()) / BYTES_PER_WEIGHT;
            let ticket = self.open.add(id, weight, *any_order);
            match (start, query) {
                (Start::Answered(result), _) => self.open.reply(ticket, Reply::Quick(result)),
                (Start::Miss(miss), Some(Ok(query))) => {
                    tickets.push(ticket);
                    misses.push((query, miss));
                }
                _ if *any_order => self.begin_slow(ticket, wire.take()),
                _ => {
                    self.backlog.push_back((ticket, wire.take()));
                    self.begin_backlog();
                }
            }
        }
        if !misses.is_empty() {
            self.begin_chunk(tickets, misses);
        }
        None
    }

    fn begin_chunk(&mut self, tickets: Vec<Ticket>, misses: Vec<(Query, Miss)>) {
        let (engine, call) = (Arc::clone(&self.engine), self.call.clone());
        self.chunk =
            Some((tickets, async move { engine.solve_chunk(&call, misses).await }.boxed()));
    }

    /// Enough at a time to keep every worker busy, but only one that may take megabytes.
    fn begin_backlog(&mut self) {
        let room = (self.engine.config().workers.get() + 1) * HEAVY;
        while self.slow_weight < room
            && let Some((ticket, query)) = self.backlog.pop_front()
        {
            self.slow_weight += ticket.weight;
            self.begin_slow(ticket, query);
        }
    }

    /// A task of its own keeps to its budget even while the client is not reading.
    fn begin_slow(&mut self, ticket: Ticket, query: Option<proto::Query>) {
        let (engine, limits, call) = (Arc::clone(&self.engine), self.limits, self.call.clone());
        let work = async move { Encoded::answer(&engine, limits, &call, query).await };
        let task = AbortOnDropHandle::new(tokio::spawn(work.in_current_span()));
        let result = task.map(|result| result.unwrap_or_else(|_| Err(Error::panicked())));
        self.slow.push(result.map(|result| (ticket, Reply::Slow(Box::new(result)))).boxed());
    }

    /// Returns whether there were any.
    fn collect_replies(&mut self, cx: &mut Context<'_>) -> bool {
        if let Some((tickets, solving)) = &mut self.chunk
            && let Poll::Ready(results) = solving.poll_unpin(cx)
        {
            for (ticket, result) in tickets.drain(..).zip(results) {
                self.open.reply(ticket, Reply::Quick(result));
            }
            self.chunk = None;
            return true;
        }
        let Poll::Ready(Some((ticket, reply))) = self.slow.poll_next_unpin(cx) else {
            return false;
        };
        self.open.reply(ticket, reply);
        true
    }

    #[inline]
    fn respond(&mut self, ticket: Ticket, reply: Reply) -> SolveStreamResponse {
        match reply {
            Reply::Quick(result) => self.responder.stream_item(result, ticket.id),
            Reply::Slow(result) => {
                if ticket.number.is_some() {
                    self.slow_weight -= ticket.weight;
                    self.begin_backlog();
                }
                self.responder.encoded_item(*result, ticket.id)
            }
        }
    }

    fn count_memory(&mut self) {
        if self.open.weight == 0 {
            self.open = OpenQueries::default();
        }
        self.held.resize(self.open.weight * BYTES_PER_WEIGHT);
    }
}

#[inline]
fn weight(query: Option<&proto::Query>, start: &Start) -> usize {
    let Some(query) = query else { return 1 };
    let details = query.details.unwrap_or_default();
    let has_set = matches!(query.multipliers, Some(proto::query::Multipliers::Set(_)));
    let has_range = query.multipliers.is_some() && !has_set;
    match start {
        // Other lists are bounded by the size of a set, or by the bits of the target.
        Start::Slow if details.bands || details.moves && has_range => HUGE,
        Start::Slow => HEAVY,
        _ if has_set || details != proto::Details::default() => HEAVY,
        _ if !query.known_factors.is_empty() => HEAVY,
        _ => 1,
    }
}
