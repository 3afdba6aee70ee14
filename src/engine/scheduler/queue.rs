//! Bounds the number of hard jobs, and shares that bound among callers.
//!
//! A hard job needs a slot, whether it has a worker or is waiting for one. When there is none, a
//! caller takes the newest from whoever has the most, unless that would only swap their places.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use foldhash::HashMap;
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::share::{CallerShare, Signal, id};
use crate::engine::error::{Error, Reason};

pub struct Queue {
    workers: usize,
    max_queued: usize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// By their numbers, so the last is the newest.
    slots: BTreeMap<u64, (Arc<CallerShare>, Arc<Signal>)>,
    next_number: u64,
    /// How many callers have a slot.
    holders: usize,
    waiting: HashMap<usize, Waiters>,
}

struct Waiters {
    caller: Arc<CallerShare>,
    count: usize,
    wake: Arc<Notify>,
}

impl State {
    fn insert(&mut self, number: u64, caller: &Arc<CallerShare>, lost: Arc<Signal>) {
        self.holders += usize::from(caller.queue_slots.fetch_add(1, Relaxed) == 0);
        caller.usage.queue_slots.fetch_add(1, Relaxed);
        self.slots.insert(number, (Arc::clone(caller), lost));
    }

    fn remove(&mut self, number: u64) -> Option<Arc<Signal>> {
        let (caller, lost) = self.slots.remove(&number)?;
        self.holders -= usize::from(caller.queue_slots.fetch_sub(1, Relaxed) == 1);
        caller.usage.queue_slots.fetch_sub(1, Relaxed);
        Some(lost)
    }
}

fn held_by(caller: &CallerShare) -> usize {
    caller.queue_slots.load(Relaxed)
}

impl Queue {
    pub fn new(workers: usize, max_queued: usize) -> Self {
        Self { workers, max_queued, state: Mutex::default() }
    }

    pub fn try_take(self: &Arc<Self>, caller: &Arc<CallerShare>) -> Option<QueueSlot> {
        let mut state = self.state.lock();
        if self.is_full(&state) {
            // Of equal maxima, this gives the last.
            let (&newest, (most, _)) = state.slots.iter().max_by_key(|(_, (it, _))| held_by(it))?;
            if held_by(most) <= held_by(caller) + 1 {
                return None;
            }
            state.remove(newest)?.set();
        }
        let (number, lost) = (state.next_number, Arc::<Signal>::default());
        state.next_number += 1;
        state.insert(number, caller, Arc::clone(&lost));
        Some(QueueSlot { queue: Arc::clone(self), number, lost })
    }

    pub async fn take(self: &Arc<Self>, caller: &Arc<CallerShare>) -> QueueSlot {
        let waiter = Waiter::new(self, caller);
        loop {
            if let Some(slot) = self.try_take(caller) {
                return slot;
            }
            waiter.wake.notified().await;
        }
    }

    pub fn full(&self) -> Error {
        Reason::QueueFull.because(format_args!(
            "the queue for hard work is full at {} (--max-queued), and this caller has its share \
             of it; retry later",
            self.max_queued
        ))
    }

    pub fn slots_taken(&self) -> usize {
        self.state.lock().slots.len()
    }

    /// The threads that one of this caller's hard jobs needs in order to use its share.
    pub fn threads_for(&self, caller: &CallerShare) -> usize {
        self.workers.div_ceil((self.state.lock().holders * held_by(caller)).max(1))
    }

    fn is_full(&self, state: &State) -> bool {
        state.slots.len() >= self.workers.saturating_add(self.max_queued)
    }

    /// Offers a free slot to the waiting caller that has the fewest.
    fn wake_one(&self, state: &State) {
        if !self.is_full(state)
            && let Some(next) = state.waiting.values().min_by_key(|it| held_by(&it.caller))
        {
            next.wake.notify_one();
        }
    }
}

/// Lists a caller as waiting for as long as it exists.
struct Waiter<'a> {
    queue: &'a Queue,
    caller: usize,
    wake: Arc<Notify>,
}

impl<'a> Waiter<'a> {
    fn new(queue: &'a Queue, caller: &Arc<CallerShare>) -> Self {
        let mut state = queue.state.lock();
        let none = || Waiters { caller: Arc::clone(caller), count: 0, wake: Arc::default() };
        let waiters = state.waiting.entry(id(caller)).or_insert_with(none);
        waiters.count += 1;
        Self { queue, caller: id(caller), wake: Arc::clone(&waiters.wake) }
    }
}

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        let mut state = self.queue.state.lock();
        if let Some(waiters) = state.waiting.get_mut(&self.caller) {
            waiters.count -= 1;
            if waiters.count == 0 {
                state.waiting.remove(&self.caller);
            }
        }
        // It may have been offered a slot that it did not take, or more than one may be free.
        self.queue.wake_one(&state);
    }
}

/// The right to have a hard job, until it is dropped or lost.
pub struct QueueSlot {
    queue: Arc<Queue>,
    number: u64,
    lost: Arc<Signal>,
}

impl QueueSlot {
    /// Completes when another caller has taken it.
    pub async fn lost(&self) {
        self.lost.wait().await;
    }

    pub fn is_lost(&self) -> bool {
        self.lost.is_set()
    }

    pub(super) fn reassign(&self, caller: &Arc<CallerShare>) {
        let mut state = self.queue.state.lock();
        if let Some(lost) = state.remove(self.number) {
            state.insert(self.number, caller, lost);
        }
    }
}

impl Drop for QueueSlot {
    fn drop(&mut self) {
        let mut state = self.queue.state.lock();
        state.remove(self.number);
        self.queue.wake_one(&state);
    }
}
