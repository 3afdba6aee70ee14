//! Traces, as a collector receives them.

use std::fs;
use std::net::TcpListener;

use mulgame::proto::{Query, SolveRequest};
use opentelemetry_proto::tonic::trace::v1::Span;
use opentelemetry_proto::tonic::trace::v1::span::SpanKind;
use rustix::process::Signal;
use tonic::Request;
use tonic::transport::{Certificate, Identity, ServerTlsConfig};

use crate::collector::{Collector, attribute};
use crate::common::Server;
use crate::common::calls::{solve, solve_all, with_budget};
use crate::common::numbers::semiprime;
use crate::folder::Folder;

const ENDPOINT: &str = "OTEL_EXPORTER_OTLP_ENDPOINT";
const TRACE_ID: u128 = 0x4bf9_2f35_77b3_4da6_a3ce_929d_0e0e_4736;
const PARENT_ID: u64 = 0x00f0_67aa_0ba9_02b7;
const SOLVE: &str = "mulgame.v1.SolverService/Solve";

async fn serve(folder: &Folder, flags: &str, variables: &[(&str, &str)]) -> Server {
    let mut command = folder.command(&format!("serve {flags}"));
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("OTEL_")) {
        command.env_remove(name);
    }
    Server::spawn(command.envs(variables.iter().copied())).await
}

/// A clean stop sends every span that is left.
async fn stop(server: &mut Server) {
    server.signal(Signal::TERM);
    assert_eq!(server.exit_code().await, Some(0));
}

async fn solve_in_trace(server: &Server, query: Query, is_sampled: bool) {
    let mut request = Request::new(SolveRequest { query: Some(query) });
    let parent = format!("00-{TRACE_ID:032x}-{PARENT_ID:016x}-0{}", u8::from(is_sampled));
    request.metadata_mut().insert("traceparent", parent.parse().unwrap());
    request.metadata_mut().insert("authorization", "Bearer s3cret".parse().unwrap());
    server.client().await.solve(request).await.unwrap();
}

fn names(spans: &[Span]) -> Vec<&str> {
    spans.iter().map(|span| span.name.as_str()).collect()
}

#[tokio::test]
async fn a_hard_call_continues_its_callers_trace_with_a_span_for_each_kind_of_work() {
    let (folder, collector) = (Folder::new(), Collector::default());
    folder.write("tokens", "s3cret shop");
    let endpoint = format!("http://{}", collector.listen(None));
    let flags = "--token-file tokens --store factors";
    let mut server = serve(&folder, flags, &[(ENDPOINT, &endpoint)]).await;
    solve_in_trace(&server, with_budget(60_000, Query::exact(semiprime(180, 1))), true).await;
    stop(&mut server).await;

    let spans = collector.spans();
    let call = spans.iter().find(|span| span.name == SOLVE).unwrap();
    assert_eq!(
        (call.kind(), &*call.parent_span_id),
        (SpanKind::Server, &PARENT_ID.to_be_bytes()[..])
    );
    for (key, value) in [("caller", "shop"), ("rpc.method", "Solve"), ("rpc.grpc.status_code", "0")]
    {
        assert_eq!(attribute(&call.attributes, key).as_deref(), Some(value));
    }
    for name in ["wait", "store", "ecm", "sieve"] {
        assert!(names(&spans).contains(&name), "no {name} in {:?}", names(&spans));
    }
    for span in spans.iter().filter(|span| span.name != SOLVE) {
        assert_eq!(span.trace_id, TRACE_ID.to_be_bytes(), "{}", span.name);
        assert!(spans.iter().any(|parent| parent.span_id == span.parent_span_id), "{}", span.name);
    }
    assert_eq!(collector.resource("service.name").as_deref(), Some("mulgame"));
    assert!(!format!("{spans:?}").contains("s3cret"));
}

#[tokio::test]
async fn cheap_streamed_queries_probes_and_unsampled_calls_are_no_spans() {
    let (folder, collector) = (Folder::new(), Collector::default());
    let endpoint = format!("http://{}", collector.listen(None));
    let mut server = serve(&folder, "", &[(ENDPOINT, &endpoint)]).await;
    let queries = (1..5000u64).flat_map(|n| [Query::reach(n), Query::exact(n << 40 | 1)]);
    solve_all(&server.client().await, queries.collect()).await;
    solve_in_trace(&server, Query::exact(12), false).await;
    assert_eq!(folder.ask(&server, "health").code, Some(0));
    stop(&mut server).await;
    assert_eq!(names(&collector.spans()), ["mulgame.v1.SolverService/SolveStream"]);
}

#[tokio::test]
async fn logs_carry_the_trace_and_the_caller_with_or_without_a_collector() {
    let (folder, collector) = (Folder::new(), Collector::default());
    folder.write("tokens", "s3cret shop");
    for endpoint in [format!("http://{}", collector.listen(None)), String::new()] {
        let variables = [(ENDPOINT, &*endpoint), ("RUST_LOG", "mulgame=debug")];
        let server = serve(&folder, "--token-file tokens --log-format json", &variables).await;
        solve_in_trace(&server, Query::exact(12), true).await;
        let line: serde_json::Value =
            serde_json::from_str(&server.logged("call ended").await).unwrap();
        assert_eq!(line["span"]["trace_id"], format!("{TRACE_ID:032x}"), "{line}");
        assert_eq!(line["span"]["caller"], "shop");
    }
}

#[tokio::test]
async fn the_standard_variables_set_the_service_the_headers_and_tls() {
    let (folder, collector) = (Folder::new(), Collector::default());
    folder.issue("");
    let [ca, cert, key] = ["ca", "cert", "key"].map(|name| fs::read(folder.path(name)).unwrap());
    let tls = ServerTlsConfig::new().identity(Identity::from_pem(cert, key));
    let address = collector.listen(Some(tls.client_ca_root(Certificate::from_pem(ca))));
    let variables = [
        ("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", &*format!("https://{address}")),
        ("OTEL_EXPORTER_OTLP_CERTIFICATE", "ca"),
        ("OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE", "cert"),
        ("OTEL_EXPORTER_OTLP_CLIENT_KEY", "key"),
        ("OTEL_EXPORTER_OTLP_HEADERS", "tenant=games"),
        ("OTEL_SERVICE_NAME", "solver"),
        ("OTEL_RESOURCE_ATTRIBUTES", "service.name=other,zone=a"),
    ];
    let mut server = serve(&folder, "", &variables).await;
    solve(&server.client().await, Query::exact(0)).await.unwrap_err();
    stop(&mut server).await;

    let spans = collector.spans();
    assert_eq!(names(&spans), [SOLVE], "{}", server.log());
    assert_eq!(attribute(&spans[0].attributes, "rpc.grpc.status_code").as_deref(), Some("3"));
    assert_eq!(collector.resource("service.name").as_deref(), Some("solver"));
    assert_eq!(collector.resource("zone").as_deref(), Some("a"));
    assert_eq!(collector.0.lock().unwrap()[0].metadata().get("tenant").unwrap(), "games");
}

#[tokio::test]
async fn variables_that_turn_traces_off_or_are_wrong_leave_the_server_serving() {
    let (folder, collector) = (Folder::new(), Collector::default());
    let endpoint = format!("http://{}", collector.listen(None));
    for (variable, is_wrong) in [
        (("OTEL_SDK_DISABLED", "true"), false),
        (("OTEL_TRACES_EXPORTER", "none"), false),
        (("OTEL_TRACES_SAMPLER", "always_off"), false),
        (("OTEL_EXPORTER_OTLP_PROTOCOL", "http/protobuf"), true),
        ((ENDPOINT, "http://not a url"), true),
    ] {
        let mut server = serve(&folder, "", &[(ENDPOINT, &endpoint), variable]).await;
        solve_in_trace(&server, Query::exact(12), true).await;
        assert_eq!(server.log().contains("sending no traces"), is_wrong, "{}", server.log());
        stop(&mut server).await;
        assert_eq!(collector.spans(), [], "{variable:?}");
    }
}

#[tokio::test]
async fn a_collector_that_never_answers_holds_up_no_call_and_no_shutdown() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", silent.local_addr().unwrap());
    let serve = async |timeout_ms| {
        let variables = [
            (ENDPOINT, &*endpoint),
            ("OTEL_EXPORTER_OTLP_TIMEOUT", timeout_ms),
            ("OTEL_BSP_MAX_QUEUE_SIZE", "4"),
            ("OTEL_BSP_SCHEDULE_DELAY", "1"),
        ];
        let server = serve(&Folder::new(), "", &variables).await;
        let client = server.client().await;
        for target in 1..200 {
            solve(&client, Query::exact(target)).await.unwrap();
        }
        server
    };
    // An hour, so that anything which waited for the collector would fail the test.
    stop(&mut tokio::time::timeout(crate::common::PATIENCE, serve("3600000")).await.unwrap()).await;

    let mut server = serve("10").await;
    server.logged("dropping traces for now").await;
    stop(&mut server).await;
    assert_eq!(server.log().matches("WARN").count(), 1, "{}", server.log());
}
