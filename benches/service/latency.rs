//! How long a cheap call takes: alone, and beside batches.

use std::thread;
use std::time::{Duration, Instant};

use futures_util::future::{join_all, try_join_all};
use mulgame::proto::{Outcome, Query};
use tokio::runtime::Handle;
use tokio::task::spawn_blocking;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::cases::Cases;
use crate::common::Server;
use crate::common::calls::{Client, solve};
use crate::load::{MAX_BATCH, Rpc, Subject};
use crate::report::{self, medians};
use crate::support::Workload;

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

/// In seconds.
pub struct Latency {
    pub p50: f64,
    pub p99: f64,
}

/// Starts a call every `gap`, whether or not the earlier ones have been answered.
pub async fn open_loop(calls: Vec<impl Future + Send + 'static>, gap: Duration) -> Latency {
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
pub async fn beside<T>(load: impl Future, work: impl Future<Output = T>) -> T {
    tokio::select! {
        _ = load => panic!("the load ended before the measurement did"),
        result = work => result,
    }
}

pub fn expect(client: &Client, query: Query, outcome: Outcome) -> impl Future + Send + use<> {
    let client = client.clone();
    async move { assert_eq!(solve(&client, query).await.unwrap().outcome(), outcome) }
}

pub async fn expect_serving(mut health: HealthClient<tonic::transport::Channel>) {
    let response = health.check(HealthCheckRequest::default()).await.unwrap();
    assert_eq!(response.get_ref().status(), ServingStatus::Serving);
}
