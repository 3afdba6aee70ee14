//! What the three output formats hold.

use serde_json::{Value, json};

use crate::{cells, solve};

const FILE: &str = "id,target\na,18446744073709551616\n,30\nc,x\n";

fn objects(output: &str) -> Vec<Value> {
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn json_lines_keep_big_numbers_in_strings() {
    let rows = objects(&solve("--game exact --format jsonl", FILE).stdout);
    let error = rows[2]["error"].as_str().unwrap();
    assert!(error.starts_with("line 4: INVALID_TARGET"));
    let expected = json!([
        {"id": "a", "target": "18446744073709551616", "outcome": "second", "best_move": "2", "plies": 64, "error": null},
        {"id": null, "target": "30", "outcome": "tie", "best_move": "2", "plies": 0, "error": null},
        {"id": "c", "target": "x", "outcome": null, "best_move": null, "plies": null, "error": error},
    ]);
    assert_eq!(json!(rows), expected);
}

#[test]
fn text_has_one_line_for_each_row() {
    let done = solve("--game exact", FILE.replace("\na,", "\n\"a\n\u{1b}b\","));
    let lines: Vec<_> = done.stdout.lines().collect();
    assert_eq!(
        lines[0],
        "[a  b] 18446744073709551616: second player wins in 64 plies; best move 2"
    );
    assert_eq!(lines[1], "30: tie; best move 2");
    assert!(lines[2].starts_with("[c] error: line 5: INVALID_TARGET") && lines.len() == 3);
}

#[test]
fn details_add_columns_and_keys() {
    let flags = "--game exact --details moves,line,factorization 12 x --format";
    let output = solve(&format!("{flags} csv"), "").stdout;
    assert!(
        output.starts_with("id,target,outcome,best_move,plies,error,moves,line,factorization\n")
    );
    assert_eq!(cells(&output)[0][6..], ["2 first 3; 3 tie 0", "2 * 2 * 3", "2^2 * 3"]);
    assert_eq!(cells(&output)[1][6..], ["", "", ""]);

    let row = &objects(&solve(&format!("{flags} jsonl"), "").stdout)[0];
    assert_eq!(row["moves"][1], json!({"min": "3", "max": "3", "outcome": "tie", "plies": 0}));
    assert_eq!(row["line"], json!(["2", "2", "3"]));
    assert_eq!(row["factorization"]["factors"][0], json!({"prime": "2", "exponent": 2}));
}

#[test]
fn every_format_has_grundy_values() {
    let print = |format| {
        solve(&format!("--game reach --details grundy 162 163 --format {format}"), "").stdout
    };
    let text = print("text");
    assert!(
        text.lines().skip(1).step_by(2).eq(["  grundy:        4", "  grundy:        0"]),
        "{text}"
    );
    assert!(cells(&print("csv")).iter().map(|row| &row[6]).eq(["4", "0"]));
    assert!(objects(&print("jsonl")).iter().map(|row| &row["grundy"]).eq([4, 0].iter()));
}

#[test]
fn a_probable_prime_is_counted_unless_the_output_shows_it() {
    let flags = "--game exact 2^127-1 12 2^89-1 --format";
    for format in ["csv", "jsonl"] {
        let done = solve(&format!("{flags} {format}"), "");
        let note = "mulgame: 2 verdicts rest on a probable prime; \
                    --details probable_prime adds a field for that\n";
        assert_eq!((done.code, &*done.stderr), (Some(0), note));
    }
    let [text, csv, json] =
        ["text", "csv --details probable_prime", "jsonl --details probable_prime"]
            .map(|format| solve(&format!("{flags} {format}"), ""));
    assert_eq!(text.stderr + &csv.stderr + &json.stderr, "");
    assert_eq!(text.stdout.matches("(rests on a probable prime)").count(), 2);
    assert!(cells(&csv.stdout).iter().map(|row| &row[6]).eq(["true", "false", "true"]));
    assert!(
        objects(&json.stdout)
            .iter()
            .map(|row| &row["probable_prime"])
            .eq([true, false, true].iter())
    );
}

#[test]
fn callers_text_stays_text_in_a_spreadsheet() {
    let marked = ["=1+1", "+A1", "-2", "@SUM(A1)", "'x", "007", "1E5", "3/4", "1234567890123456"];
    let plain = ["0", "42", "123456789012345", "a-1", "1st", "a,\"b\"\nc", "a;=1"];
    let ids = marked.iter().chain(&plain);
    let file: String =
        ids.clone().map(|id| format!("{}\n", json!({"id": id, "target": "=A1"}))).collect();

    let rows = cells(&solve("--game reach --format csv", &file).stdout);
    let expected = marked.map(|id| format!("'{id}")).into_iter().chain(plain.map(str::to_owned));
    assert_eq!(
        rows.iter().map(|row| row[0].clone()).collect::<Vec<_>>(),
        expected.collect::<Vec<_>>()
    );
    assert!(rows.iter().all(|row| row[1] == "'=A1"));

    let rows = objects(&solve("--game reach --format jsonl", &file).stdout);
    assert!(rows.iter().map(|row| row["id"].as_str().unwrap()).eq(ids.copied()));
}
