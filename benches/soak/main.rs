//! Sends a server a long, seeded mix of queries from clients that come and go, beside greedy ones.
//!
//! It fails if a response is lost, doubled or wrong, if work outlives its callers, or if resident
//! memory ever passes the cache's size and `--max-buffered` by 150 MiB.
//!
//! `benches/run soak [QUERIES]`

#[path = "../../tests/common/mod.rs"]
mod common;
mod mix;
#[path = "../served/mod.rs"]
mod served;
mod visit;

use std::env;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use fastrand::Rng;
use futures_util::future::try_join_all;
use tokio::task::spawn_blocking;

use common::Server;
use served::flood::Flood;
use served::process::Process;
use visit::Tally;

/// A minute or more, for every flood to run twice: memory that is not given back shows only then.
const DEFAULT_QUERIES: u64 = 60_000_000;
const CLIENTS: u64 = 8;
const CACHE_SIZE: ByteSize = ByteSize::mib(256);
const MAX_BUFFERED: ByteSize = ByteSize::mib(256);
const MAX_RESIDENT: ByteSize = ByteSize(CACHE_SIZE.0 + MAX_BUFFERED.0 + ByteSize::mib(150).0);
/// How long each greedy connection stays.
const FLOOD_TIME: Duration = Duration::from_secs(4);

#[tokio::main(flavor = "current_thread")]
async fn main() {
    // Cargo passes `--bench`.
    let count = env::args().skip(1).find(|arg| !arg.starts_with("--"));
    let goal = count.map_or(DEFAULT_QUERIES, |text| text.parse().expect("a count of queries"));
    let [cache_size, max_buffered] = [CACHE_SIZE, MAX_BUFFERED].map(|it| it.as_u64().to_string());
    let server =
        Server::start(&["--cache-size", &cache_size, "--max-buffered", &max_buffered]).await;
    let (process, tally) = (Process { id: server.pid() }, Arc::new(Tally::default()));

    let start = Instant::now();
    let client = |seed| {
        let (url, tally, mut rng) = (server.url(), Arc::clone(&tally), Rng::with_seed(seed));
        spawn_blocking(move || {
            while tally.checked.load(Relaxed) < goal {
                visit::make(&url, &mut rng, &tally);
            }
        })
    };
    tokio::select! {
        clients = try_join_all((0..CLIENTS).map(client)) => drop(clients.expect("a client failed")),
        () = watch(process, &tally) => {}
        () = be_greedy(&server) => {}
    }
    let elapsed = start.elapsed();

    check_memory(process);
    check_aftermath(&server, &tally).await;
    println!(
        "| responses checked | surveys and `Factor` calls | abandoned streams | time | peak resident | limit |"
    );
    println!("|--:|--:|--:|--:|--:|--:|");
    println!(
        "| {} | {} | {} | {elapsed:.0?} | {} | {} |",
        tally.checked.load(Relaxed),
        tally.others.load(Relaxed),
        tally.abandoned.load(Relaxed),
        process.peak_resident(),
        MAX_RESIDENT,
    );
}

async fn be_greedy(server: &Server) {
    let floods = [
        Flood::full_queue(),
        Flood::unread_bands(),
        Flood::semiprime_batches(),
        Flood::unread_zeros(),
        Flood::largest_tests(),
        Flood::empty_hints(),
        Flood::unfinished_messages(),
    ];
    for flood in floods.iter().cycle() {
        let _running = flood.start(server.address, 1);
        tokio::time::sleep(FLOOD_TIME).await;
    }
}

/// Shows progress, and ends the run early if memory passes its limit.
async fn watch(process: Process, tally: &Tally) {
    loop {
        tokio::time::sleep(Duration::from_secs(10)).await;
        eprintln!("{} checked, {} resident", tally.checked.load(Relaxed), process.resident());
        check_memory(process);
    }
}

fn check_memory(process: Process) {
    let (peak, limit) = (process.peak_resident(), MAX_RESIDENT);
    assert!(peak < limit, "resident memory reached {peak}; the limit is {limit}");
}

async fn check_aftermath(server: &Server, tally: &Tally) {
    for gauge in [
        "mulgame_connections",
        "mulgame_queue_depth",
        "mulgame_running_jobs",
        "mulgame_working_memory_bytes",
        "mulgame_caller_buffered_bytes",
    ] {
        server.wait_for_metric(gauge, &[], 0).await;
    }
    // The greedy callers' answers count too, and some answers to clients that vanished.
    let (stats, checked) = (server.stats().await, tally.checked.load(Relaxed));
    assert!(stats.verdicts + stats.errors >= checked, "{stats:?} against {checked}");
    assert!(!server.log().contains("panicked"), "{}", server.log());
}
