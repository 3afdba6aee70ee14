//! Targets on the command line, and the flags.

use dashu_int::UBig;

use crate::common::numbers::{prime_pair, unfactorable};
use crate::solve;

#[test]
fn each_target_gets_one_line_under_the_flags_rules() {
    for (flags, expected) in [
        (
            "--game reach 9 163 1,000 1",
            "9: first player wins in 1 ply; best move 9\n\
             163: second player wins in 4 plies; best move 2\n\
             1000: first player wins in 5 plies; best move 4\n\
             1: second player wins; the game is already over\n",
        ),
        ("--game reach --misere 1000", "1000: first player wins in 6 plies; best move 2\n"),
        ("--game EXACT 1132077913103", "1132077913103: tie; best move 1033\n"),
        ("--game exact --position 2 12", "12: second player wins in 2 plies; best move 2\n"),
        ("--game reach --range 2..10 10", "10: first player wins in 1 ply; best move 10\n"),
        ("--game reach --set 2,9 5", "5: first player wins in 1 ply; best move 9\n"),
    ] {
        let done = solve(flags, "");
        assert_eq!((done.code, &*done.stdout, &*done.stderr), (Some(0), expected, ""));
    }
}

#[test]
fn a_bad_target_is_named_and_the_rest_are_answered() {
    for bad in ["-3", "+3", "0", "1.5", "twelve", "\u{1b}[2J"] {
        let done = solve(&format!("--game reach 9 {bad} 10"), "");
        assert_eq!((done.code, done.stdout.lines().count()), (Some(1), 2), "{done:?}");
        let named = format!("mulgame: argument 2: INVALID_TARGET: target is {bad:?};");
        assert!(done.stderr.starts_with(&named) && done.stderr.lines().count() == 1, "{done:?}");
    }
}

#[test]
fn a_number_may_be_an_expression_and_its_value_is_shown() {
    for (written, plain) in [
        ("--game reach 2^7-1 (10^5+1)/11 5! 1.234E+03", "--game reach 127 9091 120 1234"),
        (
            "--game reach --position 2^3 --range 2..10^2 999",
            "--game reach --position 8 --range 2..100 999",
        ),
        ("--game reach --range 2-5 999", "--game reach --range 2..5 999"),
        ("--game reach --set 2,3^2 999", "--game reach --set 2,9 999"),
        ("--game exact --known-factors 2^5-1 62", "--game exact 62"),
        ("--game reach 2^4096-1", &format!("--game reach {}", (UBig::ONE << 4096) - 1u8)),
    ] {
        let done = solve(written, "");
        assert_eq!((done.code, done.stdout, &*done.stderr), (Some(0), solve(plain, "").stdout, ""));
    }
}

#[test]
fn a_bad_expression_fails_as_any_bad_target_does() {
    for (bad, reason, cause) in [
        ("2024-01-05", "INVALID_TARGET", "leading zero"),
        ("7/2", "INVALID_TARGET", "not exact"),
        ("2-9", "INVALID_TARGET", "the result is negative"),
        ("2-2", "INVALID_TARGET", "at least 1"),
        (&"(".repeat(1000), "INVALID_TARGET", "nested too deeply"),
        ("9^9^9^9", "NUMBER_TOO_LARGE", "4,096 bits"),
        ("1E+18", "INVALID_TARGET", "may have been rounded"),
    ] {
        let done = solve(&format!("--game reach 9 {bad} 10"), "");
        assert_eq!((done.code, done.stdout.lines().count()), (Some(1), 2), "{done:?}");
        let named = format!("mulgame: argument 2: {reason}: ");
        assert!(done.stderr.starts_with(&named) && done.stderr.contains(cause), "{done:?}");
    }
}

#[test]
fn a_bad_flag_is_named() {
    for (flags, code, named) in [
        ("12", 2, "--game"),
        ("--game chess 12", 2, "reach, exact"),
        ("--game reach --range 9 12", 2, "like 2..9"),
        ("--game reach --range 2..9 --set 2 12", 2, "--set"),
        ("--game reach --position -1 12", 2, "--position"),
        ("--game exact --known-factors 1,003 1003", 2, "no commas"),
        ("--game reach --position 7/2 12", 2, "not exact"),
        ("--game reach --budget 0s 12", 2, "at least 1ms"),
        ("--input - --encoding latin-99", 2, "windows-1251"),
        ("--game reach --range 9..2 12", 1, "INVALID_MULTIPLIERS"),
        ("--game exact --details bands 12", 1, "INVALID_DETAILS"),
        ("--game reach --misere --details grundy 12", 1, "INVALID_DETAILS"),
        ("--game reach --token-file tokens 12", 1, "need a --server"),
    ] {
        let done = solve(flags, "");
        assert_eq!((done.code, &*done.stdout), (Some(code), ""), "{flags}");
        assert!(done.stderr.contains(named) && done.stderr.lines().count() == 1, "{done:?}");
    }
}

#[test]
fn details_are_laid_out_in_the_order_asked() {
    let done = solve("--game reach --details factorization,moves,line,bands 20", "");
    let expected = "\
20: first player wins in 3 plies; best move 2
  factorization: 2^2 * 5
  moves:         2     first player wins in 3 plies
                 3..9  second player wins in 2 plies
  line:          2, 2, 5
  bands:         1      first player wins in 3 plies
                 2      second player wins in 2 plies
                 3..19  first player wins in 1 ply
";
    assert_eq!(done.stdout, expected);

    let explained = solve("--game exact --details explanation 30", "").stdout;
    assert!(explained.contains("\n  explanation:   ") && explained.lines().count() > 2);
    assert!(explained.lines().all(|line| line.len() < 80), "{explained}");
}

#[test]
fn a_hard_target_needs_a_budget_or_a_known_factor() {
    let [p, q] = prime_pair(512, 1);
    let flags = format!("--game exact --budget 50ms {} 12", &p * &q);
    let done = solve(&flags, "");
    assert_eq!((done.code, done.stdout.lines().count()), (Some(1), 1));
    let error = "BUDGET_EXHAUSTED: not settled within the budget of 50 ms; raise --budget\n";
    assert!(done.stderr.ends_with(error), "{done:?}");

    let done = solve(&format!("--game exact --known-factors {q} {}", &p * &q), "");
    let verdict =
        format!("second player wins in 2 plies; best move {p} (rests on a probable prime)\n");
    assert!(done.stdout.ends_with(&verdict), "{done:?}");

    let rest = unfactorable(2);
    let done =
        solve(&format!("--game exact --budget 200ms --details factorization {}", &rest * 6u8), "");
    assert!(done.stdout.ends_with(&format!(" 2 * 3 * {rest} (unfactored)\n")), "{done:?}");
}
