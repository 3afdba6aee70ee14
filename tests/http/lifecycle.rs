//! Calls that are ended by their deadline, their client, a limit or a drain.

use serde_json::json;

use crate::client::{EASY, Http, VERSIONS, bare, call, with};
use crate::common::numbers::unfactorable;

const HANDLED: &str = "grpc_server_handled_total";
const STARTED: &str = "grpc_server_started_total";
const SOLVE: &str = "\"Solve\"";

fn endless() -> String {
    let target = unfactorable(1).to_string();
    json!({ "query": { "game": "GAME_EXACT", "target": target, "budgetMs": 300_000 } }).to_string()
}

fn sized(body: &str) -> String {
    format!("content-length: {}\r\n\r\n{body}", body.len())
}

#[tokio::test]
async fn a_deadline_ends_a_call() {
    let http = Http::start(&[]).await;
    for version in VERSIONS {
        let request = with(call("Solve", endless()), "connect-timeout-ms", "50");
        let reply = http.send_as(version, request).await;
        reply.assert_error(504, "deadline_exceeded", "DEADLINE_EXCEEDED: ");
    }
}

#[tokio::test]
async fn a_client_that_leaves_cancels_its_call() {
    let http = Http::start(&[]).await;
    let socket = http.begin(&sized(&endless())).await;
    http.server.wait_for_metric(STARTED, &[SOLVE], 1).await;
    drop(socket);
    http.server.wait_for_metric(HANDLED, &[SOLVE, "Cancel"], 1).await;
}

#[tokio::test]
async fn a_deadline_ends_a_call_whose_response_goes_unread() {
    let http = Http::start(&[]).await;
    let (mut sender, connection) = h2::client::handshake(http.connect().await).await.unwrap();
    tokio::spawn(connection);
    let query = json!({ "game": 1, "target": "9".repeat(600), "details": { "bands": true } });
    let request =
        with(call("Solve", json!({ "query": query }).to_string()), "connect-timeout-ms", "3000");
    let (mut head, body) = request.into_parts();
    head.uri = format!("http://localhost{}", head.uri).parse().unwrap();
    let (_unread, mut stream) =
        sender.send_request(http::Request::from_parts(head, ()), false).unwrap();
    stream.send_data(body, true).unwrap();
    http.server.wait_for_metric(HANDLED, &[SOLVE, "Deadline"], 1).await;
}

#[tokio::test]
async fn both_doors_share_the_limit_on_connections() {
    let http = Http::start(&["--max-connections", "1"]).await;
    let mut client = http.server.client().await;
    client.get_stats(mulgame::proto::GetStatsRequest {}).await.unwrap();
    http.send(call("Solve", EASY)).await.assert_error(503, "unavailable", "TOO_MANY_CONNECTIONS: ");
    assert_eq!(http.send(bare("GET", "/healthz")).await.status, 200);
}

#[cfg(unix)]
mod draining {
    use rustix::process::Signal;
    use tokio::io::AsyncWriteExt;

    use super::*;
    use crate::client::read_all;
    use crate::common::eventually;

    #[tokio::test]
    async fn healthz_fails_as_soon_as_the_server_is_told_to_stop() {
        let http = Http::start(&["--drain-delay", "1h"]).await;
        let health = async || http.send(bare("GET", "/healthz")).await;
        assert_eq!(health().await.json(), json!({ "status": "SERVING" }));
        http.server.signal(Signal::TERM);
        eventually("health fails", async || (health().await.status == 503).then_some(())).await;
        assert_eq!(http.send(call("Solve", EASY)).await.status, 200);
    }

    #[tokio::test]
    async fn a_call_under_way_is_finished() {
        let mut http = Http::start(&["--drain-timeout", "1h", "--handshake-timeout", "1h"]).await;
        let mut socket = http.begin(&format!("content-length: {}\r\n\r\n", EASY.len())).await;
        http.server.wait_for_metric(STARTED, &[SOLVE], 1).await;
        http.server.signal(Signal::TERM);
        http.server.logged("draining").await;
        socket.write_all(EASY.as_bytes()).await.unwrap();
        assert!(read_all(socket).await.contains("OUTCOME_FIRST_PLAYER_WINS"));
        assert_eq!(http.server.exit_code().await, Some(0));
    }

    #[tokio::test]
    async fn a_call_that_outlasts_the_drain_is_told_so() {
        let http = Http::start(&["--drain-timeout", "100ms"]).await;
        let socket = http.begin(&sized(&endless())).await;
        http.server.wait_for_metric(STARTED, &[SOLVE], 1).await;
        http.server.signal(Signal::TERM);
        let response = read_all(socket).await;
        assert!(response.contains(" 503 ") && response.contains("SHUTTING_DOWN: "), "{response}");
    }
}
