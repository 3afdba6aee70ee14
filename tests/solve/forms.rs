//! Files as people save them: each gives what a clean one gives, or an error that names the cause.

use encoding_rs::{SHIFT_JIS, WINDOWS_1252};

use crate::{cells, solve};

const FLAGS: &str = "--game reach --format csv --input -";
const CLEAN: &str = "id,target,game\nZoë,1000000,\nb,12,exact\n";
const RESULT: &str =
    "id,target,outcome,best_move,plies,error\nZoë,1000000,second,2,10,\nb,12,first,2,3,\n";

#[track_caller]
fn assert_gives(expected: &str, file: impl AsRef<[u8]>) {
    let done = solve(FLAGS, &file);
    let found = (done.code, &*done.stdout, &*done.stderr);
    assert_eq!(found, (Some(0), expected, ""), "{}", file.as_ref().escape_ascii());
}

#[test]
fn tables_and_json_lines_read_alike() {
    for file in [
        CLEAN,
        CLEAN.trim_end(),
        &CLEAN.replace('\n', "\r\n"),
        &CLEAN.replace('\n', "\r"),
        &CLEAN.replace(',', "\t"),
        &format!("sep=;\n{}", CLEAN.replace(',', ";")),
        &format!("\u{feff}{CLEAN}\x1a"),
        &format!("Targets, \"final\n\nExported: today,,\n{CLEAN}"),
        &format!("```csv\n{CLEAN}```\n"),
        " ID , Target , GAME \n Zoë , \"1,000,000\" \n\n , ,\n\"b\",\"12\", Exact \n",
        "game;note;target;id;\n;\"two\nlines\";1.000.000;Zoë;\nGAME_EXACT;;12,0;b;\n",
        "id,target,game\nZoë,1 000 000,,\nb,012,exact,\n",
        "id,target\nZoë,1_000_000\n\u{feff}game,target,id\nexact,1.2E+01,b\n",
        r#"{"id": "Zo\u00eb", "target": 1000000, "game": null, "extra": {"target": 5}}

           {"GAME": "exact", "Target": " 12 ", "id": "b"}"#,
        r#"[{"id":"Zoë","target":1000000},{"id":"b","target":"12","game":"exact"}]"#,
        "[\r\n {\r\n  \"id\": \"Zoë\",\r\n  \"target\": 1000000\r\n }\r\n]\r\n\
         [{\"id\": \"b\",\n\"target\": 12, \"game\": \"exact\"}]",
        r#"{
             "id": "Zoë", "target": 1000000, "query": {"target": 5}
           }
           {"id": "b", "query": {"game": "GAME_EXACT", "target": "12"}}"#,
        &format!("[2024] survey\n{CLEAN}"),
    ] {
        assert_gives(RESULT, file);
    }
}

#[test]
fn lists_read_alike() {
    let expected =
        "id,target,outcome,best_move,plies,error\n,1000000,second,2,10,\n,9,first,9,1,\n";
    for file in [
        "1000000\n9",
        "1,000,000\r\n\r\n9 \r\n",
        "# from the survey\n\"1\u{a0}000\u{a0}000\",\n,\n9,\n",
        "My targets\nTARGET\n1,000,000\n9.0\n",
        "[1000000,9]",
        "```json\n[\n  \"1 000 000\",\n  9\n]\n```\n",
    ] {
        assert_gives(expected, file);
    }
}

#[test]
fn other_encodings_are_decoded() {
    for text in [CLEAN.to_owned(), format!("\u{feff}{CLEAN}")] {
        for bytes_of in [u16::to_le_bytes, u16::to_be_bytes] {
            assert_gives(RESULT, text.encode_utf16().flat_map(bytes_of).collect::<Vec<_>>());
        }
    }
    let done = solve(FLAGS, WINDOWS_1252.encode(CLEAN).0);
    assert_eq!((done.code, &*done.stdout), (Some(0), RESULT));
    assert!(done.stderr.contains("line 2: not UTF-8") && done.stderr.contains("--encoding"));

    let japanese = CLEAN.replace("Zoë", "表");
    let done = solve(&format!("{FLAGS} --encoding shift_jis"), SHIFT_JIS.encode(&japanese).0);
    assert_eq!((done.stdout, &*done.stderr), (RESULT.replace("Zoë", "表"), ""));
}

#[test]
fn a_rows_rules_replace_the_flags() {
    let table = "target,position,range,set\n40,,,\n40,1,,\n40,,11..20,\n40,,,\"2,30\"\n";
    let objects = r#"{"target": 40}
        {"target": 40, "position": 1}
        {"target": 40, "range": {"min": "11", "max": 20}}
        {"target": 40, "set": [2, "30"]}"#;
    let requests = r#"{"query": {"target": "40"}}
        {"query": {"target": "40", "position": "1"}}
        {"query": {"target": "40", "range": {"min": 11, "max": 20}}}
        {"query": {"target": "40", "set": {"values": ["2", "30"]}}}"#;
    for file in [table, objects, requests] {
        let done = solve(&format!("{FLAGS} --position 4 --set 10,50"), file);
        let best_moves: Vec<_> =
            cells(&done.stdout).into_iter().map(|row| row[3].clone()).collect();
        assert_eq!(best_moves, ["10", "50", "11", "30"], "{done:?}");
    }
}

#[test]
fn a_row_says_whether_it_is_misere_play_or_leaves_that_to_the_flag() {
    let table = "target,Misère\n2,TRUE\n2,0\n2,\n2,maybe\n";
    let objects = r#"[{"query": {"target": 2, "misere": true}}, {"target": 2, "misere": false},
                      {"target": 2}, {"target": 2, "misere": 2}]"#;
    for file in [table, objects] {
        for (flag, by_flag) in [("", "first"), (" --misere", "second")] {
            let rows = cells(&solve(&format!("{FLAGS}{flag}"), file).stdout);
            assert!(rows.iter().map(|row| &row[2]).eq(["second", "first", by_flag, ""]));
            assert!(rows[3][5].contains("INVALID_GAME: misere is"));
        }
    }
}

#[test]
fn a_doubtful_row_gets_its_error_in_its_place() {
    const TABLE: (&str, &str) = ("id,target,game,range,set,note", "a,9");
    const OBJECTS: (&str, &str) = ("", r#"{"target": 9}"#);
    const ARRAY: (&str, &str) = ("[", r#"{"target": 9},"#);
    for ((header, good), bad, cause) in [
        (TABLE, "x,1.23457E+18", "may have been rounded"),
        (TABLE, "x,1.234", "thousands or decimals"),
        (TABLE, "x,#N/A", r##"target is "#N/A""##),
        (TABLE, "x,", r#"target is """#),
        (TABLE, "x,0", "at least 1"),
        (TABLE, "x,9,chess", "reach or exact"),
        (TABLE, "x,9,,9-Feb", "like 2..9"),
        (TABLE, "x,9,,2..9,2", "has a range"),
        (TABLE, "x,9,,,2,9,", "put quotes around"),
        (TABLE, "x,\"12\"34", "not closed"),
        (TABLE, "\"x,9", "never closed"),
        (TABLE, "target,abc", r#"target is "abc""#),
        (TABLE, &format!("x,{}", "9".repeat(2000)), "NUMBER_TOO_LARGE"),
        (TABLE, &format!("x,{}", "9".repeat(3_000_000)), "over 65536 bytes"),
        (("id,target", "a,9"), "x,1,000,000", "put quotes around"),
        (("id,target,", "a,9,"), "x,1,000", "put quotes around"),
        (("id,target,note", "a,9,"), "x,1,000,", "put quotes around"),
        (("id;target", "a;9"), "x;1,000", "thousands or decimals"),
        (("", "9"), "x,12", "needs a header"),
        (OBJECTS, r#"{"target": 1e30}"#, "may have been rounded"),
        (OBJECTS, r#"{"target": [12]}"#, r#"target is "[12]""#),
        (OBJECTS, r#"{"target": 5, "Target": 6}"#, "given twice"),
        (OBJECTS, r#"{"target": 5} {"target": 6}"#, "one object a line"),
        (OBJECTS, r#"{"target": 5"#, "one object a line"),
        (OBJECTS, r#"{"target": 5,"#, "EOF while parsing"),
        (OBJECTS, r#"{"set": [2,"#, "one object a line"),
        (OBJECTS, r#"{"n": 5}"#, "target is missing"),
        (OBJECTS, r#"{"query": {"game": "GAME_EXACT"}}"#, "target is missing"),
        (OBJECTS, r#"{"target": null}"#, "target is null"),
        (OBJECTS, r#"{"target": "2^5"}"#, r#"target is "2^5""#),
        (ARRAY, "null,", "target is null"),
        (ARRAY, "1 234,", r#"trailing characters in "1 234""#),
        (ARRAY, "[12],", r#"target is "[12]""#),
        (ARRAY, r#"{"target": 5,"#, "EOF while parsing"),
        (ARRAY, r#"{"id": "x, "target": 5},"#, "MALFORMED_ROW"),
        (ARRAY, &format!("{},", "9".repeat(3_000_000)), "over 65536 bytes"),
        (("", "9"), "2^5", r#"target is "2^5""#),
    ] {
        let end = if header == "[" { "]" } else { "" };
        let done = solve(FLAGS, format!("{header}\n{good}\n{bad}\n{good}\n{end}"));
        let rows = cells(&done.stdout);
        let outcomes: Vec<_> = rows.iter().map(|row| &row[2]).collect();
        assert!(done.code == Some(1) && outcomes == ["first", "", "first"], "{done:?}");
        let error = &rows[1][5];
        assert!(error.starts_with("line 3: ") && error.contains(cause), "{error}");
        assert_eq!(done.stderr, format!("mulgame: {error}\nmulgame: 1 of 3 rows failed\n"));
    }
}

#[test]
fn what_may_be_a_slip_is_answered_with_a_warning() {
    for (file, warning) in [
        ("name,target,Positon\na,9,2\n", r#"line 1: "Positon" is ignored"#),
        (r#"{"target": 9, "start_position": 2}"#, r#"line 1: "start_position" is ignored"#),
        ("a,10\nid,target\nb,9\n", "line 1: skipped as a title"),
        ("id,target\nTotal,9\n", "line 2: \"Total\" looks like a row of totals"),
    ] {
        let done = solve(FLAGS, file);
        assert_eq!((done.code, cells(&done.stdout).len()), (Some(0), 1), "{done:?}");
        assert!(done.stderr.contains(warning) && done.stderr.lines().count() == 1, "{done:?}");
    }
}

#[test]
fn a_file_that_gives_no_answers_says_why() {
    for (file, code, cause) in [
        (&b"PK\x03\x04\x14\0"[..], 1, "save it as CSV"),
        (b"\x1f\x8b\x08\0", 1, "zcat"),
        (b"\xff\xfe\0\x009\0\0\0", 1, "UTF-32"),
        (b"target,Target\n1,2\n", 1, "names target twice"),
        (b"a,9\n", 1, "needs a header"),
        (b"[]", 0, "no rows"),
        (b"9\n", 1, "pass --game"),
        (b"id,target\n", 0, "no rows"),
        (b"", 0, "no rows"),
    ] {
        let done = solve("--input -", file);
        assert!(done.code == Some(code) && done.stderr.contains(cause), "{done:?}");
        assert!(done.stdout.lines().all(|line| line.starts_with("error: line ")), "{done:?}");
    }
}
