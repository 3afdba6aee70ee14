//! Start-up, and shutdown by real signals.

use mulgame::proto::Query;
use rustix::process::Signal;
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::common::calls::{open_stream, reason, request, result, solve, with_budget};
use crate::common::numbers::unfactorable;
use crate::common::{Server, eventually, finish, mulgame, run};

fn hard(budget_ms: u32) -> Query {
    with_budget(budget_ms, Query::exact(unfactorable(1)))
}

#[tokio::test]
async fn a_drain_answers_what_was_read_and_then_ends_every_stream() {
    for signal in [Signal::TERM, Signal::INT] {
        let mut server = Server::start(&["--drain-timeout", "5m"]).await;
        let client = server.client().await;
        let _idle = server.channel().await;
        let mut health = HealthClient::new(server.channel().await);
        let mut watch = health.watch(HealthCheckRequest::default()).await.unwrap().into_inner();
        assert_eq!(watch.message().await.unwrap().unwrap().status(), ServingStatus::Serving);
        let (requests, mut responses) = open_stream(&client).await;
        for query in [hard(1000), Query::reach(9)] {
            requests.send(request(query)).unwrap();
        }
        server.wait_for_metric("grpc_server_msg_received_total", &["SolveStream"], 2).await;

        server.signal(signal);
        assert_eq!(watch.message().await.unwrap().unwrap().status(), ServingStatus::NotServing);
        assert_eq!(watch.message().await.unwrap_err().code(), Code::Unavailable);
        eventually("new calls fail", async || solve(&client, Query::reach(9)).await.err()).await;
        assert_eq!(
            result(responses.message().await.unwrap().unwrap()).unwrap_err().reason,
            "BUDGET_EXHAUSTED"
        );
        assert!(result(responses.message().await.unwrap().unwrap()).is_ok());
        let status = responses.message().await.unwrap_err();
        assert_eq!((status.code(), reason(&status)), (Code::Unavailable, "SHUTTING_DOWN"));
        assert_eq!(server.exit_code().await, Some(0));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stream_that_never_pauses_is_drained_too() {
    let mut server = Server::start(&[]).await;
    let endless = futures_util::stream::iter((1u64..).map(|target| request(Query::reach(target))));
    let mut responses = server.client().await.solve_stream(endless).await.unwrap().into_inner();
    responses.message().await.unwrap().unwrap();
    server.signal(Signal::TERM);
    let status = loop {
        match responses.message().await {
            Ok(response) => assert!(result(response.unwrap()).is_ok()),
            Err(status) => break status,
        }
    };
    assert_eq!(reason(&status), "SHUTTING_DOWN");
    assert_eq!(server.exit_code().await, Some(0));
}

#[tokio::test]
async fn calls_are_served_during_the_delay_and_a_second_signal_exits_at_once() {
    let mut server = Server::start(&["--drain-delay", "5m"]).await;
    let url = server.url();
    let health = || run(&["health", "--server", &url], "");
    assert_eq!((health().code, health().stdout.as_str()), (Some(0), "SERVING\n"));

    server.signal(Signal::TERM);
    server.logged("shutting down").await;
    solve(&server.client().await, Query::reach(9)).await.unwrap();
    assert_eq!((health().code, health().stdout.as_str()), (Some(1), "NOT_SERVING\n"));

    server.signal(Signal::INT);
    assert_eq!(server.exit_code().await, Some(1));
    assert!(health().code == Some(1) && health().stderr.contains("cannot connect"));
}

#[tokio::test]
async fn the_timeout_cancels_the_rest() {
    let mut server = Server::start(&["--drain-timeout", "100ms"]).await;
    let (requests, mut responses) = open_stream(&server.client().await).await;
    requests.send(request(hard(300_000))).unwrap();
    server.wait_for_metric("mulgame_running_jobs", &["hard"], 1).await;
    server.signal(Signal::TERM);
    assert_eq!(responses.message().await.unwrap_err().code(), Code::Unavailable);
    assert_eq!(server.exit_code().await, Some(0));
}

#[tokio::test]
async fn what_stops_start_up_is_named_on_one_line() {
    let server = Server::start(&[]).await;
    let busy = server.address.to_string();
    for (args, named) in [
        (&["--listen", &busy][..], &busy[..]),
        (&["--metrics-listen", &busy], "--metrics-listen"),
        (&["--listen", "50051"], "--listen"),
        (&["--listen", "unix:"], "a path must follow"),
        (&["--listen", "unix:/absent/socket"], "unix:/absent/socket"),
        (&["--workers", "0"], "--workers"),
        (&["--cache-size", "lots"], "--cache-size"),
        (&["--cache-scope", "some"], "costly"),
        (&["--max-streams", "161"], "1 to 160"),
        (&["--drain-delay", "5"], "--drain-delay"),
        (&["--wrokers", "2"], "--wrokers"),
        (&["redis://:secret@127.0.0.1:1"], "'redis://...@127.0.0.1:1'"),
        (&["--tls-cert", "cert.pem"], "--tls-key"),
        (&["--tls-cert", "absent.pem", "--tls-key", "absent.pem"], "absent.pem"),
        (&["--token-file", "absent"], "--token-file"),
        (&["--token-file", "/dev/null"], "holds no token"),
    ] {
        let done =
            finish(mulgame().arg("serve").args(args).env("MULGAME_LISTEN", "127.0.0.1:0"), "");
        assert!(matches!(done.code, Some(1 | 2)), "{done:?}");
        assert!(done.stderr.contains(named) && done.stderr.lines().count() == 1, "{done:?}");
    }
    let done = finish(mulgame().arg("serve").env("MULGAME_KERNEL", "abacus"), "");
    assert!(done.code == Some(1) && done.stderr.contains("MULGAME_KERNEL"), "{done:?}");
}

#[test]
fn every_flag_of_serve_has_its_variable() {
    let help = run(&["serve", "--help"], "").stdout;
    let flags: Vec<_> =
        help.lines().filter_map(|line| line.strip_prefix("      --")?.split(' ').next()).collect();
    assert!(flags.len() > 25, "{help}");
    for flag in flags {
        assert!(
            help.contains(&format!("MULGAME_{}", flag.to_uppercase().replace('-', "_"))),
            "{flag}"
        );
    }
}
