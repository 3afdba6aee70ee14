//! Cost and memory over ten million new targets, most of which meet a full cache.

use std::collections::HashSet;
use std::iter::repeat_with;

use bytesize::ByteSize;
use fastrand::Rng;
use mulgame::proto::Game;

use crate::cases::Cases;
use crate::common::Server;
use crate::load::{Rpc, Subject};
use crate::report::{self, Goal, medians};
use crate::served::oracle::Composed;
use crate::support::ROUNDS;

struct Million {
    cpu_per_query: f64,
    resident: ByteSize,
}

pub async fn run() {
    let server = Server::start(&["--workers", "1"]).await;
    let subject = Subject::of(&server).await;
    let empty = subject.process.resident();

    let (mut rng, mut seen) = (Rng::with_seed(1), HashSet::new());
    let mut numbers = repeat_with(|| Composed::random(&mut rng)).filter(|n| seen.insert(n.target));
    let mut stream = async || {
        let part = numbers.by_ref().take(1_000_000 / ROUNDS);
        let (targets, outcomes) = part.map(|n| (n.target, n.value().outcome)).unzip();
        let cases = Cases { game: Game::Exact, misere: false, targets, outcomes };
        [subject.measure(Rpc::Stream, &cases).await.server_cpu]
    };
    let mut millions = Vec::new();
    for _ in 0..10 {
        let [cpu_per_query] = medians(&mut stream).await;
        millions.push(Million { cpu_per_query, resident: subject.process.resident() });
    }

    // The cache fills during the first million.
    let [first, second, .., tenth] = &millions[..] else { unreachable!() };
    let work = "`SolveStream`, new exact targets, the tenth million";
    for (name, earlier) in [("the first", first), ("the second", second)] {
        report::ratio(work, tenth.cpu_per_query, (name, earlier.cpu_per_query), Goal::None);
    }
    let work = "resident memory after ten million";
    report::memory(work, tenth.resident, ("after two", second.resident));
    let stated = ByteSize(server.stats().await.cache_bytes);
    let growth = ByteSize(tenth.resident.as_u64() - empty.as_u64());
    report::memory("its growth since the start", growth, ("`cache_bytes`", stated));
}
