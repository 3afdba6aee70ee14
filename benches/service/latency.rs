//! How long a cheap call takes: alone, beside batches, and beside work that never ends.

use std::thread;
use std::time::{Duration, Instant};

use dashu_int::UBig;
use futures_util::future::{join_all, try_join_all};
use mulgame::proto::{Outcome, Query};
use tokio::runtime::Handle;
use tokio::task::spawn_blocking;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::cases::Cases;
use crate::common::Server;
use crate::common::calls::{Client, solve, with_budget};
use crate::common::numbers::unfactorable;
use crate::load::{MAX_BATCH, Rpc, Subject};
use crate::report::{self, medians};
use crate::support::{ROUNDS, Workload};

pub async fn below_the_peak_rate() {
    // Too small a cache to spare the batches their work, yet enough for the hot targets.
    let server = Server::start(&["--cache-size", "1MiB"]).await;
    let caller = Subject::of(&server).await;
    let hot = Cases::exact(Workload::U64, 1000).hot(20_000);
    let [gap_at_peak] = medians(async || [caller.measure(Rpc::Unary, &hot).await.elapsed]).await;
    // At half the peak, the client and the server may need all of a small machine between them.
    for (share, divisor) in [("half", 2), ("a tenth of", 10)] {
        let gap = Duration::from_secs_f64(gap_at_peak) * divisor;
        let cases = hot.hot(40_000 / divisor as usize);
        let work = format!("`Solve` at {share} its peak rate, {:.0}/s", 1.0 / gap.as_secs_f64());
        let [p50, p99, loaded_p50, loaded_p99] = alone_and_loaded(&server, &cases, gap).await;
        for (company, p50, p99) in [("alone", p50, p99), ("beside batches", loaded_p50, loaded_p99)]
        {
            report::time(&format!("{work}, {company}, p50"), p50, None);
            report::time(&format!("{work}, {company}, p99"), p99, None);
        }
    }
}

async fn alone_and_loaded(server: &Server, hot: &Cases, gap: Duration) -> [f64; 4] {
    let (caller, bulk) = (server.client().await, Subject::of(server).await);
    let probe = async || {
        let cases = hot.targets.iter().zip(&hot.outcomes);
        let calls = cases.map(|(n, &outcome)| expect(&caller, Query::exact(n), outcome));
        open_loop(calls.collect(), gap).await
    };

    let semiprimes = Cases::exact(Workload::Semi64, MAX_BATCH);
    let send_batches = async || {
        loop {
            bulk.measure(Rpc::Batch(MAX_BATCH), &semiprimes).await;
        }
    };
    medians(async || {
        let alone = probe().await;
        // Two callers, so that the workers never wait for a request.
        let loaded = beside(join_all([send_batches(), send_batches()]), probe()).await;
        server.wait_for_metric("mulgame_running_jobs", &[], 0).await;
        [alone.p50, alone.p99, loaded.p50, loaded.p99]
    })
    .await
}

pub async fn beside_unfactorable_numbers() {
    const CALLS: usize = 200;
    const GAP: Duration = Duration::from_millis(3);
    let workers = thread::available_parallelism().unwrap().get() as u32;
    let server = Server::start(&[]).await;
    let (client, health) = (server.client().await, HealthClient::new(server.channel().await));

    // Every target is new to the server.
    let mut semiprimes = Workload::Semi64.numbers(ROUNDS * CALLS).into_iter();
    let mut ties = (1u32..).map(|n| ((UBig::ONE << 2048) + n) * 30u8);
    let round = async || {
        let word = |n| expect(&client, Query::exact(n), Outcome::SecondPlayerWins);
        let words = semiprimes.by_ref().take(CALLS).map(word).collect();
        let big = |n| expect(&client, Query::exact(n), Outcome::Tie);
        let bigs = ties.by_ref().take(CALLS).map(big).collect();
        let checks = (0..CALLS).map(|_| expect_serving(health.clone())).collect();
        let words = open_loop(words, GAP).await;
        [words.p99, open_loop(bigs, GAP).await.p99, open_loop(checks, GAP).await.p99]
    };

    let hard = |seed: u32| with_budget(u32::MAX, Query::exact(unfactorable(seed.into())));
    let hard_calls = try_join_all((0..4 * workers).map(|seed| solve(&client, hard(seed))));
    let p99s = beside(hard_calls, async {
        server.wait_for_metric("mulgame_running_jobs", &["hard"], workers).await;
        medians(round).await
    });
    let calls = ["`Solve`, cold semi64", "`Solve`, 2,048 bits that screening settles", "health"];
    for (call, p99) in calls.into_iter().zip(p99s.await) {
        let goal = Some(Duration::from_millis(20));
        report::time(&format!("every worker on a hard target: {call}, p99"), p99, goal);
    }
}

/// In seconds.
struct Latency {
    p50: f64,
    p99: f64,
}

/// Starts a call every `gap`, whether or not the earlier ones have been answered.
async fn open_loop(calls: Vec<impl Future + Send + 'static>, gap: Duration) -> Latency {
    let runtime = Handle::current();
    // A thread keeps the pace, since tokio's timers count whole milliseconds.
    let pacer = spawn_blocking(move || {
        let first = Instant::now();
        let start_when_due = |(call, index)| {
            thread::sleep((gap * index).saturating_sub(first.elapsed()));
            runtime.spawn(time_since(Instant::now(), call))
        };
        calls.into_iter().zip(0..).map(start_when_due).collect::<Vec<_>>()
    });
    let mut times = try_join_all(pacer.await.unwrap()).await.unwrap();
    times.sort();
    let percentile = |rank: usize| times[(times.len() * rank).div_ceil(100) - 1].as_secs_f64();
    Latency { p50: percentile(50), p99: percentile(99) }
}

async fn time_since(start: Instant, call: impl Future) -> Duration {
    call.await;
    start.elapsed()
}

/// Runs `load` for just as long as `work` takes.
async fn beside<T>(load: impl Future, work: impl Future<Output = T>) -> T {
    tokio::select! {
        _ = load => panic!("the load ended before the measurement did"),
        result = work => result,
    }
}

fn expect(client: &Client, query: Query, outcome: Outcome) -> impl Future + Send + use<> {
    let client = client.clone();
    async move { assert_eq!(solve(&client, query).await.unwrap().outcome(), outcome) }
}

async fn expect_serving(mut health: HealthClient<tonic::transport::Channel>) {
    let response = health.check(HealthCheckRequest::default()).await.unwrap();
    assert_eq!(response.get_ref().status(), ServingStatus::Serving);
}
