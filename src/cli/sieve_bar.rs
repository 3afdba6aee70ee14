//! Shows on a terminal how far the sieve has got, and the time left.

use std::sync::Arc;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressStyle};
use parking_lot::Mutex;
use tokio_util::task::AbortOnDropHandle;

use super::backend::Backend;
use super::screen::Screen;
use crate::engine::SieveProgress;
use crate::grpc::wire::proto::{Query, SolveRequest};

const LOCAL_PERIOD: Duration = Duration::from_millis(200);
/// A server is asked this often, about a query that has taken this long.
const REMOTE_PERIOD: Duration = Duration::from_secs(1);
const STEPS: u64 = 1000;

pub struct SieveBar {
    shared: Arc<Mutex<Shared>>,
    asks_server: bool,
    _watcher: Option<AbortOnDropHandle<()>>,
}

#[derive(Default)]
struct Shared {
    bar: Option<ProgressBar>,
    /// The query that the run waits for, and since when.
    awaited: Option<(Query, Instant)>,
    is_over: bool,
}

impl SieveBar {
    pub fn start(backend: &Backend, screen: &Screen) -> Self {
        let shared = Arc::<Mutex<Shared>>::default();
        let watcher = screen.has_bars().then(|| {
            let watch = watch(backend.clone(), screen.clone(), Arc::clone(&shared));
            AbortOnDropHandle::new(tokio::spawn(watch))
        });
        let asks_server = watcher.is_some() && matches!(backend, Backend::Remote(_));
        Self { shared, asks_server, _watcher: watcher }
    }

    /// Names what the run now waits for, since a server tells only of a sieve that it is asked about.
    pub fn awaiting(&self, query: impl FnOnce() -> Option<Query>) {
        if self.asks_server {
            let (query, awaited) = (query(), &mut self.shared.lock().awaited);
            if awaited.as_ref().map(|(query, _)| query) != query.as_ref() {
                *awaited = query.map(|query| (query, Instant::now()));
            }
        }
    }

    /// Takes the bar away for good.
    pub fn clear(&self) {
        *self.shared.lock() = Shared { is_over: true, ..Shared::default() };
    }
}

async fn watch(backend: Backend, screen: Screen, shared: Arc<Mutex<Shared>>) {
    loop {
        let progress = progress(&backend, &shared).await;
        let mut shared = shared.lock();
        match progress {
            _ if shared.is_over => return,
            None => shared.bar = None,
            Some(SieveProgress { done, time_left }) => {
                let bar = shared.bar.get_or_insert_with(|| screen.add(new_bar()));
                bar.set_message(format!("{:#}", HumanDuration(time_left)));
                bar.set_position((done * STEPS as f64) as u64);
            }
        }
    }
}

fn new_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("sieving {wide_bar} {percent:>3}%  {msg:>4} left");
    ProgressBar::with_draw_target(Some(STEPS), ProgressDrawTarget::hidden())
        .with_style(style.expect("the template is valid"))
}

/// Waits for the next reading.
async fn progress(backend: &Backend, shared: &Mutex<Shared>) -> Option<SieveProgress> {
    match backend {
        Backend::Local(solver) => {
            tokio::time::sleep(LOCAL_PERIOD).await;
            solver.engine.sieve_progress()
        }
        Backend::Remote(server) => {
            tokio::time::sleep(REMOTE_PERIOD).await;
            let awaited = shared.lock().awaited.clone();
            let (query, _) = awaited.filter(|(_, since)| since.elapsed() >= REMOTE_PERIOD)?;
            // This joins the computation under way, and at once runs out of its budget.
            let query = Some(Query { budget_ms: 1, ..query });
            progress_in(server.client().solve(SolveRequest { query }).await.err()?.message())
        }
    }
}

/// Reads the message of `BUDGET_EXHAUSTED`.
fn progress_in(message: &str) -> Option<SieveProgress> {
    let (percent, rest) =
        message.split_once("the sieve is ")?.1.split_once("% done, with about ")?;
    let seconds = rest.split_once(" s left")?.0.parse().ok()?;
    let done = f64::from(percent.parse::<u8>().ok()?) / 100.0;
    Some(SieveProgress { done, time_left: Duration::try_from_secs_f64(seconds).ok()? })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grpc::Solver;

    #[tokio::test]
    async fn the_progress_is_read_from_the_engines_own_words() {
        // The product of two primes of 92 bits.
        let query = Query::exact("14480956282122668251506217993425597352939469224666522307");
        let solver = Solver::new();
        let (awaited, clone) = (Query { budget_ms: u32::MAX, ..query.clone() }, solver.clone());
        let _run = AbortOnDropHandle::new(tokio::spawn(async move { clone.solve(awaited).await }));
        let query = Query { budget_ms: 1, ..query };
        let progress = loop {
            let error =
                solver.solve(query.clone()).await.expect_err("no message gave the progress");
            if let Some(progress) = progress_in(&error.message) {
                break progress;
            }
        };
        assert!(progress.done < 1.0 && !progress.time_left.is_zero(), "{progress:?}");
    }
}
