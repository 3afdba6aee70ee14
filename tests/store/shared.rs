//! What only Redis can do, or suffer.

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;

use super::*;
use crate::programs::free_port;

#[tokio::test]
#[ignore = "needs redis-server"]
async fn an_outage_costs_one_warning_and_ends_by_itself() {
    let mut redis = Redis::start(&[]);
    let server = redis.serve().await;
    redis.stop();
    for seed in 1..=3 {
        assert_eq!(source_of(&server, &semiprime(COSTLY_BITS, seed)).await, Source::Computed);
    }
    assert_eq!(server.metric("mulgame_store_up", &[]).await, 0.0);
    assert!(server.metric("mulgame_store_failures_total", &[]).await >= 6.0);

    redis.restart();
    server.wait_for_metric("mulgame_store_up", &[], 1).await;
    let target = semiprime(COSTLY_BITS, 4);
    assert_eq!(source_of(&server, &target).await, Source::Computed);
    assert_eq!(source_of(&redis.serve().await, &target).await, Source::Store);
    server.logged("the store works again").await;
    assert_eq!(server.log().matches("WARN").count(), 1, "{}", server.log());
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_private_ca_is_trusted_through_the_environment() {
    let (port, directory) = (free_port(), tempfile::tempdir().unwrap());
    let redis = Redis::start_with_tls(port, directory.path());
    let [p, q] = prime_pair(COSTLY_BITS, 1);
    let target = &p * &q;
    let mut factor = mulgame();
    factor.args(["factor", "--store", &format!("rediss://127.0.0.1:{port}")]);
    assert_refused(&finish(&mut factor, ""), "certificate");

    factor.env("SSL_CERT_FILE", directory.path().join("cert.pem"));
    assert_eq!(finish(&mut factor, target.to_string()).stderr, "");
    assert!(redis.record(&target).ends_with(&format!(" {p} {q}")));
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn no_password_is_ever_shown() {
    let mut redis = Redis::start(&["--requirepass", "hunter2"]);
    let url = |scheme, password| format!("{scheme}://:{password}@127.0.0.1:{}", redis.port());
    let mut shown = String::new();

    for (store, cause) in
        [(url("redis", "hunter3"), "rejected"), (url("reddis", "hunter2"), "scheme")]
    {
        let finished = run(&["factor", "--store", &store], "");
        assert_refused(&finished, cause);
        shown += &finished.stderr;
    }
    for command in ["serve", "solve", "factor"] {
        let mut help = mulgame();
        help.env("MULGAME_STORE", url("redis", "hunter2")).env("MULGAME_STORE_PASSWORD", "hunter2");
        shown += &finish(help.args([command, "--help"]), "").stdout;
    }

    let mut servers = Vec::new();
    for (store, password) in [(url("redis", "hunter2"), ""), (redis.url(), "hunter2")] {
        let mut serve = mulgame();
        serve.env("RUST_LOG", "mulgame=trace").env("MULGAME_STORE_PASSWORD", password);
        servers.push(Server::spawn(serve.args(["serve", "--store", &store])).await);
    }
    redis.stop();
    for server in &servers {
        source_of(server, &semiprime(COSTLY_BITS, 1)).await;
        server.logged("still no store").await;
        shown += &(server.log() + &server.metrics().await);
    }
    assert!(!shown.contains("hunter"), "{shown}");
}

#[test]
#[ignore = "needs redis-server"]
fn a_secret_may_end_in_a_line_break() {
    for (password, secret) in [
        ("hunter2", "hunter2\n"),
        ("hunter2", "hunter2\r\n"),
        ("hunter2\n", "hunter2\n"),
        ("", "\n"),
    ] {
        let redis = Redis::start(&["--requirepass", password]);
        let mut factor = mulgame();
        factor.args(["factor", "--store", &format!("valkey://127.0.0.1:{}/1", redis.port())]);
        let done = finish(factor.env("MULGAME_STORE_PASSWORD", secret), "12");
        assert_eq!((&*done.stdout, &*done.stderr), ("12: 2 2 3\n", ""), "{secret:?}");
    }
}

/// A server that gives every command the same reply, as a proxy with no Redis behind it does.
async fn always_replying(reply: &'static str) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            let mut lines = BufReader::new(socket).lines();
            while let Ok(Some(line)) = lines.next_line().await {
                if line.starts_with('*') {
                    let _ = lines.get_mut().write_all(format!("{reply}\r\n").as_bytes()).await;
                }
            }
        }
    });
    port
}

#[tokio::test]
async fn an_error_at_start_that_may_pass_is_an_outage() {
    for reply in [
        "-BUSY Redis is busy running a script",
        "-TRYAGAIN try again",
        "-LOADING Redis is loading the dataset in memory",
        "-ERR no upstream host",
        "-upstream failure",
        "HTTP/1.1 503 Service Unavailable\r\n",
    ] {
        let port = always_replying(reply).await;
        for (credentials, database) in [("", 0), ("", 3), (":hunter2@", 3)] {
            let url = format!("redis://{credentials}127.0.0.1:{port}/{database}");
            let server = Server::start(&["--store", &url]).await;
            server.logged("going on without the store").await;
            assert_eq!(server.metric("mulgame_store_up", &[]).await, 0.0, "{reply}");
        }
    }
}

#[tokio::test]
#[ignore = "needs redis-server"]
async fn a_server_that_is_busy_at_start_is_used_once_it_is_free() {
    let redis = Redis::start(&["--lua-time-limit", "1"]);
    let mut stuck = tokio::net::TcpStream::connect(("127.0.0.1", redis.port())).await.unwrap();
    stuck.write_all(b"EVAL 'while true do end' 0\r\n").await.unwrap();
    let mut other = redis::Client::open(redis.url()).unwrap().get_connection().unwrap();
    eventually("Redis is busy", async || redis::cmd("PING").exec(&mut other).err()).await;

    let server = Server::start(&["--store", &(redis.url() + "/3")]).await;
    server.logged("going on without the store").await;
    let () = redis.run(&["SCRIPT", "KILL"]);
    server.wait_for_metric("mulgame_store_up", &[], 1).await;
}
