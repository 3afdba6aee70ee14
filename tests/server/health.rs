//! The health service, on a full server and for a name that it does not know.

use std::time::Duration;

use mulgame::proto::Query;
use tokio::net::TcpStream;
use tokio::time::timeout;
use tonic::Streaming;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse};

use crate::common::Server;
use crate::common::calls::{reason, solve};

async fn watch(server: &Server, service: &str) -> (ServingStatus, Streaming<HealthCheckResponse>) {
    let mut health = HealthClient::new(server.channel().await);
    let request = HealthCheckRequest { service: service.into() };
    let mut changes = health.watch(request).await.unwrap().into_inner();
    (changes.message().await.unwrap().unwrap().status(), changes)
}

#[tokio::test]
async fn a_full_server_passes_a_probe_but_turns_a_balancer_away() {
    let server = Server::start(&["--max-connections", "1"]).await;
    let admitted = server.client().await;
    solve(&admitted, Query::reach(9)).await.unwrap();
    // More than the server keeps of those that are past the limit.
    let mut waiting = Vec::new();
    for _ in 0..100 {
        waiting.push(TcpStream::connect(server.address).await.unwrap());
    }

    let mut probe = HealthClient::new(server.channel().await);
    let checked = probe.check(HealthCheckRequest::default()).await.unwrap();
    assert_eq!(checked.get_ref().status(), ServingStatus::Serving);
    assert_eq!(watch(&server, "").await.0, ServingStatus::NotServing);
    let refused = solve(&server.client().await, Query::reach(9)).await.unwrap_err();
    assert_eq!(reason(&refused), "TOO_MANY_CONNECTIONS");
    solve(&admitted, Query::reach(9)).await.unwrap();
}

#[tokio::test]
async fn a_watch_on_an_unknown_service_says_so_and_stays_open() {
    let server = Server::start(&[]).await;
    let (status, mut changes) = watch(&server, "other").await;
    assert_eq!(status, ServingStatus::ServiceUnknown);
    assert!(timeout(Duration::from_millis(200), changes.message()).await.is_err());
}
