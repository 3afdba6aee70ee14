//! `judge`, `completions`, and the reading of standard input that `factor` shares with `judge`.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;

use crate::common::{mulgame, run};

#[test]
fn judge_reads_both_contest_formats() {
    let done = run(&["judge", "reach"], "9\r\n10 163\t34012226");
    assert_eq!(
        (done.code, &*done.stdout),
        (Some(0), "Stan wins.\nOllie wins.\nOllie wins.\nStan wins.\n")
    );
    let done = run(&["judge", "exact"], "4\n12 Bob\n4 Bob\n24\nAlice 1 alice\n");
    assert_eq!((done.code, &*done.stdout), (Some(0), "Bob\nAlice\ntie\nBob\n"));
    assert_eq!(run(&["judge", "exact"], "0\n").code, Some(0));
}

#[test]
fn a_bad_line_is_named_and_the_rest_are_answered() {
    for (args, input, output, named) in [
        (
            &["judge", "reach"][..],
            "9\n\n-3\n10\n",
            "Stan wins.\nOllie wins.\n",
            r#"line 3: INVALID_TARGET: target is "-3""#,
        ),
        (&["judge", "exact"], "2\n0 Bob\n12 Bob\n", "Bob\n", "line 2: INVALID_TARGET"),
        (&["judge", "exact"], "2\n4 Eve\n12 Bob\n", "Bob\n", r#"line 2: the name is "Eve""#),
        (&["judge", "exact"], "2\n4\n12 Bob\n", "Bob\n", r#"line 2: "4" has no name"#),
        (&["judge", "exact"], "2\n12 Bob\nBob\n", "Bob\n", r#"line 3: "Bob" has no target"#),
        (&["judge", "exact"], "12 Bob\n", "Bob\n", "line 1: the input must start with the count"),
        (&["judge", "exact"], "3\n12 Bob\n", "Bob\n", "the count is 3"),
        (&["factor"], "6\n1.5\n7\n", "6: 2 3\n7: 7\n", r#"line 2: "1.5""#),
        (
            &["factor"],
            &format!("6\n{}\n7", "9".repeat(3_000_000)),
            "6: 2 3\n7: 7\n",
            "line 2: over",
        ),
        (&["factor", "6", "-5", "7"], "", "6: 2 3\n7: 7\n", r#"argument 2: "-5""#),
        (&["factor"], "1\\\n2\n2^3\n7\n", "12: 2 2 3\n7: 7\n", r#"line 3: "2^3""#),
        (&["factor", "6", "9^9^9^9", "7"], "", "6: 2 3\n7: 7\n", "4,096 bits"),
        (&["factor"], "PAR1\x15\x04\0\x15 \x15\0 7\n", "", "it is not text"),
        (&["judge", "reach"], "1\\\n0\n2^3\n", "Ollie wins.\n", r#"line 3: INVALID_TARGET"#),
    ] {
        let done = run(args, input);
        assert_eq!((done.code, &*done.stdout), (Some(1), output), "{done:?}");
        assert!(done.stderr.contains(named) && done.stderr.lines().count() == 1, "{done:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn bad_items_take_no_memory() {
    for (args, answer) in [(&["factor"][..], "6: 2 3\n"), (&["judge", "reach"], "Stan wins.\n")] {
        // From a file, which fills the longest read.
        let mut input = tempfile::tempfile().unwrap();
        write!(input, "{}{}", "x\n".repeat(600_000), "6\n".repeat(100_000)).unwrap();
        std::io::Seek::rewind(&mut input).unwrap();
        let mut command = mulgame();
        command.args(args).stdin(input).stdout(Stdio::piped()).stderr(Stdio::null());
        let (mut child, mut line) = (command.spawn().unwrap(), String::new());
        // The rest of the output does not fit in the pipe, so the process stays.
        let mut output = BufReader::new(child.stdout.take().unwrap());
        output.read_line(&mut line).unwrap();
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap();
        drop(output);
        child.wait().unwrap();

        let peak = status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap();
        assert_eq!(line, answer);
        assert!(peak.parse::<u32>().unwrap() < 64 << 10, "{args:?}: {peak} KiB");
    }
}

#[test]
fn typed_input_is_answered_at_once_and_a_closed_pipe_ends_it_quietly() {
    for (args, answer) in [(&["factor"][..], "6: 2 3\n"), (&["judge", "reach"], "Stan wins.\n")] {
        let mut command = mulgame();
        let mut child = command
            .args(args)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut input, mut line, mut errors) =
            (child.stdin.take().unwrap(), String::new(), String::new());
        input.write_all(b"6\n").unwrap();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut line).unwrap();
        assert_eq!(line, answer);

        while input.write_all(b"6\n").is_ok() {}
        child.stderr.take().unwrap().read_to_string(&mut errors).unwrap();
        assert_eq!((child.wait().unwrap().code(), errors.as_str()), (Some(0), ""));
    }
}

#[test]
fn completions_know_the_flags() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(run(&["completions", shell], "").stdout.contains("cache-scope"), "{shell}");
    }
}
