//! `--server`, with servers that have small limits, and one that restarts.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::common::numbers::{prime_pair, unfactorable};
use crate::common::{Server, finish, mulgame, run};

#[tokio::test]
async fn a_server_gives_what_this_process_gives_whatever_its_limits() {
    let [p, q] = prime_pair(90, 1);
    let odd_ones = format!("0 1 x {} 18446744073709551616\n", &p * &q * &q * 12u8);
    let words: String = (1..20_000u64).map(|it| format!("{}\n", it * it * 1_000_003)).collect();
    let input = format!("{odd_ones}{words}{odd_ones}");
    let local = run(&["factor", "-h"], &input);
    assert!(local.stdout.contains(&format!(": 2^2 3 {p} {q}^2\n")));

    for limit in ["--workers=2", "--max-batch-targets=700", "--max-response-size=20KiB"] {
        let server = Server::start(&[limit]).await;
        let remote = run(&["factor", "-h", "--server", &server.url()], &input);
        assert_eq!((remote.code, &remote.stderr), (Some(1), &local.stderr), "{limit}");
        assert!(remote.stdout == local.stdout, "{limit}");
    }
}

#[cfg(unix)]
#[tokio::test]
async fn what_a_budget_leaves_unfactored_is_asked_for_again() {
    let server = Server::start(&["--max-budget", "1ms", "--workers", "1"]).await;
    // As arguments, they all go into the first call.
    let numbers: Vec<_> = (0..5000).map(|below| (u64::MAX - below).to_string()).collect();
    let factor = |flags: &[&str]| finish(mulgame().arg("factor").args(flags).args(&numbers), "");
    let remote = factor(&["--server", &server.url()]);
    assert!(remote.code == Some(0) && remote.stdout == factor(&[]).stdout, "{}", remote.stderr);
    assert!(server.metric("grpc_server_handled_total", &["Factor"]).await > 1.0);
}

#[tokio::test]
async fn the_run_outlasts_a_restart_and_a_hard_number_holds_back_none_before_it() {
    let server = Server::start(&[]).await;
    let address = server.address.to_string();
    let mut command = mulgame();
    command.args(["factor", "--server", &address]).stderr(Stdio::null());
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map_while(Result::ok);
    input.write_all(b"6\n").unwrap();
    let before = lines.next();

    drop(server);
    input.write_all(format!("10 {}\n", unfactorable(1)).as_bytes()).unwrap();
    let _server = Server::start(&["--listen", &address]).await;
    let after = lines.next();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!((before.as_deref(), after.as_deref()), (Some("6: 2 3"), Some("10: 2 5")));
}
