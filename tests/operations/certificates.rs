//! Probes over TLS, expiry, and the messages about certificates that cannot work.

use std::process::Command;
use std::time::{Duration, SystemTime};

use rcgen::{BasicConstraints, CertificateParams, IsCa, KeyPair};

use crate::common::{Finished, finish};
use crate::folder::Folder;

const TLS: &str = "--tls-cert cert --tls-key key";
const EXPIRY: &str = "mulgame_certificate_expiry_timestamp_seconds";

/// Writes `cert` and `key`, for the name `mulgame.internal`.
fn self_signed(change: impl FnOnce(&mut CertificateParams)) -> Folder {
    let (folder, key) = (Folder::new(), KeyPair::generate().unwrap());
    let mut params = CertificateParams::new(["mulgame.internal".to_owned()]).unwrap();
    change(&mut params);
    folder.write("cert", params.self_signed(&key).unwrap().pem());
    folder.write("key", key.serialize_pem());
    folder
}

#[track_caller]
fn assert_advises(done: &Finished, advice: &str) {
    assert!(done.code == Some(1) && done.stderr.lines().count() == 1, "{done:?}");
    assert!(done.stderr.contains(advice), "{done:?}");
}

#[tokio::test]
async fn a_probe_on_loopback_passes_with_the_name_in_the_certificate() {
    let folder = self_signed(|_| {});
    let server = folder.serve(TLS).await;
    let probe = |flags: &str| folder.ask(&server, &format!("health --tls-ca cert {flags}"));
    assert_eq!(probe("--tls-server-name mulgame.internal").stdout, "SERVING\n");
    assert_advises(&probe(""), "--tls-server-name");
    assert_advises(&probe("--tls-server-name other.internal"), "mulgame.internal");

    // As the image's probe runs it.
    let mut probe = folder.command("health");
    probe.env("MULGAME_PROBE_SERVER", server.address.to_string());
    probe
        .env("MULGAME_PROBE_TLS_CA", "cert")
        .env("MULGAME_PROBE_TLS_SERVER_NAME", "mulgame.internal");
    assert_eq!(finish(&mut probe, "").stdout, "SERVING\n");
}

#[tokio::test]
async fn clients_reach_a_unix_socket_with_or_without_tls() {
    let folder = self_signed(|_| {});
    let trust = "--tls-ca cert --tls-server-name mulgame.internal";
    for (name, serving, asking) in [("plain@1", "", ""), ("tls", TLS, trust)] {
        let listen = format!("--listen 127.0.0.1:0 --listen unix:{name}");
        let _server = folder.serve(&format!("{listen} {serving}")).await;
        let absolute = format!("unix://{}", folder.path(name).display());
        for (command, server) in [
            ("health", &format!("unix:{name}")),
            ("stats", &absolute),
            ("solve --game reach 9", &absolute),
        ] {
            let done =
                finish(&mut folder.command(&format!("{command} --server {server} {asking}")), "");
            assert_eq!(done.code, Some(0), "{done:?}");
        }
    }
    assert_advises(&finish(&mut folder.command("health --server unix:none"), ""), "unix:none");
}

#[tokio::test]
async fn a_client_says_what_to_do_about_a_certificate_that_it_refuses() {
    type Change = fn(&mut CertificateParams);
    let changes: [(Change, &str); 3] = [
        (|it| it.is_ca = IsCa::Ca(BasicConstraints::Unconstrained), "CA:FALSE"),
        (|it| it.subject_alt_names.clear(), "needs a subjectAltName"),
        (|it| it.not_after = rcgen::date_time_ymd(2020, 1, 1), "needs a new certificate"),
    ];
    for (change, advice) in changes {
        let folder = self_signed(change);
        let probe = "health --tls-ca cert --tls-server-name mulgame.internal";
        assert_advises(&folder.ask(&folder.serve(TLS).await, probe), advice);
    }

    let folder = Folder::new();
    folder.issue("");
    folder.issue("other-");
    assert_advises(
        &folder.ask(&folder.serve(TLS).await, "health --tls-ca other-ca"),
        "give --tls-ca",
    );
    assert_advises(
        &folder.ask(&folder.serve("").await, "health --tls-ca ca"),
        "does not speak TLS",
    );
    let mismatched = &mut folder.command("serve --tls-cert cert --tls-key other-key");
    assert_advises(&finish(mismatched, ""), "is not the key of the first certificate");
}

#[tokio::test]
async fn an_expiry_is_a_metric_and_when_near_a_warning() {
    let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap().as_secs();
    const DAY: u64 = 24 * 3600;
    for (expiry, warning) in [
        (now - DAY, Some("has expired")),
        (now + DAY, Some("expires soon")),
        (now + 15 * DAY, None),
    ] {
        let not_after = rcgen::date_time_ymd(1970, 1, 1) + Duration::from_secs(expiry);
        let folder = self_signed(|it| it.not_after = not_after);
        let server = folder.serve(&format!("{TLS} --tls-client-ca cert")).await;
        for flag in ["tls-cert", "tls-client-ca"] {
            assert_eq!(server.metric(EXPIRY, &[flag]).await, expiry as f64);
            let log = server.log();
            match warning {
                Some(warning) => assert!(log.contains(&format!("--{flag} {warning}")), "{log}"),
                None => assert!(!log.contains("WARN"), "{log}"),
            }
        }
    }
}

fn shell(folder: &Folder, script: &str) {
    let done = finish(Command::new("sh").args(["-ec", script]).current_dir(folder.path("")), "");
    assert_eq!(done.code, Some(0), "{done:?}");
}

#[tokio::test]
#[ignore = "needs openssl"]
async fn the_manuals_openssl_line_works_and_others_are_explained() {
    let manual = include_str!("../../docs/operations.md");
    let line = manual[manual.find("openssl req").unwrap()..].split("\nmulgame").next().unwrap();
    let folder = Folder::new();
    shell(&folder, line);
    let files = "--tls-cert cert.pem --tls-key key.pem";
    let server = folder.serve(&format!("{files} --tls-client-ca cert.pem")).await;
    assert_eq!(
        folder.ask(&server, &format!("health --tls-ca cert.pem {files}")).stdout,
        "SERVING\n"
    );

    let plain = "openssl req -x509 -nodes -subj /CN=localhost -keyout key -out cert";
    shell(&folder, &format!("{plain} -newkey rsa:2048"));
    assert_advises(&folder.ask(&folder.serve(TLS).await, "health --tls-ca cert"), "CA:FALSE");

    shell(&folder, &format!("{plain} -newkey ec -pkeyopt ec_paramgen_curve:P-521"));
    assert_advises(&finish(&mut folder.command(&format!("serve {TLS}")), ""), "P-256 or P-384");
    assert_advises(
        &folder.ask(&server, &format!("health --tls-ca cert.pem {TLS}")),
        "P-256 or P-384",
    );
}
