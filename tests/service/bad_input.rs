//! Bad requests, and those past a limit, get an error that names the cause.

use dashu_int::UBig;
use mulgame::proto::query::Multipliers;
use mulgame::proto::{
    Details, MultiplierRange, MultiplierSet, Query, SolveRequest, SolveStreamRequest,
};
use tonic::Code;
use tonic::codec::CompressionEncoding;
use tonic_types::StatusExt;

use crate::common::Server;
use crate::common::calls::{open_stream, reason, request, result, solve, solve_all};

fn with_set(values: Vec<u64>, query: Query) -> Query {
    Query { multipliers: Some(Multipliers::Set(MultiplierSet { values })), ..query }
}

fn with_range(min: u64, max: u64, query: Query) -> Query {
    Query { multipliers: Some(Multipliers::Range(MultiplierRange { min, max })), ..query }
}

#[tokio::test]
async fn a_bad_query_fails_alone_with_its_reason_field_and_value() {
    let good = || Query::exact(12);
    let hinted = |hints: &[&str]| Query {
        known_factors: hints.iter().map(|&it| it.into()).collect(),
        ..good()
    };
    let bands = Some(Details { bands: true, ..Details::default() });
    let grundy = Some(Details { grundy: true, ..Details::default() });
    let cases = [
        (Query { game: 0, ..good() }, "INVALID_GAME", "game is GAME_UNSPECIFIED"),
        (Query { game: 7, ..good() }, "INVALID_GAME", "game is 7"),
        (Query::reach(""), "INVALID_TARGET", r#"target is """#),
        (Query::reach("0"), "INVALID_TARGET", r#"target is "0""#),
        (Query::reach("+5"), "INVALID_TARGET", r#"target is "+5""#),
        (Query::reach("-5"), "INVALID_TARGET", r#"target is "-5""#),
        (Query::reach("1.5"), "INVALID_TARGET", r#"target is "1.5""#),
        (Query::reach("a\nb\u{1b}"), "INVALID_TARGET", r#"target is "a\nb\u{1b}""#),
        (Query { position: "0".into(), ..good() }, "INVALID_POSITION", r#"position is "0""#),
        (with_range(1, 9, good()), "INVALID_MULTIPLIERS", "range is 1..9"),
        (with_range(9, 2, good()), "INVALID_MULTIPLIERS", "range is 9..2"),
        (with_set(vec![], good()), "INVALID_MULTIPLIERS", "set.values is empty"),
        (with_set(vec![3, 1], good()), "INVALID_MULTIPLIERS", "set.values has 1"),
        (Query { details: bands, ..good() }, "INVALID_DETAILS", "details.bands"),
        (Query { details: grundy, ..good() }, "INVALID_DETAILS", "grundy is true in GAME_EXACT"),
        (Query { details: grundy, misere: true, ..Query::reach(9) }, "INVALID_DETAILS", "misere"),
        (hinted(&["2", "5"]), "INVALID_KNOWN_FACTOR", r#"known_factors[1] is "5""#),
        (hinted(&["0"]), "INVALID_KNOWN_FACTOR", r#"known_factors[0] is "0""#),
        (Query::reach(UBig::ONE << 4096), "NUMBER_TOO_LARGE", "2^4096"),
        (Query::reach("9".repeat(1_000_000)), "NUMBER_TOO_LARGE", "(1000000 bytes)"),
        (with_set(vec![2; 1025], good()), "REQUEST_TOO_LARGE", "--max-set-values"),
        (hinted(&["2"; 65]), "REQUEST_TOO_LARGE", "--max-known-factors"),
    ];
    let server = Server::start(&[]).await;
    let client = server.client().await;
    let streamed =
        solve_all(&client, cases.iter().flat_map(|case| [case.0.clone(), good()]).collect()).await;
    for ((query, reason, named), pair) in cases.iter().zip(streamed.chunks(2)) {
        let error = pair[0].clone().unwrap_err();
        assert_eq!(
            (Code::from(error.code), error.reason.as_str()),
            (Code::InvalidArgument, *reason)
        );
        assert!(error.message.contains(named) && error.message.len() < 200, "{error}");
        assert_eq!(pair[1].as_ref().unwrap().best_move, "2");

        let status = solve(&client, query.clone()).await.unwrap_err();
        assert_eq!(
            (status.code(), status.message()),
            (Code::InvalidArgument, error.to_string().as_str())
        );
        let info = status.get_details_error_info().unwrap();
        assert_eq!((info.reason.as_str(), info.domain.as_str()), (*reason, "mulgame"));
    }
    let stats = server.stats().await;
    assert_eq!((stats.verdicts, stats.errors), (cases.len() as u64, 2 * cases.len() as u64));

    let status = client.clone().solve(SolveRequest { query: None }).await.unwrap_err();
    assert_eq!(reason(&status), "INVALID_GAME");
}

#[tokio::test]
async fn an_id_is_echoed_unless_it_is_too_long() {
    let server = Server::start(&["--max-id-length", "3"]).await;
    let (requests, mut responses) = open_stream(&server.client().await).await;
    for (id, target, echoed, error) in [
        ("abc", 9, "abc", None),
        ("abcd", 9, "", Some("REQUEST_TOO_LARGE")),
        ("x", 0, "x", Some("INVALID_TARGET")),
    ] {
        requests
            .send(SolveStreamRequest { id: id.into(), ..request(Query::reach(target)) })
            .unwrap();
        let response = responses.message().await.unwrap().unwrap();
        assert_eq!(response.id, echoed);
        assert_eq!(result(response).err().map(|error| error.reason).as_deref(), error);
    }
}

#[tokio::test]
async fn the_message_limit_holds_after_decompression() {
    let server = Server::start(&["--max-message-size", "8KiB"]).await;
    let plain = server.client().await;
    let padded = |zeros| Query::reach("0".repeat(zeros) + "1000");
    for client in [plain.clone().send_compressed(CompressionEncoding::Gzip), plain] {
        assert_eq!(solve(&client, padded(8000)).await.unwrap().best_move, "4");
        let status = solve(&client, padded(1_000_000)).await.unwrap_err();
        assert_eq!(
            (status.code(), reason(&status)),
            (Code::ResourceExhausted, "MESSAGE_TOO_LARGE")
        );
        assert!(status.message().contains("--max-message-size"));

        let (requests, mut responses) = open_stream(&client).await;
        for query in [padded(0), padded(9000)] {
            requests.send(request(query)).unwrap();
        }
        assert!(result(responses.message().await.unwrap().unwrap()).is_ok());
        assert_eq!(reason(&responses.message().await.unwrap_err()), "MESSAGE_TOO_LARGE");
    }
}

#[tokio::test]
async fn asking_for_too_much_is_resource_exhausted() {
    let bands =
        |query| Query { details: Some(Details { bands: true, ..Details::default() }), ..query };
    let largest = (UBig::ONE << 4096) - 1u8;
    let default = Server::start(&[]).await;
    let strict = Server::start(&["--max-response-size", "1KiB", "--max-states", "10"]).await;
    for (server, query, expected) in [
        (&default, bands(with_range(2, 2, Query::reach(&largest))), "RESPONSE_TOO_LARGE"),
        (&default, with_set(vec![3, 1000, 100_003], Query::reach(&largest)), "TOO_MANY_STATES"),
        (&strict, bands(with_range(2, 2, Query::reach(1u64 << 50))), "RESPONSE_TOO_LARGE"),
        (&strict, with_set(vec![2, 9], Query::reach(u64::MAX)), "TOO_MANY_STATES"),
    ] {
        let status = solve(&server.client().await, query).await.unwrap_err();
        assert_eq!((status.code(), reason(&status)), (Code::ResourceExhausted, expected));
        assert_eq!(server.stats().await.verdicts, 0);
    }
}
