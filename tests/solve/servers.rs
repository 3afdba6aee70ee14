//! `--server`, with servers that stay, restart and go.

use std::fs;
use std::io::Write;

use crate::common::Server;
use crate::common::certificates::Authority;
use crate::common::numbers::unfactorable;
use crate::{Session, solve};

/// Many blocks' worth, with faults that the reader finds and faults that the engine finds.
fn long_file() -> String {
    let row = |row: u32| match row % 500 {
        0 => format!("{row},x\n"),
        1 => format!("{row},0\n"),
        _ => format!("{row},{row}\n"),
    };
    "id,target\n".to_owned() + &(0..40_000).map(row).collect::<String>()
}

#[tokio::test]
async fn a_server_gives_what_this_process_gives() {
    let server = Server::start(&["--max-streams", "1"]).await;
    for flags in ["--game exact --format csv", "--game reach --format jsonl --details moves,line"] {
        let local = solve(flags, long_file());
        let remote = solve(&format!("{flags} --server {}", server.address), long_file());
        assert_eq!((remote.code, remote.stderr), (Some(1), local.stderr));
        assert!(remote.stdout == local.stdout);
    }
    assert_eq!(server.stats().await.verdicts, 2 * (40_000 - 160));
}

#[tokio::test]
async fn in_any_order_a_hard_row_holds_up_no_other() {
    let server = Server::start(&[]).await;
    let expected = solve("--game exact", format!("\n{}", long_file())).stdout;
    for place in [String::new(), format!(" --server {}", server.address)] {
        let mut session = Session::start(&format!("--game exact --any-order --budget 1h{place}"));
        let file = long_file().replacen('\n', &format!("\nhard,{}\n", unfactorable(1)), 1);
        let mut input = session.child.stdin.take().unwrap();
        std::thread::spawn(move || input.write_all(file.as_bytes()));
        let found: String = (0..40_000).map(|_| session.line()).collect();
        assert!(sorted(&found) == sorted(&expected));
    }
}

fn sorted(output: &str) -> Vec<&str> {
    let mut lines: Vec<_> = output.lines().collect();
    lines.sort_unstable();
    lines
}

#[cfg(unix)]
#[tokio::test]
async fn no_row_is_lost_or_doubled_when_the_server_restarts() {
    let (found, expected) = results_across_restarts("").await;
    assert!(found == expected);
    let (found, expected) = results_across_restarts(" --any-order").await;
    assert!(sorted(&found) == sorted(&expected));
}

/// The output through a server that is stopped three times, and that of this process.
#[cfg(unix)]
async fn results_across_restarts(order: &str) -> (String, String) {
    use rustix::process::Signal;

    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, long_file()).unwrap();
    // The details make a block far larger than any buffer, so each restart breaks one in the middle.
    let flags = format!(
        "--game reach --details bands,explanation,moves --format csv --input {}",
        file.path().display()
    );
    let expected = solve(&flags, "").stdout;

    let mut server = Server::start(&["--drain-timeout", "100ms"]).await;
    let address = server.address.to_string();
    let mut session = Session::start(&format!("{flags}{order} --server {address}"));
    let mut output = String::new();
    for signal in [Signal::KILL, Signal::TERM, Signal::KILL] {
        output.extend((0..9000).map(|_| session.line()));
        server.signal(signal);
        server.exit_code().await;
        server = Server::start(&["--drain-timeout", "100ms", "--listen", &address]).await;
    }
    let done = session.finish();
    assert!(server.stats().await.verdicts > 0, "{}", done.stderr);
    (output + &done.stdout, expected)
}

#[tokio::test]
async fn the_run_waits_for_a_server_that_comes_back() {
    let server = Server::start(&[]).await;
    let address = server.address.to_string();
    let mut session = Session::start(&format!("--game reach --server {address}"));
    session.send("9\n").unwrap();
    assert!(session.line().starts_with("9: first"));

    drop(server);
    // The bad row's result comes out once the row after it has to wait.
    session.send("x\n10\n").unwrap();
    assert!(session.line().starts_with("error: line 2"));
    let _server = Server::start(&["--listen", &address]).await;
    assert!(session.line().starts_with("10: second"));
}

#[tokio::test]
async fn the_run_gives_up_on_a_server_that_stays_away_or_refuses_it() {
    let tokens = tempfile::NamedTempFile::new().unwrap();
    fs::write(&tokens, "a-token-that-the-run-does-not-have\n").unwrap();
    for (retry_for, returns, cause) in
        [("200ms", false, "gave up after 200ms"), ("1h", true, "UNAUTHENTICATED")]
    {
        let server = Server::start(&[]).await;
        let address = server.address.to_string();
        let mut session =
            Session::start(&format!("--game reach --server {address} --retry-for {retry_for}"));
        session.send("9\n").unwrap();
        assert!(session.line().starts_with("9: first"));

        drop(server);
        session.send("10\n").unwrap();
        let guarded = ["--listen", &address, "--token-file", tokens.path().to_str().unwrap()];
        let _server = if returns { Some(Server::start(&guarded).await) } else { None };
        let done = session.finish();
        let last_words = done.stderr.lines().last().unwrap();
        assert_eq!((done.code, &*done.stdout), (Some(1), ""));
        assert!(last_words.contains("stopped at line 2") && last_words.contains(cause), "{done:?}");
    }
}

#[tokio::test]
async fn credentials_are_sent_and_a_lack_of_them_fails_at_once() {
    let folder = tempfile::tempdir().unwrap();
    let [ca, cert, key, tokens] =
        ["ca", "cert", "key", "tokens"].map(|name| folder.path().join(name).display().to_string());
    let authority = Authority::new("solve");
    authority.write(&ca);
    authority.issue(&cert, &key);
    fs::write(&tokens, "a-token-that-is-long-enough-to-pass\n").unwrap();
    let (identity, token) =
        (format!("--tls-cert {cert} --tls-key {key}"), format!("--token-file {tokens}"));
    let guards = format!("{identity} {token} --tls-client-ca {ca}");
    let server = Server::start(&guards.split(' ').collect::<Vec<_>>()).await;

    let flags = format!("--game reach 9 --retry-for 1h --server {} --tls-ca {ca}", server.address);
    assert!(solve(&format!("{flags} {identity} {token}"), "").stdout.starts_with("9: first"));
    for only in [identity, token] {
        let done = solve(&format!("{flags} {only}"), "");
        assert_eq!(
            (done.code, &*done.stdout, done.stderr.lines().count()),
            (Some(1), "", 1),
            "{done:?}"
        );
    }
}
