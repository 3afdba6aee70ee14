//! Health, reflection, metrics and logs.

use std::process::Command;

use futures_util::stream;
use mulgame::proto::Query;
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;
use tonic_reflection::pb::{v1, v1alpha};

use crate::common::calls::{solve, solve_all};
use crate::common::{Server, finish, run};
use crate::streams::connect;

const SERVICE: &str = "mulgame.v1.SolverService";

#[tokio::test]
async fn health_knows_the_server_and_the_service() {
    let server = Server::start(&[]).await;
    let mut health = HealthClient::new(server.channel().await);
    let mut check =
        async |service: &str| health.check(HealthCheckRequest { service: service.into() }).await;
    for service in ["", SERVICE] {
        assert_eq!(check(service).await.unwrap().into_inner().status(), ServingStatus::Serving);
    }
    assert_eq!(check("other").await.unwrap_err().code(), Code::NotFound);
}

#[tokio::test]
async fn both_versions_of_reflection_describe_the_service() {
    let server = Server::start(&[]).await;
    macro_rules! check {
        ($version:ident) => {{
            use $version::server_reflection_request::MessageRequest::FileContainingSymbol;
            use $version::server_reflection_response::MessageResponse::FileDescriptorResponse;
            let mut client = $version::server_reflection_client::ServerReflectionClient::new(
                server.channel().await,
            );
            let message_request = Some(FileContainingSymbol(SERVICE.into()));
            let request =
                $version::ServerReflectionRequest { message_request, ..Default::default() };
            let mut responses =
                client.server_reflection_info(stream::iter([request])).await.unwrap().into_inner();
            let response = responses.message().await.unwrap().unwrap().message_response;
            let Some(FileDescriptorResponse(files)) = response else { panic!("{response:?}") };
            assert!(
                String::from_utf8_lossy(&files.file_descriptor_proto[0]).contains("BatchSolve")
            );
        }};
    }
    check!(v1);
    check!(v1alpha);
}

async fn exercised(args: &[&str]) -> Server {
    let server = Server::start(args).await;
    let client = server.client().await;
    solve(&client, Query::exact(12)).await.unwrap();
    solve(&client, Query::exact("caller-text")).await.unwrap_err();
    solve_all(&client, vec![Query::exact(12), Query::reach(10), Query::reach(0)]).await;
    let stray = http::Request::post("http://localhost/caller-text/caller-text");
    let stray = stray.header("content-type", "application/grpc").body(()).unwrap();
    connect(&server).await.send_request(stray, true).unwrap().0.await.unwrap();
    server.wait_for_metric("grpc_server_handled_total", &[], 4).await;
    server
}

#[tokio::test]
async fn metrics_count_calls_and_queries_and_hold_no_text_of_a_caller() {
    let server = exercised(&[]).await;
    for (name, labels, expected) in [
        ("grpc_server_started_total", &[r#"grpc_method="Solve""#][..], 2),
        ("grpc_server_handled_total", &[r#"grpc_method="Solve""#, r#"grpc_code="OK""#], 1),
        ("grpc_server_handled_total", &[r#"grpc_code="InvalidArgument""#], 1),
        ("grpc_server_handled_total", &["SolveStream", "bidi_stream", r#"grpc_code="OK""#], 1),
        ("grpc_server_handled_total", &["unknown", "Unimplemented"], 1),
        ("grpc_server_handling_seconds_count", &[SERVICE], 3),
        ("grpc_server_msg_received_total", &[], 5),
        ("grpc_server_msg_sent_total", &[], 4),
        ("mulgame_verdicts_total", &["exact", "first", "computed"], 1),
        ("mulgame_verdicts_total", &["exact", "first", "cache"], 1),
        ("mulgame_verdicts_total", &["reach", "second", "not_needed"], 1),
        ("mulgame_query_errors_total", &["INVALID_TARGET"], 2),
        ("mulgame_cache_hits_total", &[], 1),
        ("mulgame_cache_misses_total", &[], 1),
    ] {
        assert_eq!(server.metric(name, labels).await, f64::from(expected), "{name} {labels:?}");
    }
    assert!(!server.metrics().await.contains("caller-text"));

    let stats = run(&["stats", "--server", &server.url()], "").stdout;
    assert!(stats.contains("verdicts      3\nerrors        2\ncache_hits    1\n"), "{stats}");
}

#[tokio::test]
#[ignore = "needs promtool"]
async fn promtool_accepts_the_metrics() {
    let folder = tempfile::tempdir().unwrap();
    let server = exercised(&["--store", folder.path().join("store").to_str().unwrap()]).await;
    let done = finish(Command::new("promtool").args(["check", "metrics"]), server.metrics().await);
    assert_eq!(done.code, Some(0), "{done:?}");
}

#[tokio::test]
async fn logs_can_be_json_and_have_no_line_for_a_query() {
    let log = exercised(&["--log-format", "json"]).await.log();
    let lines: Vec<serde_json::Value> =
        log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let messages: Vec<_> = lines.iter().map(|line| line["message"].as_str().unwrap()).collect();
    assert_eq!(messages, ["serving metrics", "listening"]);
    assert!(lines[1]["kernel"].is_string());
}
