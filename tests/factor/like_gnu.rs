//! What scripts that were written for GNU `factor` rely on.

use std::io::{self, Read, Seek, Write};

use crate::common::numbers::prime_pair;
use crate::common::{finish, mulgame, run};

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
fn flags_and_operands_are_taken_as_gnu_factor_takes_them() {
    let big = "55340232221128654848: 2^64 3\n";
    for (args, input, expected) in [
        (&["-h", "3000", "1", "0", "3*2^64"][..], "", &*format!("3000: 2^3 3 5^3\n1:\n0:\n{big}")),
        (&["72", "--exponents"], "", "72: 2^3 3^2\n"),
        (&["--exp", "-h", "72"], "", "72: 2^3 3^2\n"),
        (&["-h"], "72", "72: 2^3 3^2\n"),
        (&["--", "  +6", "5!"], "", "6: 2 3\n120: 2 2 2 3 5\n"),
        (&[], "5\0\0", "5: 5\n"),
        (&["--version", "6"], "", &run(&["--version"], "").stdout),
    ] {
        let done = finish(mulgame().arg("factor").args(args), input);
        assert_eq!((done.code, &*done.stdout, &*done.stderr), (Some(0), expected, ""), "{args:?}");
    }
    assert!(run(&["factor", "6", "--help"], "").stdout.contains("-h, --exponents"));
}

#[test]
fn a_number_that_bc_wrapped_is_one_number() {
    let digits = format!("1{}", "0".repeat(150));
    let wrapped = format!("{}\\\n{}\\\n{}\n6\n", &digits[..68], &digits[68..136], &digits[136..]);
    assert_eq!(run(&["factor", "-h"], wrapped).stdout, format!("{digits}: 2^150 5^150\n6: 2 3\n"));
}

#[cfg(unix)]
#[test]
fn processes_that_share_a_pipe_keep_their_lines_whole() {
    let numbers: String = (2..50_000).map(|number| format!("{number}\n")).collect();
    let (mut reader, writer) = io::pipe().unwrap();
    let children = [(); 4].map(|()| {
        let mut input = tempfile::tempfile().unwrap();
        input.write_all(numbers.as_bytes()).and_then(|()| input.rewind()).unwrap();
        mulgame().arg("factor").stdin(input).stdout(writer.try_clone().unwrap()).spawn().unwrap()
    });
    drop(writer);
    // Short reads keep the pipe full, so that every long write would be torn.
    let mut shared = String::new();
    while reader.by_ref().take(1000).read_to_string(&mut shared).unwrap() > 0 {}
    assert!(children.into_iter().all(|mut child| child.wait().unwrap().success()));

    let alone = run(&["factor"], numbers).stdout.repeat(4);
    let [mut found, mut expected] = [&shared, &alone].map(|it| it.lines().collect::<Vec<_>>());
    found.sort_unstable();
    expected.sort_unstable();
    assert!(found == expected);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error() {
    let full = std::fs::File::create("/dev/full").unwrap();
    let done = mulgame().args(["factor", "6"]).stdout(full).output().unwrap();
    assert_eq!(done.status.code(), Some(1));
    assert!(done.stderr.starts_with(b"mulgame: cannot write standard output"));
}
