//! Calls a running server: `cargo run --release --example client [HOST:PORT]`.

use std::error::Error;

use futures_util::stream;
use mulgame::proto::solve_stream_response::Result as Answer;
use mulgame::proto::{Outcome, Query, SolveRequest, SolveStreamRequest, SolverServiceClient};

const QUERIES: u64 = 1_000_000;

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let address = std::env::args().nth(1).unwrap_or_else(|| "127.0.0.1:50051".to_owned());
    let mut client =
        SolverServiceClient::connect(mulgame::endpoint(format!("http://{address}"))?).await?;

    let response = client.solve(SolveRequest { query: Some(Query::reach(1000)) }).await?;
    let verdict = response.into_inner().verdict.ok_or("the response has no verdict")?;
    println!("reach 1000: {}, best move {}", verdict.outcome().as_str_name(), verdict.best_move);

    // tonic takes requests from this as fast as the server does. Target 0 is invalid.
    let requests = (0..QUERIES).map(|target| SolveStreamRequest {
        query: Some(Query::exact(target)),
        id: target.to_string(),
        ..Default::default()
    });
    let mut responses = client.solve_stream(stream::iter(requests)).await?.into_inner();
    let (mut answered, mut wins) = (0, 0);
    while let Some(response) = responses.message().await? {
        answered += 1;
        match response.result.ok_or("the response has no result")? {
            Answer::Verdict(verdict) => {
                wins += u64::from(verdict.outcome() == Outcome::FirstPlayerWins)
            }
            // One query failed, and the stream goes on.
            Answer::Error(error) => println!("query {} failed: {}", response.id, error.reason),
        }
    }
    println!("{answered} queries answered; the first player wins {wins}");
    Ok(())
}
