//! Connection settings for clients.

use std::time::Duration;

use tonic::transport::{Endpoint, Error};

use super::{CONNECTION_WINDOW, STREAM_WINDOW};

/// A server's address, with the settings that a long stream needs.
///
/// With tonic's default windows, a client that falls a few thousand small responses behind drops
/// its own connection.
///
/// ```no_run
/// use mulgame::proto::{Query, SolveRequest, SolverServiceClient};
///
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let mut client = SolverServiceClient::connect(mulgame::endpoint("http://127.0.0.1:50051")?).await?;
/// let response = client.solve(SolveRequest { query: Some(Query::exact(12)) }).await?;
/// println!("{:?}", response.into_inner().verdict);
/// # Ok(()) }
/// ```
pub fn endpoint(url: impl Into<String>) -> Result<Endpoint, Error> {
    Ok(Endpoint::from_shared(url.into())?
        .initial_stream_window_size(STREAM_WINDOW)
        .initial_connection_window_size(CONNECTION_WINDOW)
        .connect_timeout(Duration::from_secs(10))
        .http2_keep_alive_interval(Duration::from_secs(30)))
}
