//! TLS, client certificates and tokens, and their reloading.

use std::fs;

use mulgame::proto::{BatchSolveRequest, GetStatsRequest, Query, SolveRequest};
use tempfile::TempDir;
use tonic::{Code, Request};
use tonic_reflection::pb::v1::server_reflection_client::ServerReflectionClient;

use crate::common::calls::request;
use crate::common::certificates::Authority;
use crate::common::{Finished, Server, finish, mulgame};

/// A folder with an authority, a certificate from it for each side, and a token.
struct Files(TempDir);

impl Files {
    fn new() -> Self {
        let files = Self(TempDir::new().unwrap());
        let (authority, path) = (Authority::new("first"), |name| files.0.path().join(name));
        authority.write(path("ca"));
        authority.issue(path("cert"), path("key"));
        authority.issue(path("client-cert"), path("client-key"));
        let other = Authority::new("other");
        other.write(path("other-ca"));
        other.issue(path("other-cert"), path("other-key"));
        files.write("tokens", "\u{feff}s3cret-one\r\n\r\n# retired soon\r\n  s3cret-two  \r\n");
        files.write("token", "s3cret-two");
        files
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    async fn serve(&self, flags: &str) -> Server {
        let mut command = mulgame();
        command
            .arg("serve")
            .args(flags.split_whitespace())
            .current_dir(&self.0)
            .env("RUST_LOG", "trace");
        Server::spawn(&mut command).await
    }

    fn ask(&self, server: &Server, command: &str) -> Finished {
        let address = server.address.to_string();
        finish(
            mulgame()
                .args(command.split_whitespace())
                .args(["--server", &address])
                .current_dir(&self.0),
            "",
        )
    }

    fn admits(&self, server: &Server, flags: &str) -> bool {
        self.ask(server, &format!("stats {flags}")).code == Some(0)
    }
}

#[tokio::test]
async fn only_health_is_exempt_from_tokens() {
    let files = Files::new();
    let server = files.serve("--token-file tokens").await;
    let mut client = server.client().await;
    let codes = [
        client.solve(SolveRequest::default()).await.unwrap_err().code(),
        client
            .solve_stream(futures_util::stream::iter([request(Query::reach(9))]))
            .await
            .unwrap_err()
            .code(),
        client.batch_solve(BatchSolveRequest::default()).await.unwrap_err().code(),
        client.get_stats(GetStatsRequest {}).await.unwrap_err().code(),
        ServerReflectionClient::new(server.channel().await)
            .server_reflection_info(futures_util::stream::empty())
            .await
            .unwrap_err()
            .code(),
    ];
    assert_eq!(codes, [Code::Unauthenticated; 5]);
    assert_eq!(files.ask(&server, "health").code, Some(0));

    for (header, admitted) in [
        ("Bearer s3cret-one", true),
        ("bearer s3cret-two", true),
        ("Bearer s3cret-on", false),
        ("Bearer s3cret-one1", false),
        ("Bearer # retired soon", false),
        ("Bearer ", false),
        ("Basic s3cret-one", false),
        ("s3cret-one", false),
    ] {
        let mut request = Request::new(GetStatsRequest {});
        request.metadata_mut().insert("authorization", header.parse().unwrap());
        assert_eq!(client.get_stats(request).await.is_ok(), admitted, "{header}");
    }
    assert!(files.admits(&server, "--token-file token"));
    assert!(files.ask(&server, "stats").stderr.contains("UNAUTHENTICATED"));
    assert!(!server.log().contains("s3cret"));
}

#[tokio::test]
async fn tls_proves_the_server_and_if_asked_the_client() {
    let files = Files::new();
    let server = files.serve("--tls-cert cert --tls-key key").await;
    assert!(files.admits(&server, "--tls-ca ca"));
    assert!(!files.admits(&server, "--tls-ca other-ca"));
    assert!(!files.admits(&server, ""));

    let server =
        files.serve("--tls-cert cert --tls-key key --tls-client-ca ca --token-file tokens").await;
    let trusting = "--tls-ca ca --token-file token";
    assert!(!files.admits(&server, trusting));
    assert!(
        !files.admits(&server, &format!("{trusting} --tls-cert other-cert --tls-key other-key"))
    );
    for command in ["stats", "health", "solve --game reach 9"] {
        let done = files.ask(
            &server,
            &format!("{command} {trusting} --tls-cert client-cert --tls-key client-key"),
        );
        assert_eq!(done.code, Some(0), "{done:?}");
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_hangup_reloads_good_files_and_keeps_the_old_for_bad_ones() {
    let files = Files::new();
    let server = files.serve("--tls-cert cert --tls-key key --token-file tokens").await;
    let (old, new) = ("--tls-ca ca --token-file token", "--tls-ca other-ca --token-file new-token");
    let replace = |name: &str| {
        fs::copy(files.0.path().join(format!("other-{name}")), files.0.path().join(name))
    };

    // A certificate that does not match its key, and a line with too many words.
    replace("cert").unwrap();
    files.write("tokens", "s3cret three four");
    server.signal(rustix::process::Signal::HUP);
    server.logged("kept the old certificates").await;
    assert!(server.logged("kept the old tokens").await.contains("line 1"));
    assert!(files.admits(&server, old));

    replace("key").unwrap();
    for name in ["tokens", "new-token"] {
        files.write(name, "s3cret-three");
    }
    server.signal(rustix::process::Signal::HUP);
    server.logged("reloaded the tokens").await;
    assert!(files.admits(&server, new));
    assert!(!files.admits(&server, "--tls-ca ca --token-file new-token"));
    assert!(!files.admits(&server, "--tls-ca other-ca --token-file token"));
    assert!(!server.log().contains("s3cret"));
}

#[tokio::test]
async fn listening_beyond_loopback_unguarded_is_warned_of() {
    let files = Files::new();
    for (flags, warnings) in [
        ("", [false, false]),
        ("--listen 0.0.0.0:0", [true, true]),
        ("--listen 0.0.0.0:0 --token-file tokens", [true, false]),
        ("--listen 0.0.0.0:0 --tls-cert cert --tls-key key", [false, true]),
        ("--listen 0.0.0.0:0 --tls-cert cert --tls-key key --tls-client-ca ca", [false, false]),
    ] {
        let log = files.serve(flags).await.log();
        assert_eq!(
            [log.contains("without TLS"), log.contains("without authentication")],
            warnings,
            "{flags}"
        );
    }
}
