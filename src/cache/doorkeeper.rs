//! Remembers, roughly and in fixed memory, which targets came by lately.
//!
//! A full moka cache inserts a target that it has never seen, only to evict it again, which takes
//! several times as long as factoring it. Asking here first skips both (Einziger, Friedman and
//! Manes, "TinyLFU: A Highly Efficient Cache Admission Policy", 2017).

use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use foldhash::quality::RandomState;

const SLOTS: usize = 1 << 19;

pub struct Doorkeeper {
    fingerprints: Box<[AtomicU16]>,
    hasher: RandomState,
}

impl Doorkeeper {
    pub fn new() -> Self {
        let fingerprints = (0..SLOTS).map(|_| AtomicU16::new(0)).collect();
        Self { fingerprints, hasher: RandomState::default() }
    }

    /// Notes the target, and says whether it had been noted. A wrong answer costs only time.
    pub fn has_seen(&self, target: u64) -> bool {
        let hash = self.hasher.hash_one(target);
        let fingerprint = (hash >> 48) as u16;
        self.fingerprints[hash as usize % SLOTS].swap(fingerprint, Relaxed) == fingerprint
    }
}
