//! `mulgame survey`.

use serde_json::{Value, json};

use crate::common::{Finished, Server, run};
use crate::{cells, solve};

fn survey(flags: &str) -> Finished {
    run(&["survey"].into_iter().chain(flags.split(' ')).collect::<Vec<_>>(), "")
}

#[test]
fn each_format_has_the_counts_and_their_shares() {
    let flags = "--game exact --to 10^6 --format";
    let text = "\
targets             1000000
first player wins    122652   12.2652%
second player wins   210393   21.0393%
ties                 666955   66.6955%
";
    assert_eq!(survey(&format!("{flags} text")).stdout, text);
    let csv = "from,to,targets,first,second,tie,first_share,second_share,tie_share,probable_prime\n\
               1,1000000,1000000,122652,210393,666955,0.122652,0.210393,0.666955,false\n";
    assert_eq!(survey(&format!("{flags} csv")).stdout, csv);
    let expected = json!({
        "from": "1", "to": "1000000", "targets": "1000000",
        "first": "122652", "second": "210393", "tie": "666955",
        "first_share": 0.122652, "second_share": 0.210393, "tie_share": 0.666955,
        "probable_prime": false,
    });
    let line = survey(&format!("{flags} jsonl")).stdout;
    assert_eq!(serde_json::from_str::<Value>(&line).unwrap(), expected);
}

#[test]
fn counts_too_large_for_a_double_have_shares() {
    // The first player wins the targets above 18^k, up to 9 * 18^k.
    let done = survey("--game reach --from 18^900+1 --to 17*18^900 --format csv");
    assert_eq!(cells(&done.stdout)[0][6..9], ["0.5", "0.5", "0"], "{done:?}");
    let done = survey("--game exact --from 2^89-1 --to 2^89-1");
    assert!(done.stdout.ends_with("(the counts rest on a probable prime)\n"), "{done:?}");
}

#[tokio::test]
async fn the_counts_are_those_of_solve_here_and_on_a_server() {
    let server = Server::start(&[]).await;
    let targets: String = (17..=400).map(|target| format!("{target}\n")).collect();
    for rules in ["reach --misere", "reach --set 2,9", "exact --range 2..5", "exact --misere"] {
        let rows = cells(&solve(&format!("--game {rules} --format csv"), &targets).stdout);
        let count = |outcome| rows.iter().filter(|row| row[2] == outcome).count().to_string();
        for place in [String::new(), format!(" --server {}", server.address)] {
            let done = survey(&format!("--game {rules} --from 17 --to 400 --format csv{place}"));
            assert_eq!(cells(&done.stdout)[0][3..6], ["first", "second", "tie"].map(count));
        }
    }
}

#[tokio::test]
async fn a_refusal_names_the_flag_to_change() {
    let server = Server::start(&[]).await;
    let remote = format!("--server {}", server.address);
    for (flags, code, named) in [
        ("--from 9 --to 5", 1, r#"INVALID_TARGET: --from is "9"; it must be at most --to"#),
        ("--to 10^30", 1, "(--budget); it may end at 10^"),
        (&format!("--to 10^30 {remote}"), 1, "(--max-budget); it may end at 10^"),
        (&format!("--to 10^13 --budget 1ms {remote}"), 1, "1 ms; raise --budget"),
        ("--to 7/2", 2, "not exact"),
        ("--from 5", 2, "--to"),
    ] {
        let done = survey(&format!("--game exact {flags}"));
        assert_eq!((done.code, &*done.stdout), (Some(code), ""), "{done:?}");
        assert!(done.stderr.contains(named) && done.stderr.lines().count() == 1, "{done:?}");
    }
}
