//! Holds the files in `deploy/` to the program.

use std::process::Command;

use bytesize::ByteSize;

use crate::common::{Server, finish};
use crate::folder::Folder;

const MANIFEST: &str = include_str!("../../deploy/kubernetes.yaml");

fn manifest_flags() -> impl Iterator<Item = &'static str> {
    MANIFEST
        .lines()
        .filter_map(|line| line.trim().strip_prefix("- "))
        .filter(|it| it.starts_with("--"))
}

fn manifest_flag(name: &str) -> &'static str {
    manifest_flags().find_map(|flag| flag.strip_prefix(name)?.strip_prefix('=')).unwrap()
}

fn manifest_values(key: &str) -> Vec<&'static str> {
    MANIFEST.lines().filter_map(|line| line.trim().strip_prefix(key)?.strip_prefix(": ")).collect()
}

#[tokio::test]
async fn the_manifests_flags_start_a_server() {
    let names_a_host = |flag: &&str| flag.contains("listen=") || flag.starts_with("--store=");
    let flags: Vec<_> = manifest_flags().filter(|flag| !names_a_host(flag)).collect();
    assert!(flags.iter().any(|flag| flag.starts_with("--max-connection-age=")));
    Server::start(&flags).await.stats().await;
}

#[test]
fn the_manifests_limits_follow_from_its_flags() {
    let size = |text: &str| text.parse::<ByteSize>().unwrap();
    let bounded = ["--cache-size", "--max-buffered", "--max-working-memory"].map(manifest_flag);
    let needed = bounded.map(size).into_iter().fold(ByteSize::mib(150), |sum, part| sum + part);
    assert_eq!(manifest_values("memory").into_iter().map(size).collect::<Vec<_>>(), [needed; 2]);

    let seconds = |flag| humantime::parse_duration(manifest_flag(flag)).unwrap().as_secs();
    // The store and the collector each get 2 s more.
    let shutdown = seconds("--drain-delay") + seconds("--drain-timeout") + 4;
    assert!(manifest_values("terminationGracePeriodSeconds")[0].parse::<u64>().unwrap() > shutdown);
}

/// Each metric in an expression, with the `label="value"` of everything that it selects.
fn selectors(expression: &str) -> Vec<(&str, Vec<String>)> {
    let is_in_name = |char: char| char.is_ascii_alphanumeric() || char == '_';
    let (mut found, mut rest) = (Vec::new(), expression);
    while let Some(start) = rest.find(is_in_name) {
        let name;
        (name, rest) = rest[start..].split_at(rest[start..].find(|it| !is_in_name(it)).unwrap());
        let mut matchers = "";
        if let Some(inside) = rest.strip_prefix('{') {
            (matchers, rest) = inside.split_once('}').unwrap();
        }
        // Prometheus adds `up` and `job` itself, and the rules use no function with a `_`.
        if name.contains('_') {
            let pairs = matchers.split(", ").filter_map(|matcher| matcher.split_once('='));
            let labels = pairs.filter(|(label, _)| *label != "job").flat_map(|(label, values)| {
                let values = values.trim_matches(['~', '"']).split('|');
                values.map(move |value| format!("{label}=\"{value}\""))
            });
            found.push((name, labels.collect()));
        }
    }
    found
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn every_series_in_the_alerts_exists_from_the_start() {
    let text = crate::metrics::with_every_series(&Folder::new()).await.metrics().await;
    let rules = include_str!("../../deploy/alerts.yaml").split("- alert: ").skip(1);
    for rule in rules {
        let name = rule.lines().next().unwrap();
        assert!(include_str!("../../deploy/alerts.test.yaml").contains(name), "{name} is untested");
        let expression = rule.split_once("expr:").unwrap().1.split_once("labels:").unwrap().0;
        let selectors = selectors(expression);
        assert!(!selectors.is_empty() || expression.contains("up{"), "{name}");
        for (metric, labels) in selectors {
            let is_of_metric = |line: &&str| line.split(['{', ' ']).next() == Some(metric);
            let series: String = text.lines().filter(is_of_metric).collect();
            assert!(!series.is_empty(), "{name} needs {metric}");
            for label in labels {
                assert!(series.contains(&label), "{name} needs {metric} with {label}");
            }
        }
    }
}

#[test]
#[ignore = "needs promtool"]
fn the_alerts_fire_when_they_should() {
    let tests = concat!(env!("CARGO_MANIFEST_DIR"), "/deploy/alerts.test.yaml");
    let done = finish(Command::new("promtool").args(["test", "rules", tests]), "");
    assert_eq!(done.code, Some(0), "{done:?}");
}
