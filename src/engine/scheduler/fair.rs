//! Orders waiting jobs so that callers get equal time, and a caller's calls equal parts of its own.
//!
//! At both levels, whoever has been served least goes next. Time spent idle earns next to nothing: a
//! newcomer starts just behind a clock that follows those who are busy. That puts it first in line
//! for a moment, which is all that a short job needs.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use super::share::{CallShare, id};

/// How far behind the clock a newcomer starts.
const HEAD_START_NANOS: u64 = 8_000_000;

/// Time served, and an id. Both change only through the queue, so a key can be computed again.
type Key = (u64, usize);
type Calls<J> = BTreeMap<Key, (Arc<CallShare>, Vec<J>)>;

pub struct FairQueue<J> {
    callers: BTreeMap<Key, Calls<J>>,
    clock: u64,
    workers: usize,
}

fn caller_key(call: &CallShare) -> Key {
    (call.caller.served.load(Relaxed), id(&call.caller))
}

fn call_key(call: &Arc<CallShare>) -> Key {
    (call.served.load(Relaxed), id(call))
}

fn catch_up(served: &AtomicU64, clock: u64) {
    served.fetch_max(clock.saturating_sub(HEAD_START_NANOS), Relaxed);
}

impl<J> FairQueue<J> {
    pub fn new(workers: usize) -> Self {
        Self { callers: BTreeMap::new(), clock: 0, workers }
    }

    pub fn push(&mut self, call: &Arc<CallShare>, job: J) {
        if !self.callers.contains_key(&caller_key(call)) {
            catch_up(&call.caller.served, self.clock);
        }
        let calls = self.callers.entry(caller_key(call)).or_default();
        if !calls.contains_key(&call_key(call)) {
            catch_up(&call.served, call.caller.calls_clock.load(Relaxed));
        }
        calls.entry(call_key(call)).or_insert_with(|| (Arc::clone(call), Vec::new())).1.push(job);
    }

    /// Takes the job of least `rank` from the call that is next.
    pub fn pop<R: Ord>(&mut self, rank: impl Fn(&J) -> R) -> Option<J> {
        let (&(caller_served, _), calls) = self.callers.first_key_value()?;
        let (&(call_served, _), (call, _)) = calls.first_key_value()?;
        let call = Arc::clone(call);
        self.clock = self.clock.max(caller_served);
        call.caller.calls_clock.fetch_max(call_served, Relaxed);
        self.remove(&call, |jobs| (0..jobs.len()).min_by_key(|&index| rank(&jobs[index])))
    }

    /// Takes the one of a call's jobs that `choose` gives the index of.
    pub fn remove(
        &mut self,
        call: &Arc<CallShare>,
        choose: impl FnOnce(&[J]) -> Option<usize>,
    ) -> Option<J> {
        let calls = self.callers.get_mut(&caller_key(call))?;
        let (_, jobs) = calls.get_mut(&call_key(call))?;
        let job = jobs.remove(choose(jobs)?);
        if jobs.is_empty() {
            calls.remove(&call_key(call));
        }
        if calls.is_empty() {
            self.callers.remove(&caller_key(call));
        }
        Some(job)
    }

    /// Counts time on a worker against a call and its caller.
    pub fn charge(&mut self, call: &Arc<CallShare>, time: Duration) {
        let nanos = time.as_nanos() as u64;
        let mut calls = self.callers.remove(&caller_key(call)).unwrap_or_default();
        let waiting = calls.remove(&call_key(call));
        // The clocks gain a fair share of it. Otherwise a supply of newcomers would stop them, and
        // starve everyone else.
        self.clock += nanos / (self.callers.len() + self.workers) as u64;
        call.caller.calls_clock.fetch_add(nanos / (calls.len() + self.workers) as u64, Relaxed);
        call.caller.served.fetch_add(nanos, Relaxed);
        call.served.fetch_add(nanos, Relaxed);
        calls.extend(waiting.map(|jobs| (call_key(call), jobs)));
        if !calls.is_empty() {
            self.callers.insert(caller_key(call), calls);
        }
    }

    /// Whether any call but this one has a job waiting.
    pub fn has_others(&self, call: &Arc<CallShare>) -> bool {
        self.callers.values().flat_map(BTreeMap::keys).any(|&(_, other)| other != id(call))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::scheduler::share::CallerShare;

    const TURN: Duration = Duration::from_millis(4);

    fn calls(count: usize) -> Vec<Arc<CallShare>> {
        let caller = Arc::new(CallerShare::default());
        (0..count).map(|_| Arc::new(CallShare::new(Arc::clone(&caller)))).collect()
    }

    /// A job is its call, and never ends.
    fn busy(calls: &[Arc<CallShare>]) -> FairQueue<Arc<CallShare>> {
        let mut queue = FairQueue::new(1);
        calls.iter().for_each(|call| queue.push(call, Arc::clone(call)));
        queue
    }

    fn run_one(queue: &mut FairQueue<Arc<CallShare>>) -> usize {
        let call = queue.pop(|_| 0).unwrap();
        queue.charge(&call, TURN);
        queue.push(&call, Arc::clone(&call));
        id(&call)
    }

    fn turns_of(call: &Arc<CallShare>, turns: &[usize]) -> usize {
        turns.iter().filter(|&&turn| turn == id(call)).count()
    }

    #[test]
    fn callers_get_equal_time_and_calls_equal_parts_of_it() {
        let (many, one) = (calls(10), calls(1));
        let mut queue = busy(&[&many[..], &one].concat());
        let turns: Vec<_> = (0..2000).map(|_| run_one(&mut queue)).collect();
        assert_eq!(turns_of(&one[0], &turns), 1000);
        assert!(many.iter().all(|call| turns_of(call, &turns) == 100));
    }

    #[test]
    fn a_newcomer_goes_first_and_gains_nothing_from_having_been_idle() {
        let siblings = calls(3);
        for newcomer in [&siblings[2], &calls(1)[0]] {
            let mut queue = busy(&siblings[..2]);
            (0..1000).for_each(|_| _ = run_one(&mut queue));
            queue.push(newcomer, Arc::clone(newcomer));
            let turns: Vec<_> = (0..100).map(|_| run_one(&mut queue)).collect();
            assert_eq!(turns[0], id(newcomer));
            assert!((33..=53).contains(&turns_of(newcomer, &turns)));
        }
    }

    #[test]
    fn a_supply_of_newcomers_starves_nobody() {
        let old = calls(1);
        let mut queue = busy(&old);
        let arrive = |queue: &mut FairQueue<_>| {
            let call = calls(1).remove(0);
            queue.push(&call, Arc::clone(&call));
        };
        (0..3).for_each(|_| arrive(&mut queue));
        let mut old_turns = 0;
        for _ in 0..1000 {
            let call = queue.pop(|_| 0).unwrap();
            queue.charge(&call, TURN);
            if id(&call) == id(&old[0]) {
                old_turns += 1;
                queue.push(&call, Arc::clone(&call));
            } else {
                arrive(&mut queue);
            }
        }
        assert!((240..=260).contains(&old_turns), "{old_turns}");
    }
}
