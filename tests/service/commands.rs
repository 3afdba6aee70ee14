//! `judge`, `factor` and `completions`.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;

use crate::common::numbers::prime_pair;
use crate::common::{finish, mulgame, run};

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
    ] {
        let done = run(args, input);
        assert_eq!((done.code, &*done.stdout), (Some(1), output), "{done:?}");
        assert!(done.stderr.contains(named) && done.stderr.lines().count() == 1, "{done:?}");
    }
}

#[test]
fn factor_prints_what_gnu_factor_prints_in_order() {
    let [p, q] = prime_pair(100, 1);
    let numbers = format!("0 1 +12 007 {} 18446744073709551615 18446744073709551616", &p * &q);
    let expected = format!(
        "0:\n1:\n12: 2 2 3\n7: 7\n{}: {p} {q}\n18446744073709551615: 3 5 17 257 641 65537 6700417\n18446744073709551616:{}\n",
        &p * &q,
        " 2".repeat(64)
    );
    assert_eq!(run(&["factor"], &numbers).stdout, expected);
    assert_eq!(finish(mulgame().arg("factor").args(numbers.split(' ')), "").stdout, expected);
    let utf16: Vec<u8> =
        format!("\u{feff}{numbers}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(run(&["factor"], utf16).stdout, expected);
    assert_eq!(run(&["factor"], format!("\u{feff}{numbers}")).stdout, expected);
}

#[test]
fn factor_keeps_a_long_input_in_order() {
    let line = |number: u32| {
        let (mut text, mut rest) = (format!("{number}:"), number);
        for divisor in 2..=number.isqrt() {
            while rest.is_multiple_of(divisor) {
                text += &format!(" {divisor}");
                rest /= divisor;
            }
        }
        if rest > 1 { format!("{text} {rest}\n") } else { text + "\n" }
    };
    let input: String = (0..100_000).map(|number| format!("{number}\n")).collect();
    assert!(
        run(&["factor", "--workers", "3"], input).stdout
            == (0..100_000).map(line).collect::<String>()
    );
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
