//! Inputs that could be read as other numbers than were meant. None is, in silence.

use crate::common::run;
use crate::{cells, solve};

const FLAGS: &str = "--game reach --format csv";

/// Each row's target, or "error".
fn targets(output: &str) -> String {
    let target =
        |row: &Vec<String>| if row[5].is_empty() { row[1].clone() } else { "error".into() };
    cells(output).iter().map(target).collect::<Vec<_>>().join(" ")
}

#[test]
fn groups_that_may_be_several_numbers_are_one_number_with_one_warning() {
    for (file, expected, warned_line) in [
        ("162 163 170\n", "162163170", Some(1)),
        ("9\n162,163,170\n", "9 162163170", Some(2)),
        ("1,162\n2,163\n", "1162 2163", Some(1)),
        ("# A000040\n26 101\n27 103\n", "26101 27103", Some(2)),
        ("1 000 000\n1,162,007\n", "1000000 1162007", None),
        ("\"1,162\"\n1_162\n1\u{a0}162\n", "1162 1162 1162", None),
        ("id,target\na,162 163\n", "162163", None),
    ] {
        let done = solve(FLAGS, file);
        assert_eq!((done.code, &*targets(&done.stdout)), (Some(0), expected));
        let is_expected = |line| {
            done.stderr.starts_with(&format!("mulgame: warning: line {line}: "))
                && done.stderr.ends_with("put one target on each line\n")
                && done.stderr.lines().count() == 1
        };
        assert!(warned_line.map_or(done.stderr.is_empty(), is_expected), "{done:?}");
    }
    let done = run(&["solve", "--game", "reach", "2 + 1", "162,163"], "");
    assert!(done.stdout.contains("\n162163: ") && done.stderr.contains("warning: argument 2"));
}

#[test]
fn once_a_mark_has_separated_columns_such_groups_are_errors() {
    for (file, expected) in [
        ("1,162\n3,17\n4,163\n5 163\n1,000,000\n", "1162 error error 5163 1000000"),
        ("0 -1\n25 97\n26 101\n", "error error error"),
        ("a,17\n4,163\n", "error error"),
        ("Made on May 5, 2024\n4 163\n4,163\n", "error 4163 4163"),
        ("target\n3,17\n4,163\n", "error 4163"),
    ] {
        let done = solve(FLAGS, file);
        assert_eq!((done.code, &*targets(&done.stdout)), (Some(1), expected), "{file}");
    }
    assert!(solve(FLAGS, "3,17\n4,163\n").stderr.contains("line 1 shows that ',' separates"));
}

#[test]
fn a_table_with_no_target_stops_until_its_column_is_named() {
    for (file, columns) in [
        ("id,n\n1,162\n", r#""id", "n""#),
        ("Survey\n\"id\";\"N\";note\na;162\n", r#""id", "N", "note""#),
        (",n\n0,162\n", r#""", "n""#),
        (&format!("id\tn\n{}", "a\t162\n".repeat(200)), r#""id", "n""#),
    ] {
        let done = solve(FLAGS, file);
        assert_eq!((done.code, &*done.stdout, done.stderr.lines().count()), (Some(1), "", 1));
        assert!(done.stderr.contains(columns) && done.stderr.contains("--column NAME"), "{done:?}");

        let done = solve(&format!("{FLAGS} --column n"), file);
        assert_eq!((done.code, &*cells(&done.stdout)[0][1]), (Some(0), "162"));
    }
    for file in ["target,n\n5,162\n", "n\n162\n", r#"[{"target": 5, "n": 162}]"#] {
        let done = solve(&format!("{FLAGS} --column n"), file);
        assert_eq!((done.code, &*targets(&done.stdout), &*done.stderr), (Some(0), "162", ""));
    }
    for file in ["id,target\n1,162\n", "162\n"] {
        let done = solve(&format!("{FLAGS} --column n"), file);
        assert!(done.code == Some(1) && done.stdout.is_empty() && done.stderr.contains("\"n\""));
    }
}

#[test]
fn a_number_that_bc_wrapped_is_one_number() {
    for (file, expected, last_line) in [
        ("12\\\n34\\\r\n56\n7\nx", "123456 7 error", 5),
        ("id,target\na,12\\\n34\nb,x\n", "1234 error", 4),
        ("{\"target\": 12\\\n34}\nx\n", "1234 error", 3),
        ("target,folder\n5,C:\\2024\\\n7,\nx,\n", "5 7 error", 4),
        ("12\\\n\n7\n34\\", "error 7 error", 4),
    ] {
        let done = solve(FLAGS, file);
        assert_eq!(targets(&done.stdout), expected, "{file}");
        assert!(cells(&done.stdout).last().unwrap()[5].starts_with(&format!("line {last_line}: ")));
    }
}

#[test]
fn the_last_number_of_an_array_that_breaks_off_is_not_solved() {
    let done = solve(FLAGS, "[162,\n16");
    assert_eq!((done.code, &*targets(&done.stdout)), (Some(1), "162 error"));
    assert!(
        done.stderr.contains("line 2: MALFORMED_ROW: the array that starts on line 1 is never")
    );
}

#[test]
fn a_binary_file_gets_one_line() {
    let endless = [&b"SQLite format 3\0\x10"[..], &[b'x'; 200_000]].concat();
    for file in [
        &b"PAR1\x15\x04\x15\xa0\n\x15\x00\x12\x00\x00\xa2\n7\n"[..],
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01\n",
        &endless,
    ] {
        let done = solve(FLAGS, file);
        let line = "mulgame: cannot read standard input: it is not text; save it as CSV\n";
        assert_eq!((done.code, &*done.stdout, &*done.stderr), (Some(1), "", line));
    }
}
