//! Requests that are refused, each with its cause.

use tokio::io::AsyncWriteExt;

use crate::client::{EASY, Http, VERSIONS, bare, call, read_all, with};

#[tokio::test]
async fn a_bad_body_is_an_invalid_argument() {
    let batch = |targets: &str| format!(r#"{{"game": "GAME_REACH", "targets": [{targets}]}}"#);
    let bodies = [
        ("Solve", EASY.replace("1000", "x"), "INVALID_TARGET: "),
        ("Solve", String::new(), "INVALID_BODY: the body is not a SolveRequest in JSON"),
        ("Solve", "game=reach".to_owned(), "at line 1 column 1"),
        ("Solve", format!("{EASY} {EASY}"), "trailing characters"),
        ("Solve", EASY.replace("target", "traget"), "'traget'"),
        ("Solve", EASY.replace("target", &"é".repeat(100_000)), "éé at line 1"),
        ("Solve", EASY.replace("\"1000\"", "1000"), "expected a string"),
        ("Solve", "[".repeat(1 << 20), "recursion limit"),
        ("BatchSolve", batch("9007199254740993.0"), "plain digits"),
        ("BatchSolve", batch("18446744073709551616"), "past 64 bits"),
        ("BatchSolve", batch("1.5"), "expected integer"),
        ("BatchSolve", batch(&["1"; 65_537].join(",")), "REQUEST_TOO_LARGE: "),
        ("BatchSolve", batch(&vec!["1"; 900_000].join(",")), "REQUEST_TOO_LARGE: the body has"),
    ];
    let http = Http::start(&[]).await;
    for (method, body, cause) in bodies {
        let reply = http.send(call(method, body)).await;
        reply.assert_error(400, "invalid_argument", cause);
        assert!(reply.body.len() < 1000);
    }
    let no_protobuf = with(call("Solve", EASY), "content-type", "application/proto");
    http.send(no_protobuf).await.assert_error(400, "invalid_argument", "INVALID_BODY: ");
}

#[tokio::test]
async fn a_request_that_is_no_unary_call_is_told_why() {
    let easy = |name, value| with(call("Solve", EASY), name, value);
    let http = Http::start(&[]).await;
    for version in VERSIONS {
        let requests = [
            (bare("GET", "/nowhere"), 404, "unimplemented", "no such path"),
            (call("Resolve", EASY), 404, "unimplemented", "no such path"),
            (bare("GET", "/mulgame.v1.SolverService/Solve"), 405, "unimplemented", "POST"),
            (bare("POST", "/"), 405, "unimplemented", "GET"),
            (call("SolveStream", EASY), 501, "unimplemented", "only gRPC"),
            (easy("content-type", "text/plain"), 415, "invalid_argument", "application/json"),
            (easy("content-encoding", "br"), 501, "unimplemented", "identity"),
            (easy("connect-timeout-ms", "1s"), 400, "invalid_argument", "connect-timeout-ms"),
            (easy("connect-protocol-version", "2"), 400, "invalid_argument", "must be 1"),
        ];
        for (request, status, code, cause) in requests {
            http.send_as(version, request).await.assert_error(status, code, cause);
        }
    }
}

#[tokio::test]
async fn a_body_that_is_too_large_is_refused_before_it_ends() {
    let http = Http::start(&["--max-message-size", "4KiB"]).await;
    let chunk = format!("transfer-encoding: chunked\r\n\r\n1001\r\n{}\r\n", " ".repeat(0x1001));
    for rest in ["content-length: 4097\r\n\r\n", &chunk] {
        let response = read_all(http.begin(rest).await).await;
        assert!(response.starts_with("HTTP/1.1 429") && response.contains("MESSAGE_TOO_LARGE"));
    }
    for version in VERSIONS {
        assert_eq!(http.send_as(version, call("Solve", format!("{EASY:4096}"))).await.status, 200);
        let reply = http.send_as(version, call("Solve", format!("{EASY:4097}"))).await;
        reply.assert_error(429, "resource_exhausted", "MESSAGE_TOO_LARGE: ");
    }
}

#[tokio::test]
async fn a_body_that_trickles_is_refused() {
    let http = Http::start(&["--handshake-timeout", "2s"]).await;
    let mut socket = http.begin("content-length: 1000000\r\n\r\n").await;
    while socket.try_read(&mut [0]).is_err() {
        socket.write_all(b" ").await.unwrap();
        tokio::time::sleep(std::time::Duration::from_millis(100)).await;
    }
    let response = read_all(socket).await;
    assert!(response.contains(" 504 ") && response.contains("REQUEST_TOO_SLOW: "), "{response}");
}

#[tokio::test]
async fn headers_that_never_end_lose_their_connection() {
    let http = Http::start(&["--idle-timeout", "200ms"]).await;
    assert_eq!(read_all(http.begin("").await).await, "");
}
