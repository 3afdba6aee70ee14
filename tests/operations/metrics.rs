//! The series about the process and its callers, and those that the release had.

use crate::common::numbers::unfactorable;
use crate::common::{Server, eventually};
use crate::folder::Folder;

/// A server that has every optional series.
pub async fn with_every_series(folder: &Folder) -> Server {
    folder.issue("");
    folder.serve("--tls-cert cert --tls-key key --store factors").await
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_process_describes_itself() {
    let now = || std::time::UNIX_EPOCH.elapsed().unwrap().as_secs_f64();
    let before = now();
    let server = Server::start(&[]).await;
    let version = format!("version=\"{}\"", env!("CARGO_PKG_VERSION"));
    assert_eq!(server.metric("mulgame_build_info", &[&version, "kernel="]).await, 1.0);
    let value = async |name| server.metric(name, &[]).await;
    assert!((before - 3.0..now() + 1.0).contains(&value("process_start_time_seconds").await));

    let status = std::fs::read_to_string(format!("/proc/{}/status", server.pid())).unwrap();
    let kib = status.split("VmRSS:").nth(1).unwrap().split_whitespace().next().unwrap();
    let ratio = value("process_resident_memory_bytes").await / 1024.0 / kib.parse::<f64>().unwrap();
    assert!((0.5..2.0).contains(&ratio), "{ratio}");

    let open = value("process_open_fds").await;
    assert!(open < value("process_max_fds").await);
    let _channels = futures_util::future::join_all((0..10).map(|_| server.channel())).await;
    let opened = async || (value("process_open_fds").await >= open + 9.0).then_some(());
    eventually("the connections are counted", opened).await;
}

#[tokio::test]
async fn the_released_buckets_stay_among_finer_ones() {
    let text = Server::start(&[]).await.metrics().await;
    let buckets =
        text.lines().filter(|line| line.contains("_bucket") && line.contains("\"Solve\""));
    let bounds: Vec<_> = buckets
        .map(|line| line.split("le=\"").nth(1).unwrap().split('"').next().unwrap())
        .collect();
    let every_other: Vec<_> = bounds.into_iter().step_by(2).collect();
    let released = "2.5e-05 0.0001 0.0004 0.0016 0.0064 0.0256 0.1024 0.4096 1.6384 6.5536 \
                    26.2144 104.8576 419.4304";
    assert_eq!(every_other.join(" "), released);
}

#[tokio::test]
async fn error_series_start_at_zero() {
    let text = Server::start(&[]).await.metrics().await;
    for labels in [
        ["\"Solve\"", "grpc_code=\"Internal\""],
        ["\"SolveStream\"", "grpc_code=\"Unavailable\""],
        ["mulgame_query_errors_total", "QUEUE_FULL"],
    ] {
        let line = text.lines().find(|line| labels.iter().all(|label| line.contains(label)));
        assert!(line.unwrap().ends_with(" 0"), "{line:?}");
    }
}

#[tokio::test]
async fn named_callers_have_series_of_their_own_and_the_rest_share_one() {
    const CPU: &str = "mulgame_caller_cpu_seconds_total";
    let folder = Folder::new();
    folder.write("tokens", "s3cret-1 shop\ns3cret-2 shop\ns3cret-3 idle\ns3cret-4\ns3cret-5\n");
    let server = folder.serve("--token-file tokens").await;
    let callers = async |name: &str| -> Vec<String> {
        let text = server.metrics().await;
        let lines = text.lines().filter(|line| line.starts_with(name));
        lines.map(|line| line.split('"').nth(1).unwrap().to_owned()).collect()
    };
    let mut spent = 0.0;
    for (seed, label) in [(1, "shop"), (2, "shop"), (4, "(unnamed)"), (5, "(unnamed)")] {
        folder.write("token", format!("s3cret-{seed}"));
        let before = server.metric(CPU, &[label]).await;
        let solve = format!("solve --game exact --budget 100ms {}", unfactorable(seed));
        folder.ask(&server, &format!("{solve} --token-file token"));
        let grown =
            async || Some(server.metric(CPU, &[label]).await - before).filter(|it| *it > 0.0);
        spent += eventually("the caller is charged", grown).await;
    }
    assert!(server.metric(CPU, &[]).await >= spent * 0.999);
    assert_eq!(server.metric(CPU, &["idle"]).await, 0.0);
    for name in [CPU, "mulgame_caller_queued_jobs", "mulgame_caller_buffered_bytes"] {
        assert_eq!(callers(name).await, ["(unnamed)", "idle", "shop"]);
    }
    assert!(!server.metrics().await.contains("s3cret"));
}

#[tokio::test]
async fn the_manual_names_every_series() {
    let (folder, manual) = (Folder::new(), include_str!("../../docs/monitoring.md"));
    let text = with_every_series(&folder).await.metrics().await;
    let names = text.lines().filter_map(|line| line.strip_prefix("# TYPE ")?.split(' ').next());
    let missing: Vec<_> = names.filter(|name| !manual.contains(&format!("`{name}`"))).collect();
    assert!(missing.is_empty() && text.contains("# TYPE "), "{missing:?}");
}
