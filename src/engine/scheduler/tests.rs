use std::num::NonZeroUsize;
use std::pin::pin;
use std::sync::atomic::AtomicU64;
use std::task::{Context, Waker};

use futures_util::FutureExt;

use super::*;
use crate::engine::{Kernel, Reason};

fn scheduler(adjust: impl FnOnce(&mut Config)) -> Scheduler {
    let mut config = Config { workers: NonZeroUsize::MIN, ..Config::new(Kernel::fastest()) };
    adjust(&mut config);
    Scheduler::new(&config)
}

fn call_of_new_caller(scheduler: &Scheduler) -> Call {
    scheduler.caller(None).call(None)
}

async fn until(condition: impl Fn() -> bool) {
    while !condition() {
        tokio::time::sleep(Duration::from_millis(1)).await;
    }
}

#[tokio::test]
async fn endless_jobs_of_both_kinds_give_way_and_go_on_where_they_were() {
    let scheduler = scheduler(|_| {});
    let greedy = call_of_new_caller(&scheduler);
    let counts = Arc::new([AtomicU64::new(0), AtomicU64::new(0)]);
    let paused = greedy.run_as(Workload::Hard, {
        let counts = Arc::clone(&counts);
        move |worker| {
            (1..).find(|&count| {
                counts[0].store(count, Relaxed);
                worker.pause_if_due()
            })
        }
    });
    let looping = call_of_new_caller(&scheduler)
        .fold(1.., Arc::clone(&counts), |counts, count| counts[1].store(count, Relaxed));
    for round in 0..5 {
        let before = [0, 1].map(|job| counts[job].load(Relaxed));
        until(|| [0, 1].into_iter().all(|job| counts[job].load(Relaxed) > before[job])).await;
        assert_eq!(call_of_new_caller(&scheduler).run(move || round).await, Ok(round));
    }
    paused.stop();
    assert_eq!(paused.await, Ok(Some(counts[0].load(Relaxed))));
    drop(looping);
    until(|| Arc::strong_count(&counts) == 1).await;
    until(|| scheduler.workloads().iter().all(|workload| workload.running == 0)).await;
}

#[tokio::test]
async fn no_more_jobs_run_than_there_are_workers() {
    let scheduler = scheduler(|config| config.workers = NonZeroUsize::new(3).unwrap());
    let running = Arc::new(AtomicU64::new(0));
    let start = |_| {
        let running = Arc::clone(&running);
        call_of_new_caller(&scheduler).run_as(Workload::Hard, move |worker| {
            let mut most = 0;
            while worker.time_used() < Duration::from_millis(15) {
                most = most.max(running.fetch_add(1, Relaxed) + 1);
                std::thread::sleep(Duration::from_millis(1));
                running.fetch_sub(1, Relaxed);
                worker.pause_if_due();
            }
            most
        })
    };
    let most = futures_util::future::try_join_all((0..12).map(start)).await.unwrap();
    assert!(most.into_iter().all(|most| most <= 3));
}

#[tokio::test]
async fn a_job_that_panics_fails_alone() {
    let call = call_of_new_caller(&scheduler(|_| {}));
    assert_eq!(call.run(|| panic!("on purpose")).await.unwrap_err().reason, Reason::Internal);
    assert_eq!(call.run(|| 1).await, Ok(1));
}

#[tokio::test]
async fn a_full_queue_takes_the_newest_slots_from_whoever_has_the_most() {
    let scheduler = scheduler(|config| config.max_queued = 3);
    let [greedy, modest] = [(); 2].map(|()| call_of_new_caller(&scheduler));
    let mut slots: Vec<_> = std::iter::from_fn(|| greedy.try_queue_slot()).collect();
    let taken: Vec<_> = std::iter::from_fn(|| modest.try_queue_slot()).collect();
    let lost: Vec<_> = slots.iter().map(|slot| slot.lost().now_or_never().is_some()).collect();
    assert_eq!((lost, taken.len()), (vec![false, false, true, true], 2));

    let mut waiting = pin!(greedy.wait_for_queue_slot());
    slots.truncate(2);
    assert!(waiting.as_mut().now_or_never().is_none());
    drop(taken);
    waiting.await;
}

#[tokio::test]
async fn one_callers_large_jobs_leave_memory_for_others_and_for_its_small_ones() {
    let scheduler = scheduler(|config| config.max_working_memory = 512);
    let [greedy, other] = [(); 2].map(|()| call_of_new_caller(&scheduler));
    let large: Vec<_> = std::iter::from_fn(|| greedy.reserve(64).now_or_never()).collect();
    assert_eq!((large.len(), scheduler.working_memory()), (4, 256));
    assert!(greedy.reserve(8).now_or_never().is_some());
    assert!(other.reserve(256).now_or_never().is_some());

    let mut too_large = pin!(other.reserve(9999));
    assert!(too_large.as_mut().now_or_never().is_none());
    drop(large);
    let _largest = too_large.await;
    assert_eq!(scheduler.working_memory(), 448);
    assert!(greedy.reserve(64).now_or_never().is_some());
}

#[tokio::test]
async fn whoever_buffers_most_is_paused_and_then_loses_its_largest_calls() {
    const KIB: usize = 1024;
    // Three quarters of it may be held.
    let scheduler = scheduler(|config| config.max_buffered = 1000 * KIB * 4 / 3);
    let greedy = scheduler.caller(Some("greedy"));
    let calls = [(); 3].map(|()| greedy.call(None));
    let modest = call_of_new_caller(&scheduler);
    let has_room = |call: &Call| call.poll_room(&Context::from_waker(Waker::noop())).is_ready();

    let _modest = modest.hold(150 * KIB);
    let mut held = [(0, 100), (1, 140), (2, 130)].map(|(call, kib)| calls[call].hold(kib * KIB));
    assert!(has_room(&calls[0]));
    held[0].resize(400 * KIB);
    assert!(!has_room(&calls[1]) && has_room(&modest));
    assert_eq!(scheduler.callers()[1].buffered, 670 * KIB);

    held[0].resize(600 * KIB);
    assert_eq!(calls.each_ref().map(Call::is_evicted), [true, false, false]);
    held[0].resize(0);
    assert!(has_room(&calls[1]));

    // Below the limit, but with no end to the pause.
    held[2].resize(500 * KIB);
    assert!(!has_room(&calls[1]));
    calls[2].evicted().await;
    assert!(!calls[1].is_evicted() && !modest.is_evicted());
}
