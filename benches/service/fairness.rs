//! What another caller gets beside each greedy connection, with two workers and default limits.

use std::time::{Duration, Instant};

use mulgame::proto::{BatchSolveRequest, Game, Outcome, Query};
use tokio::time::sleep;
use tonic_health::pb::health_client::HealthClient;

use crate::common::Server;
use crate::common::calls::{Client, solve, with_budget};
use crate::common::numbers::{semiprime, unfactorable};
use crate::latency::{beside, expect, expect_serving, open_loop};
use crate::report::{judge, show};
use crate::served::flood::Flood;
use crate::served::process::Process;
use crate::support::{ROUNDS, Workload, median};

const CALLS: usize = 500;
const GAP: Duration = Duration::from_millis(3);
const MAX_P99: f64 = 0.020;

pub async fn run() {
    let server = start().await;
    let (client, process) = (server.client().await, Process { id: server.pid() });
    let stopwatch = process.stopwatch();
    sieves(&client).await;
    let cpu = stopwatch.cpu().as_secs_f64() / ROUNDS as f64;
    let limit = 3.0 * cpu + 0.1;
    println!(
        "\nA 160-bit semiprime takes t = {} of CPU, so its goal is {}.\n",
        show(cpu),
        show(limit)
    );
    println!(
        "| one connection sends | health, p99 | new semi64, p99 | batch of 100 | 160-bit semiprime |"
    );
    println!("|---|--:|--:|--:|--:|");
    let within = |time: f64, limit: f64| judge(show(time), time <= limit);

    for flood in [
        Flood::two_hard_targets,
        Flood::full_queue,
        Flood::largest_tests,
        Flood::semiprime_batches,
        Flood::empty_hints,
        Flood::zeros,
        Flood::unread_zeros,
        Flood::unread_bands,
        Flood::unread_with_deadline,
    ] {
        let (flood, server) = (flood(), start().await);
        let (client, health) = (server.client().await, HealthClient::new(server.channel().await));
        let mut words = Workload::Semi64.numbers(CALLS + 100 * ROUNDS);
        let batched = words.split_off(CALLS);
        let word = |n| expect(&client, Query::exact(n), Outcome::SecondPlayerWins);
        let words = words.into_iter().map(word).collect();
        let checks = (0..CALLS).map(|_| expect_serving(health.clone())).collect();

        let _running = flood.start(server.address, 1);
        sleep(Duration::from_millis(200)).await;
        let (checks, words) = tokio::join!(open_loop(checks, GAP), open_loop(words, GAP));
        let [checks, words] = [checks, words].map(|latency| within(latency.p99, MAX_P99));
        let batch = within(batches(&client, &batched).await, 0.1);
        let sieve = within(sieves(&client).await, limit);
        println!("| {} | {checks} | {words} | {batch} | {sieve} |", flood.name);
    }

    let server = start().await;
    let client = server.client().await;
    let long = |seed| solve(&client, with_budget(u32::MAX, Query::exact(unfactorable(seed))));
    let own = beside(async { tokio::try_join!(long(1), long(2)) }, sieves(&client)).await;
    println!("| two 512-bit semiprimes, and then these itself | | | | {} |", within(own, limit));
}

/// With too small a cache to spare a flood its work.
async fn start() -> Server {
    Server::start(&["--workers", "2", "--cache-size", "1MiB"]).await
}

/// The mean elapsed time of a few, in seconds.
async fn sieves(client: &Client) -> f64 {
    let targets: Vec<_> = (0..ROUNDS as u64).map(|seed| semiprime(160, seed)).collect();
    let start = Instant::now();
    for target in targets {
        expect(client, Query::exact(target), Outcome::SecondPlayerWins).await;
    }
    start.elapsed().as_secs_f64() / ROUNDS as f64
}

/// The median elapsed time of a batch of 100, in seconds.
async fn batches(client: &Client, semiprimes: &[u64]) -> f64 {
    let mut times = Vec::new();
    for targets in semiprimes.chunks(100) {
        let (game, targets, start) = (Game::Exact.into(), targets.to_vec(), Instant::now());
        let request = BatchSolveRequest { game, targets, ..Default::default() };
        let response = client.clone().batch_solve(request).await.unwrap();
        times.push(start.elapsed().as_secs_f64());
        assert!(response.get_ref().outcomes().eq([Outcome::SecondPlayerWins; 100]));
    }
    median(times)
}
