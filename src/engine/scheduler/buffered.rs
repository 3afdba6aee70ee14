//! Bounds what the server holds for all its clients together: requests, answers and responses.
//!
//! A quarter of `--max-buffered` is left for the gaps that an allocator keeps between blocks, and
//! the rest is the limit. From three quarters of that, it stops reading from each caller who holds
//! more than is still free. If that lasts, or the limit is passed all the same, it ends the largest
//! calls of the callers who hold the most.

use std::collections::BinaryHeap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use parking_lot::Mutex;

use super::share::{CallShare, id};

/// Smaller calls are not worth ending, and so skip the lock on the list.
const LISTED_FROM_BYTES: usize = 2048;
/// How often the callers that are not being read from are looked at.
const CHECK_EVERY: Duration = Duration::from_millis(10);
/// How long a caller may go unread before calls are ended. Half-read requests would wait for ever.
const PATIENCE: Duration = Duration::from_secs(2);

pub struct Buffered {
    limit: usize,
    total: AtomicUsize,
    /// The part of the total that ended calls have yet to drop.
    evicted: AtomicUsize,
    calls: Mutex<ListedCalls>,
    paused: Mutex<Paused>,
}

#[derive(Default)]
struct ListedCalls {
    calls: Vec<Weak<CallShare>>,
    /// The length at which those that have ended are removed.
    sweep_at: usize,
}

#[derive(Default)]
struct Paused {
    readers: HashMap<usize, (Arc<CallShare>, Waker, Instant)>,
    is_watched: bool,
}

impl Buffered {
    pub fn new(max_buffered: usize) -> Self {
        let limit = max_buffered - max_buffered / 4;
        let (total, evicted) = (AtomicUsize::new(0), AtomicUsize::new(0));
        Self { limit, total, evicted, calls: Mutex::default(), paused: Mutex::default() }
    }

    pub fn hold(self: &Arc<Self>, call: &Arc<CallShare>, bytes: usize) -> Held {
        let mut held = Held { buffered: Arc::clone(self), call: Arc::clone(call), bytes: 0 };
        held.resize(bytes);
        held
    }

    pub fn poll_room(self: &Arc<Self>, call: &Arc<CallShare>, cx: &Context<'_>) -> Poll<()> {
        if self.has_room(call) {
            return Poll::Ready(());
        }
        let mut paused = self.paused.lock();
        let since = paused.readers.get(&id(call)).map_or_else(Instant::now, |reader| reader.2);
        paused.readers.insert(id(call), (Arc::clone(call), cx.waker().clone(), since));
        if !std::mem::replace(&mut paused.is_watched, true) {
            tokio::spawn(Arc::clone(self).watch_paused());
        }
        Poll::Pending
    }

    fn has_room(&self, call: &CallShare) -> bool {
        let free = self.limit.saturating_sub(self.total.load(Relaxed));
        // With nothing free, a health check or a small query must still be read.
        let allowance = free.max(self.limit / 4096);
        free > self.limit / 4 || call.caller.buffered.load(Relaxed) <= allowance
    }

    /// Polls, so that freeing memory stays a few subtractions.
    async fn watch_paused(self: Arc<Self>) {
        loop {
            tokio::time::sleep(CHECK_EVERY).await;
            let mut paused = self.paused.lock();
            // A call that nothing else refers to has ended.
            let is_free = |call: &Arc<_>| self.has_room(call) || Arc::strong_count(call) == 1;
            let resumed = paused.readers.extract_if(|_, (call, ..)| is_free(call));
            resumed.for_each(|(_, (_, waker, _))| waker.wake());
            let Some(oldest) = paused.readers.values().map(|reader| reader.2).min() else {
                paused.is_watched = false;
                return;
            };
            drop(paused);
            if oldest.elapsed() >= PATIENCE {
                self.evict_down_to(self.limit / 8 * 5);
            }
        }
    }

    fn counters<'a>(&'a self, call: &'a CallShare) -> [&'a AtomicUsize; 4] {
        [&call.buffered, &call.caller.buffered, &call.caller.usage.buffered, &self.total]
    }

    fn add(&self, call: &Arc<CallShare>, bytes: usize) {
        let [of_call, .., total] =
            self.counters(call).map(|it| it.fetch_add(bytes, Relaxed) + bytes);
        if of_call >= LISTED_FROM_BYTES && !call.is_listed.swap(true, Relaxed) {
            self.list(call);
        }
        if total > self.limit + self.evicted.load(Relaxed) {
            self.evict_down_to(self.limit / 8 * 7);
        }
    }

    fn subtract(&self, call: &CallShare, bytes: usize) {
        for counter in self.counters(call) {
            counter.fetch_sub(bytes, Relaxed);
        }
        if call.evicted.is_set() {
            let _ =
                self.evicted.fetch_update(Relaxed, Relaxed, |it| Some(it.saturating_sub(bytes)));
        }
    }

    fn list(&self, call: &Arc<CallShare>) {
        let mut listed = self.calls.lock();
        if listed.calls.len() >= listed.sweep_at {
            listed.calls.retain(|call| call.strong_count() > 0);
            listed.sweep_at = 2 * listed.calls.len() + 64;
        }
        listed.calls.push(Arc::downgrade(call));
    }

    fn evict_down_to(&self, goal: usize) {
        let listed = self.calls.lock();
        let mut evicted = 0;
        let mut by_caller = HashMap::<_, Vec<_>>::default();
        for call in listed.calls.iter().filter_map(Weak::upgrade) {
            match call.buffered.load(Relaxed) {
                bytes if call.evicted.is_set() => evicted += bytes,
                0 => {}
                bytes => by_caller.entry(id(&call.caller)).or_default().push((bytes, call)),
            }
        }
        let mut callers = BinaryHeap::new();
        for (&caller, calls) in &mut by_caller {
            calls.sort_unstable_by_key(|&(bytes, _)| bytes);
            callers.push((calls.iter().map(|(bytes, _)| bytes).sum::<usize>(), caller));
        }
        let mut chosen = Vec::new();
        while self.total.load(Relaxed) > goal + evicted
            && let Some((held, caller)) = callers.pop()
        {
            if let Some((bytes, call)) = by_caller.get_mut(&caller).and_then(Vec::pop) {
                evicted += bytes;
                callers.push((held - bytes, caller));
                chosen.push(call);
            }
        }
        // Before they hear of it, so that what they drop is taken off.
        self.evicted.store(evicted, Relaxed);
        chosen.iter().for_each(|call| call.evicted.set());
    }
}

/// Bytes that count against `--max-buffered` until this is dropped.
pub struct Held {
    buffered: Arc<Buffered>,
    call: Arc<CallShare>,
    bytes: usize,
}

impl Held {
    #[inline]
    pub fn resize(&mut self, bytes: usize) {
        let before = std::mem::replace(&mut self.bytes, bytes);
        if bytes > before {
            self.buffered.add(&self.call, bytes - before);
        } else if bytes < before {
            self.buffered.subtract(&self.call, before - bytes);
        }
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.resize(0);
    }
}
