//! Which connections are one caller. A full queue tells: it gives way only to another caller.

use std::fs;

use mulgame::proto::{Query, SolveRequest, SolverServiceClient};
use tempfile::TempDir;
use tokio::task::JoinSet;
use tonic::Request;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Identity};

use crate::common::Server;
use crate::common::calls::{reason, with_budget};
use crate::common::certificates::Authority;
use crate::common::numbers::unfactorable;

const QUEUE_OF_TWO: [&str; 4] = ["--workers", "1", "--max-queued", "1"];
const SLOTS: &str = "mulgame_caller_queued_jobs";

/// A connection, and the token that its calls carry.
type Client = (Channel, &'static str);

/// Returns why it failed.
async fn ask_hard((channel, token): Client, seed: u64, budget_ms: u32) -> String {
    let query = with_budget(budget_ms, Query::exact(unfactorable(seed)));
    let mut request = Request::new(SolveRequest { query: Some(query) });
    request.metadata_mut().insert("authorization", format!("Bearer {token}").parse().unwrap());
    reason(&SolverServiceClient::new(channel).solve(request).await.unwrap_err()).to_owned()
}

async fn are_one_caller(server: &Server, first: Client, second: Client) -> bool {
    server.wait_for_metric(SLOTS, &[], 0).await;
    let _filling: JoinSet<_> =
        [1, 2].map(|seed| ask_hard(first.clone(), seed, 300_000)).into_iter().collect();
    server.wait_for_metric(SLOTS, &[], 2).await;
    match ask_hard(second, 3, 300).await.as_str() {
        "QUEUE_FULL" => true,
        "BUDGET_EXHAUSTED" => false,
        other => panic!("{other}"),
    }
}

#[tokio::test]
async fn with_no_identity_a_caller_is_its_connection() {
    let server = Server::start(&QUEUE_OF_TWO).await;
    let (one, other) = (server.channel().await, server.channel().await);
    // A server that asks for no tokens pays them no heed.
    assert!(are_one_caller(&server, (one.clone(), "a"), (one.clone(), "b")).await);
    assert!(!are_one_caller(&server, (one, "a"), (other, "a")).await);
}

#[tokio::test]
async fn a_caller_is_its_tokens_name_or_else_its_token() {
    let tokens = tempfile::NamedTempFile::new().unwrap();
    fs::write(&tokens, "old shop\nnew shop\nthird game\nbare\nother\n").unwrap();
    let token_file = ["--token-file", tokens.path().to_str().unwrap()];
    let server = Server::start(&[&QUEUE_OF_TWO[..], &token_file].concat()).await;
    let (one, other) = (server.channel().await, server.channel().await);
    for (first, second, channel, expected) in [
        ("old", "new", &other, true),
        ("bare", "bare", &other, true),
        ("old", "third", &one, false),
        ("bare", "other", &one, false),
    ] {
        let are_one = are_one_caller(&server, (one.clone(), first), (channel.clone(), second));
        assert_eq!(are_one.await, expected, "{first}, {second}");
    }
}

#[tokio::test]
async fn with_no_token_a_caller_is_its_certificate() {
    let folder = TempDir::new().unwrap();
    let (authority, path) = (Authority::new("test"), |name: &str| folder.path().join(name));
    authority.write(path("ca"));
    for name in ["server", "one", "other"] {
        authority.issue(path(name), path(&format!("{name}-key")));
    }
    let mut serve = crate::common::mulgame();
    serve.arg("serve").args(QUEUE_OF_TWO).current_dir(&folder);
    serve.args(["--tls-cert", "server", "--tls-key", "server-key", "--tls-client-ca", "ca"]);
    let server = Server::spawn(&mut serve).await;
    let connect = async |name: &str| {
        let read = |name: &str| fs::read(path(name)).unwrap();
        let tls = ClientTlsConfig::new()
            .ca_certificate(Certificate::from_pem(read("ca")))
            .identity(Identity::from_pem(read(name), read(&format!("{name}-key"))));
        let endpoint = mulgame::endpoint(format!("https://{}", server.address)).unwrap();
        (endpoint.tls_config(tls).unwrap().connect().await.unwrap(), "")
    };
    assert!(are_one_caller(&server, connect("one").await, connect("one").await).await);
    assert!(!are_one_caller(&server, connect("one").await, connect("other").await).await);
}
