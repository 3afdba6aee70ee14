//! Work that takes seconds: how soon it stops, and what a store saves of it.

use std::time::{Duration, Instant};

use mulgame::proto::{Outcome, Query, Source};
use tokio::time::{sleep, timeout};

use crate::common::calls::{reason, solve, with_budget};
use crate::common::numbers::semiprime;
use crate::common::{Server, eventually};
use crate::load::Subject;
use crate::report::{self, Goal, medians};

/// Reports the CPU that the server spends after it should have stopped, which for one computation
/// is also the time that it goes on.
pub async fn stopping() {
    let server = Server::start(&["--workers", "1"]).await;
    let subject = Subject::of(&server).await;
    let mut seeds = 0..;
    // Two seconds are enough for the smaller size to leave its curves, and too short to sieve it.
    for (method, bits, millis) in [("ECM", 512, 300), ("the sieve", 250, 2000)] {
        let mut query = || Query::exact(semiprime(bits, seeds.next().unwrap()));
        let time = Duration::from_millis(millis);
        let [after_budget, after_leaving] = medians(async || {
            let after_budget = overrun_of_budget(&subject, query(), time).await;
            [after_budget, overrun_of_caller(&subject, query(), time).await]
        })
        .await;
        let goal = Some(Duration::from_millis(50));
        report::time(&format!("{method} goes on after its budget ends"), after_budget, goal);
        report::time(
            &format!("{method} goes on after its last caller leaves"),
            after_leaving,
            goal,
        );
    }
}

async fn overrun_of_budget(subject: &Subject, query: Query, budget: Duration) -> f64 {
    let call = solve(&subject.client, with_budget(budget.as_millis() as u32, query));
    let (answer, overrun) = tokio::join!(call, async {
        sleep(budget).await;
        cpu_until_idle(subject).await
    });
    assert_eq!(reason(&answer.unwrap_err()), "BUDGET_EXHAUSTED");
    overrun
}

async fn overrun_of_caller(subject: &Subject, query: Query, patience: Duration) -> f64 {
    let answer = timeout(patience, solve(&subject.client, query)).await;
    assert!(answer.is_err(), "the target is too easy: {answer:?}");
    cpu_until_idle(subject).await
}

async fn cpu_until_idle(&Subject { process, .. }: &Subject) -> f64 {
    let before = process.coarse_cpu();
    let is_idle = async || process.is_idle_for(Duration::from_millis(100)).await.then_some(());
    eventually("the work stops", is_idle).await;
    (process.coarse_cpu() - before).as_secs_f64()
}

pub async fn stored_after_a_restart() {
    let folder = tempfile::tempdir().unwrap();
    let store = folder.path().join("factors.redb");
    let store = store.to_str().unwrap();
    let mut seeds = 0..;
    let [first, again] = medians(async || {
        let query = with_budget(u32::MAX, Query::exact(semiprime(230, seeds.next().unwrap())));
        let first = first_call(store, query.clone(), Source::Computed).await;
        [first, first_call(store, query, Source::Store).await]
    })
    .await;
    let work = "a stored 230-bit semiprime after a restart, elapsed";
    report::ratio(work, again, ("first time", first), Goal::TimesAsFast(100.0));
}

/// Starts a server, times one query, and kills the server.
async fn first_call(store: &str, query: Query, source: Source) -> f64 {
    let server = Server::start(&["--store", store]).await;
    let client = server.client().await;
    let start = Instant::now();
    let verdict = solve(&client, query).await.unwrap();
    assert_eq!((verdict.outcome(), verdict.source()), (Outcome::SecondPlayerWins, source));
    start.elapsed().as_secs_f64()
}
