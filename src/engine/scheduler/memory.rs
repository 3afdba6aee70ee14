//! Bounds the memory of the searches, sieves and surveys that have begun.
//!
//! Each reserves the most that it can need, and waits until there is room. A caller with k
//! reservations gets another only if k more of that size would fit after it. So no caller takes
//! much more than half, and its small jobs still start beside its large ones.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use tokio::sync::watch;

use super::share::CallerShare;

pub struct WorkingMemory {
    limit: usize,
    free: watch::Sender<usize>,
}

impl WorkingMemory {
    pub fn new(limit: usize) -> Self {
        Self { limit, free: watch::Sender::new(limit) }
    }

    /// No job counts for more than seven eighths of the limit, or it would keep out all the others.
    pub async fn reserve(&self, caller: &Arc<CallerShare>, bytes: usize) -> Reservation {
        let bytes = bytes.min(self.limit / 8 * 7);
        let mut changes = self.free.subscribe();
        loop {
            let mut is_reserved = false;
            // Nobody is woken, since less room helps nobody.
            self.free.send_if_modified(|free| {
                is_reserved = bytes.saturating_mul(caller.reservations.load(Relaxed) + 1) <= *free;
                if is_reserved {
                    *free -= bytes;
                    caller.reservations.fetch_add(1, Relaxed);
                }
                false
            });
            if is_reserved {
                return Reservation { free: self.free.clone(), caller: Arc::clone(caller), bytes };
            }
            let _ = changes.changed().await;
        }
    }

    pub fn reserved(&self) -> usize {
        self.limit - *self.free.borrow()
    }
}

pub struct Reservation {
    free: watch::Sender<usize>,
    caller: Arc<CallerShare>,
    bytes: usize,
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.free.send_modify(|free| {
            *free += self.bytes;
            self.caller.reservations.fetch_sub(1, Relaxed);
        });
    }
}
