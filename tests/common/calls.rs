//! Short ways to make calls.

use futures_util::{TryStreamExt, stream};
use mulgame::proto::solve_stream_response::Result as Answered;
use mulgame::proto::{
    Details, Error, Query, SolveRequest, SolveStreamRequest, SolveStreamResponse,
    SolverServiceClient, Verdict,
};
use tokio::sync::mpsc;
use tonic::transport::Channel;
use tonic::{Status, Streaming};

pub type Client = SolverServiceClient<Channel>;

pub async fn solve(client: &Client, query: Query) -> Result<Verdict, Status> {
    let response = client.clone().solve(SolveRequest { query: Some(query) }).await?;
    Ok(response.into_inner().verdict.unwrap())
}

/// Sends all the queries on one stream.
pub async fn solve_all(client: &Client, queries: Vec<Query>) -> Vec<Result<Verdict, Error>> {
    let count = queries.len();
    let responses =
        client.clone().solve_stream(stream::iter(queries.into_iter().map(request))).await;
    let results: Vec<_> =
        responses.unwrap().into_inner().map_ok(result).try_collect().await.unwrap();
    assert_eq!(results.len(), count);
    results
}

/// A stream that stays open until the sender is dropped.
pub async fn open_stream(
    client: &Client,
) -> (mpsc::UnboundedSender<SolveStreamRequest>, Streaming<SolveStreamResponse>) {
    let (sender, mut receiver) = mpsc::unbounded_channel();
    let requests = stream::poll_fn(move |cx| receiver.poll_recv(cx));
    (sender, client.clone().solve_stream(requests).await.unwrap().into_inner())
}

pub fn request(query: Query) -> SolveStreamRequest {
    SolveStreamRequest { query: Some(query), ..SolveStreamRequest::default() }
}

pub fn result(response: SolveStreamResponse) -> Result<Verdict, Error> {
    match response.result.unwrap() {
        Answered::Verdict(verdict) => Ok(verdict),
        Answered::Error(error) => Err(error),
    }
}

pub fn with_factorization(query: Query) -> Query {
    Query { details: Some(Details { factorization: true, ..Details::default() }), ..query }
}

pub fn with_budget(budget_ms: u32, query: Query) -> Query {
    Query { budget_ms, ..query }
}

/// The reason with which a failed call's message starts.
pub fn reason(status: &Status) -> &str {
    status.message().split(':').next().unwrap()
}
