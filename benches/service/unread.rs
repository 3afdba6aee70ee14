//! The most memory that clients can make the server hold, by opening every stream and reading none.

use std::slice;
use std::time::{Duration, Instant};

use bytesize::ByteSize;
use mulgame::proto::{Outcome, Query};
use tokio::time::sleep;

use crate::common::Server;
use crate::common::calls::solve;
use crate::report;
use crate::served::flood::Flood;
use crate::served::process::Process;

const CONNECTIONS: usize = 8;
/// The default `--max-buffered`, and what the manual allows beside it. These floods cache nothing.
const LIMIT: ByteSize = ByteSize::mib(512 + 150);
/// Spares the machine, should the server's memory have no bound.
const CEILING: ByteSize = ByteSize::gib(6);
const WATCH: Duration = Duration::from_secs(12);

pub async fn run() {
    let floods =
        [Flood::tiny_frames, Flood::unfinished_messages, Flood::unread_bands, Flood::unread_zeros]
            .map(|flood| flood());
    for flood in &floods {
        peak_under(flood.name, slice::from_ref(flood)).await;
    }
    peak_under("each of those at once", &floods).await;

    let server = Server::start(&["--workers", "2"]).await;
    let _running = Flood::unread_with_deadline().start(server.address, 1);
    sleep(Duration::from_secs(7)).await;
    let held = ByteSize(server.metric("mulgame_caller_buffered_bytes", &[]).await as u64);
    let work = "buffered, 2 s after the deadline of a connection's unread streams";
    report::memory_within(work, held, ByteSize::mib(1));
}

async fn peak_under(name: &str, floods: &[Flood]) {
    let server = Server::start(&["--workers", "2"]).await;
    let (process, start) = (Process { id: server.pid() }, Instant::now());
    let _running: Vec<_> = floods.iter().map(|it| it.start(server.address, CONNECTIONS)).collect();
    while start.elapsed() < WATCH && process.resident() < CEILING {
        sleep(Duration::from_millis(100)).await;
    }
    let other_caller = solve(&server.client().await, Query::reach(9)).await;
    assert_eq!(other_caller.unwrap().outcome(), Outcome::FirstPlayerWins);
    let work = format!("peak resident, eight connections: {name}");
    report::memory_within(&work, process.peak_resident(), LIMIT);
}
