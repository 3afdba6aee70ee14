//! Files and pipes: what is written where, and when.

use std::fs::{self, File};

use crate::common::numbers::unfactorable;
use crate::common::{finish, mulgame};
use crate::{Session, cells, solve};

#[test]
fn a_long_file_is_answered_in_order() {
    let target =
        |row: usize| if row.is_multiple_of(1000) { "x" } else { ["12", "10", "30"][row % 3] };
    let file: String = (0..100_000).map(|row| format!("{row},{}\n", target(row))).collect();
    let done = solve("--game exact --format csv --workers 3", format!("id,target\n{file}"));
    let rows = cells(&done.stdout);
    assert_eq!((done.code, rows.len()), (Some(1), 100_000));
    for (index, row) in rows.iter().enumerate() {
        assert_eq!(row[..2], [&index.to_string(), target(index)]);
        match target(index) {
            "x" => assert!(row[5].starts_with(&format!("line {}: ", index + 2))),
            _ => assert_eq!(row[2], ["first", "second", "tie"][index % 3]),
        }
    }
    assert_eq!(
        done.stderr.lines().skip(10).collect::<Vec<_>>(),
        ["mulgame: 100 of 100,000 rows failed"]
    );
}

#[test]
fn the_output_takes_its_format_from_its_name_and_survives_a_bad_input() {
    let folder = tempfile::tempdir().unwrap();
    let solve_into = |input: &str, output: &str| {
        let args = ["solve", "--game", "reach", "--input", input, "--output", output];
        let done = finish(mulgame().current_dir(&folder).args(args), "9\n");
        (done.code, done.stdout, fs::read_to_string(folder.path().join(output)).unwrap())
    };
    for (output, start) in
        [("out.CSV", "id,target,"), ("out.jsonl", "{\"id\""), ("out", "9: first")]
    {
        let (code, stdout, written) = solve_into("-", output);
        assert!(code == Some(0) && stdout.is_empty() && written.starts_with(start), "{written}");
        for unreadable in ["missing", "."] {
            assert_eq!(solve_into(unreadable, output), (Some(1), String::new(), written.clone()));
        }
    }
}

#[test]
fn an_output_whose_name_promises_another_format_gets_text_and_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    let warned =
        ["a.xlsx", "a.parquet", "a.json", "a.tsv", "a.csv.gz"].map(|name| (name, "", true));
    let quiet = [("a.TXT", "", false), ("a", "", false), ("a.json", "--format=text", false)];
    for (name, flag, warns) in warned.into_iter().chain(quiet) {
        let args = format!("solve --game reach 9 --output {name} {flag}");
        let done = finish(mulgame().current_dir(&folder).args(args.split_whitespace()), "");
        assert!(fs::read_to_string(folder.path().join(name)).unwrap().starts_with("9: first"));
        assert_eq!((done.code, done.stderr.lines().count()), (Some(0), warns.into()), "{name}");
        assert_eq!(done.stderr.contains("text, csv and jsonl"), warns);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_long_file_fits_in_a_small_address_space() {
    let file: String = (1..=100_000u64).map(|row| format!("{}\n", row << 40 | 1)).collect();
    // The last limit has room for a reservation of 1 GiB, but not for the threads beside it.
    for (mib, workers) in [(256, "8"), (512, "16"), (1150, "32")] {
        let script = format!("ulimit -v {} && exec \"$@\"", mib << 10);
        let mut limited = std::process::Command::new("sh");
        limited.args(["-c", &script, "sh", env!("CARGO_BIN_EXE_mulgame")]);
        let done = finish(limited.args(["solve", "--game", "exact", "--workers", workers]), &*file);
        let seen = (done.code, done.stdout.lines().count(), &*done.stderr);
        assert_eq!(seen, (Some(0), 100_000, ""), "{mib} MiB");
    }
}

#[cfg(unix)]
#[test]
fn the_input_is_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("in");
    fs::write(&path, "9\n").unwrap();
    fs::hard_link(&path, folder.path().join("hard")).unwrap();
    std::os::unix::fs::symlink(&path, folder.path().join("soft")).unwrap();
    for (input, output) in
        [("in", "./in"), ("in", "hard"), ("in", "soft"), ("-", "in"), ("in", "-"), ("-", "-")]
    {
        let mut command = mulgame();
        command
            .current_dir(&folder)
            .args(["solve", "--game", "reach", "--input", input, "--output", output]);
        command.stdin(File::open(&path).unwrap());
        if output == "-" {
            command.stdout(File::options().append(true).open(&path).unwrap());
        }
        let done = command.output().unwrap();
        assert_eq!((done.status.code(), &*fs::read_to_string(&path).unwrap()), (Some(1), "9\n"));
        assert!(String::from_utf8(done.stderr).unwrap().contains("is the input file"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let done = solve("--game reach --output /dev/full 9", "");
    assert!(done.code == Some(1) && done.stderr.contains("cannot write \"/dev/full\""), "{done:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn an_endless_line_item_or_wrapped_number_takes_no_memory() {
    let wrapped = format!("{}\\\n", "9".repeat(1022));
    for (start, middle, end) in [
        ("id,target\na,\"", "9", "\nb,9\n"),
        ("\n[{\"id\": \"", "9", "\"}, {\"id\": \"b\", \"target\": 9}"),
        ("id,target\na,", &wrapped, "9\nb,9\n"),
    ] {
        let mut session = Session::start("--game reach");
        session.send(start).unwrap();
        let mebibyte = middle.repeat((1 << 20) / middle.len());
        (0..64).for_each(|_| session.send(&mebibyte).unwrap());
        session.send(end).unwrap();
        assert!(session.line().starts_with("error: line 2: MALFORMED_ROW"));
        assert!(session.line().starts_with("[b] 9: first"));

        let status = fs::read_to_string(format!("/proc/{}/status", session.child.id())).unwrap();
        let peak = status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap();
        assert!(peak.parse::<u32>().unwrap() < 50 << 10, "{peak} KiB");
    }
}

#[test]
fn a_row_is_answered_as_it_arrives_and_a_closed_pipe_ends_the_run_quietly() {
    for (header, row) in [("", "9\n"), ("id,target\r", ",9\r"), ("", "{\"target\": 9}\n")] {
        let mut session = Session::start("--game reach");
        session.send(header).unwrap();
        for _ in 0..2 {
            session.send(row).unwrap();
            assert!(session.line().starts_with("9: first"));
        }
        session.output = None;
        while session.send(row).is_ok() {}
        let done = session.finish();
        assert_eq!((done.code, &*done.stderr), (Some(0), ""));
    }
}

#[test]
fn a_hard_row_does_not_hold_back_those_before_it() {
    let mut session = Session::start(&format!("--game exact --budget 1h 12 {}", unfactorable(1)));
    assert!(session.line().starts_with("12: first"));
}
