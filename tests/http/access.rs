//! Tokens, TLS and origins.

use std::fs;
use std::sync::Arc;

use http::Version;
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::crypto::ring;
use tokio_rustls::rustls::pki_types::CertificateDer;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::{ClientConfig, RootCertStore};

use crate::client::{EASY, Http, VERSIONS, bare, call, send_over, with};
use crate::common::certificates::Authority;
use crate::common::run;

#[tokio::test]
async fn calls_need_a_token_but_health_and_the_page_do_not() {
    const TOKEN: &str = "0123456789abcdef0123456789abcdef";
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, TOKEN).unwrap();
    let http = Http::start(&["--token-file", file.path().to_str().unwrap()]).await;

    let bearing = |token| with(call("Solve", EASY), "authorization", &format!("Bearer {token}"));
    for request in [call("Solve", EASY), bearing("wrong")] {
        let reply = http.send(request).await;
        reply.assert_error(401, "unauthenticated", "UNAUTHENTICATED: ");
        assert_eq!(reply.headers["www-authenticate"], "Bearer");
    }
    let check = bare("POST", "/grpc.health.v1.Health/Check").map(|_| "{}".into());
    let check = with(check, "content-type", "application/json");
    for request in [bearing(TOKEN), check, bare("GET", "/healthz"), bare("GET", "/")] {
        assert_eq!(http.send(request).await.status, 200);
    }
}

#[tokio::test]
async fn tls_offers_both_versions_of_http() {
    let folder = tempfile::tempdir().unwrap();
    let [ca, cert, key] = ["ca", "cert", "key"].map(|name| folder.path().join(name));
    let authority = Authority::new("test");
    authority.write(&ca);
    authority.issue(&cert, &key);
    let flags = ["--tls-cert", cert.to_str().unwrap(), "--tls-key", key.to_str().unwrap()];
    let http = Http::start(&flags).await;

    for (version, protocol) in [(Version::HTTP_11, "http/1.1"), (Version::HTTP_2, "h2")] {
        let mut roots = RootCertStore::empty();
        roots.add(CertificateDer::from_pem_file(&ca).unwrap()).unwrap();
        // The provider that the server uses.
        #[allow(deprecated)]
        let builder = ClientConfig::builder_with_provider(ring::default_provider().into());
        let mut config = builder
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_root_certificates(roots)
            .with_no_client_auth();
        config.alpn_protocols = vec![protocol.into()];
        let (connector, name) = (TlsConnector::from(Arc::new(config)), "localhost".try_into());
        let socket = connector.connect(name.unwrap(), http.connect().await).await.unwrap();
        assert_eq!(socket.get_ref().1.alpn_protocol(), Some(protocol.as_bytes()));
        assert_eq!(send_over(socket, version, call("Solve", EASY)).await.status, 200);
    }
}

#[tokio::test]
async fn other_origins_are_refused_unless_they_are_named() {
    const NAMED: &str = "https://game.example";
    let http = Http::start(&["--http-allow-origin", NAMED]).await;
    let from = |origin| with(call("Solve", EASY), "origin", origin);
    for version in VERSIONS {
        for origin in ["https://other.example", "http://localhost:1", "http://game.example", "null"]
        {
            let reply = http.send_as(version, from(origin)).await;
            reply.assert_error(403, "permission_denied", "ORIGIN_NOT_ALLOWED: ");
            assert!(!reply.headers.contains_key("access-control-allow-origin"));
        }
        let proxied = with(from("https://proxy.example"), "sec-fetch-site", "same-origin");
        for own in [from("http://localhost"), proxied] {
            assert_eq!(http.send_as(version, own).await.status, 200);
        }
        let preflight = with(bare("OPTIONS", "/mulgame.v1.SolverService/Solve"), "origin", NAMED);
        let failing = with(call("Solve", "{}"), "origin", NAMED);
        for (request, status) in [(preflight, 204), (from(NAMED), 200), (failing, 400)] {
            let reply = http.send_as(version, request).await;
            assert_eq!(reply.status, status);
            assert_eq!(reply.headers["access-control-allow-origin"], NAMED);
        }
    }
}

#[test]
fn an_origin_with_a_path_is_a_usage_error() {
    let flags =
        ["--http-listen", "127.0.0.1:0", "--http-allow-origin", "https://game.example/play"];
    let finished = run(&[&["serve", "--listen", "127.0.0.1:0"], &flags[..]].concat(), "");
    assert_eq!(finished.code, Some(2));
    assert!(finished.stderr.contains("an origin with no path"), "{finished:?}");
}
