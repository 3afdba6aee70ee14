//! Calls that succeed, and the page's files.

use std::fs;

use prost::Message;
use prost_reflect::{DescriptorPool, DynamicMessage};
use serde_json::json;

use crate::client::{EASY, Http, VERSIONS, bare, call, with};

#[tokio::test]
async fn answers_json_in_both_versions_of_http_and_counts_it() {
    let http = Http::start(&[]).await;
    for version in VERSIONS {
        let verdict = json!({
            "outcome": "OUTCOME_FIRST_PLAYER_WINS",
            "bestMove": "4",
            "plies": 5,
            "source": "SOURCE_NOT_NEEDED",
        });
        let reply = http.send_as(version, call("Solve", EASY)).await;
        assert_eq!((reply.status, reply.json()), (200, json!({ "verdict": verdict })));
    }
    assert_eq!(http.server.metric("grpc_server_handled_total", &["\"Solve\"", "OK"]).await, 2.0);
    assert_eq!(http.server.stats().await.verdicts, 2);
}

#[tokio::test]
async fn a_bare_64_bit_number_is_read_exactly() {
    let http = Http::start(&[]).await;
    let body = r#"{"game": 2, "targets": [18446744073709551557, "7", 1.1e1], "best_moves": true}"#;
    let reply = http.send(call("BatchSolve", body)).await;
    assert_eq!(reply.json()["bestMoves"], json!(["18446744073709551557", "7", "11"]));
}

#[tokio::test]
async fn a_byte_order_mark_and_a_charset_change_nothing() {
    let http = Http::start(&[]).await;
    let request = call("Solve", format!("\u{feff}{EASY}\r\n"));
    let reply = http.send(with(request, "content-type", "Application/JSON; charset=utf-8")).await;
    assert_eq!(reply.json(), http.send(call("Solve", EASY)).await.json());
}

/// The server writes a large response in pieces, and this converts it whole.
#[tokio::test]
async fn a_large_response_is_the_same_in_json_and_in_protobuf() {
    let descriptors = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
    let pool = DescriptorPool::decode(&descriptors[..]).unwrap();
    let targets: Vec<_> = (0..20_000u64).map(|each| (each % 97 * each).to_string()).collect();
    let details = json!({ "moves": true, "line": true, "bands": true, "explanation": true });
    let query = json!({ "game": "GAME_REACH", "target": "9".repeat(300), "details": details });
    let requests = [
        ("Solve", json!({ "query": query })),
        ("BatchSolve", json!({ "game": "GAME_EXACT", "targets": targets, "bestMoves": true })),
        ("Factor", json!({ "targets": targets })),
    ];
    let http = Http::start(&[]).await;
    for ((method, request), version) in requests.into_iter().zip(VERSIONS.into_iter().cycle()) {
        let described = |side| pool.get_message_by_name(&format!("mulgame.v1.{method}{side}"));
        let message = DynamicMessage::deserialize(described("Request").unwrap(), &request).unwrap();
        let binary =
            with(call(method, message.encode_to_vec()), "content-type", "application/proto");
        let binary = http.send_as(version, binary).await;
        assert_eq!(binary.headers["content-type"], "application/proto");
        assert!(binary.body.len() > 100_000);

        let expected = DynamicMessage::decode(described("Response").unwrap(), binary.body).unwrap();
        let reply = http.send_as(version, call(method, request.to_string())).await;
        assert!(reply.json() == serde_json::to_value(expected).unwrap(), "{method}");
    }
}

#[tokio::test]
async fn the_binary_carries_every_file_of_the_page() {
    let http = Http::start(&[]).await;
    for file in fs::read_dir("src/server/http/page").unwrap().map(Result::unwrap) {
        let path = format!("/{}", file.file_name().display()).replace("index.html", "");
        let reply = http.send(bare("GET", &path)).await;
        assert_eq!(reply.body, fs::read(file.path()).unwrap(), "{path}");
        assert!(
            reply.headers["content-security-policy"].as_bytes().starts_with(b"default-src 'none'")
        );
    }
    let length = http.send(bare("GET", "/")).await.body.len().to_string();
    for version in VERSIONS {
        let reply = http.send_as(version, bare("HEAD", "/")).await;
        assert!(reply.body.is_empty());
        assert_eq!(reply.headers["content-length"], length);
    }
}
