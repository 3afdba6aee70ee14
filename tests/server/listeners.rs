//! Where the server listens, and for how long it keeps a connection.

use mulgame::proto::{Query, SolveRequest};
use tonic::Code;

use crate::common::bare::{Bare, Reply, framed, head};
use crate::common::calls::{open_stream, reason, request, result, solve, with_budget};
use crate::common::numbers::unfactorable;
use crate::common::{Server, eventually};

#[cfg(unix)]
#[tokio::test]
async fn a_unix_socket_is_served_beside_tcp_and_its_file_is_looked_after() {
    use rustix::process::Signal;

    use crate::common::run;

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("socket");
    let address = format!("unix:{}", path.display());
    let start = async || {
        let server = Server::start(&["--listen", "127.0.0.1:0", "--listen", &address]).await;
        server.logged(&address).await;
        solve(&server.client().await, Query::reach(9)).await.unwrap();
        let local =
            Bare::over(tokio::net::UnixStream::connect(&path).await.unwrap()).await.unwrap();
        let request = framed(&SolveRequest { query: Some(Query::reach(9)) });
        assert_eq!(local.call(head("Solve"), request).await.status().code(), Code::Ok);
        assert!(!server.log().contains("beyond loopback"));
        server
    };
    let is_refused = || run(&["serve", "--listen", &address], "").stderr.contains("in use");

    let killed = start().await;
    assert!(is_refused());
    drop(killed);
    assert!(path.exists());

    let mut server = start().await;
    server.signal(Signal::TERM);
    assert_eq!(server.exit_code().await, Some(0));
    assert!(!path.exists());

    std::fs::write(&path, "no socket").unwrap();
    assert!(is_refused());
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "no socket");
}

#[tokio::test]
async fn an_old_connection_takes_no_new_call_but_keeps_its_streams_for_the_grace_period() {
    let server = Server::start(&["--max-connection-age", "2s"]).await;
    let client = Bare::connect(server.address).await;
    let (response, mut requests) = client.open(head("SolveStream")).await.unwrap();
    let refusal = eventually("it is old", async || client.open(head("GetStats")).await.err()).await;
    assert!(refusal.is_go_away(), "{refusal}");

    requests.send_data(framed(&request(Query::reach(9))).into(), true).unwrap();
    let reply = Reply::read(response).await.unwrap();
    assert_eq!((reply.status().code(), reply.body.is_empty()), (Code::Ok, false));
    server.wait_for_metric("mulgame_connections", &[], 0).await;
}

#[tokio::test]
async fn after_the_grace_period_a_connection_is_drained_and_the_server_goes_on() {
    let flags = ["--max-connection-age", "2s", "--max-connection-age-grace", "0s"];
    let server = Server::start(&[&flags[..], &["--drain-timeout", "1s"]].concat()).await;
    let client = server.client().await;
    let (quiet, mut quiet_responses) = open_stream(&client).await;
    let (busy, mut busy_responses) = open_stream(&client).await;
    quiet.send(request(Query::reach(9))).unwrap();
    busy.send(request(with_budget(300_000, Query::exact(unfactorable(1))))).unwrap();

    assert!(result(quiet_responses.message().await.unwrap().unwrap()).is_ok());
    for responses in [&mut quiet_responses, &mut busy_responses] {
        let status = responses.message().await.unwrap_err();
        assert_eq!((status.code(), reason(&status)), (Code::Unavailable, "SHUTTING_DOWN"));
    }
    solve(&server.client().await, Query::reach(9)).await.unwrap();
}
