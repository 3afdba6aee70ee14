//! The in-memory cache. The key is the target, so all positions, rules and details share an entry.

use std::hash::Hash;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use foldhash::quality::RandomState;
use moka::ops::compute::{CompResult, Op};
use moka::policy::EvictionPolicy;

use super::doorkeeper::Doorkeeper;
use crate::factor::{Factorization, Number, Splitter, WordFactors};

/// What moka and the allocator add to each entry, from the resident memory of a full cache.
const ENTRY_OVERHEAD: usize = 350;

/// Fewer new targets than this at once are all inserted, so that a lone query is a hit next time.
const FLOOD: usize = 16;

/// Two caches share the limit. moka's eviction knows nothing of cost, so in a single cache a flood
/// of entries worth microseconds would push out those worth minutes.
pub struct Cache {
    words: Shelf<u64, WordFactors>,
    big: Shelf<Number, BigEntry>,
    doorkeeper: Doorkeeper,
    hits: AtomicU64,
    misses: AtomicU64,
}

#[derive(Clone)]
struct BigEntry {
    known: Arc<Factorization>,
    /// Unfinished work that nobody is waiting for, such as a sieve's relations.
    paused: Option<Arc<Splitter>>,
}

#[derive(Clone, Copy, Debug)]
pub struct CacheStats {
    pub hits: u64,
    pub misses: u64,
    pub entries: u64,
    pub bytes: u64,
    /// Entries pushed out, or turned away, for lack of room.
    pub evictions: u64,
}

impl Cache {
    pub fn new(max_bytes: u64) -> Self {
        let big_share = max_bytes / 4;
        Self {
            words: Shelf::new(max_bytes - big_share, EvictionPolicy::tiny_lfu(), |_| {
                size_of::<WordFactors>()
            }),
            // TinyLFU turns new entries away when it is full, and these are too costly to lose.
            // The target counts twice, being the key as well.
            big: Shelf::new(big_share, EvictionPolicy::lru(), |BigEntry { known, paused }| {
                let paused = paused.as_deref().map_or(0, Splitter::bytes);
                known.bytes() + size_of_val(known.target().as_words()) + paused
            }),
            doorkeeper: Doorkeeper::new(),
            hits: AtomicU64::new(0),
            misses: AtomicU64::new(0),
        }
    }

    pub fn word(&self, target: u64) -> Option<WordFactors> {
        self.words.entries.get(&target)
    }

    pub fn big(&self, target: &Number) -> Option<Arc<Factorization>> {
        self.big.entries.get(target).map(|entry| entry.known)
    }

    /// A flood into a full cache gets in only with the targets that it repeats.
    pub fn remember_words(&self, all: &[WordFactors]) {
        let is_flood = all.len() >= FLOOD && self.words.is_full();
        for factors in all {
            if is_flood && !self.doorkeeper.has_seen(factors.target()) {
                self.words.count_turned_away();
            } else {
                self.words.refine(factors.target(), || *factors, |held| held.merge(factors));
            }
        }
    }

    pub fn remember_big(&self, known: &Factorization) {
        self.update_big(known, None, |entry| {
            let is_new = Arc::make_mut(&mut entry.known).merge(known);
            entry.paused.take_if(|_| entry.known.is_complete());
            is_new
        });
    }

    /// Whether unfinished work of this size would leave room for other targets.
    pub fn can_keep(&self, work: &Splitter) -> bool {
        work.bytes() as u64 <= self.big.max_bytes / 4 * 3
    }

    /// Keeps the unfinished work on a target for a retry, if it fits.
    pub fn keep_work(&self, known: &Factorization, work: Arc<Splitter>) {
        if self.can_keep(&work) {
            self.update_big(known, Some(Arc::clone(&work)), |entry| {
                entry.paused = Some(work);
                true
            });
        }
    }

    /// Removes the unfinished work on a target, since it grows while it goes on.
    pub fn take_work(&self, known: &Factorization) -> Option<Arc<Splitter>> {
        let mut work = None;
        self.update_big(known, None, |entry| {
            work = entry.paused.take();
            work.is_some()
        });
        work
    }

    fn update_big(
        &self,
        known: &Factorization,
        paused: Option<Arc<Splitter>>,
        update: impl FnOnce(&mut BigEntry) -> bool,
    ) {
        let fresh = || BigEntry { known: Arc::new(known.clone()), paused };
        self.big.refine(known.target().clone(), fresh, update);
    }

    /// Only the engine knows whether an entry settled its question, which is what makes a hit.
    pub fn count(&self, hits: usize, misses: usize) {
        for (counter, count) in [(&self.hits, hits), (&self.misses, misses)] {
            if count > 0 {
                counter.fetch_add(count as u64, Relaxed);
            }
        }
    }

    pub fn stats(&self) -> CacheStats {
        CacheStats {
            hits: self.hits.load(Relaxed),
            misses: self.misses.load(Relaxed),
            // This comes first, since it brings the counts below up to date.
            evictions: self.words.count_evictions() + self.big.count_evictions(),
            entries: self.words.entries.entry_count() + self.big.entries.entry_count(),
            bytes: self.words.entries.weighted_size() + self.big.entries.weighted_size(),
        }
    }
}

/// One moka cache, whose entries only ever gain knowledge.
struct Shelf<K, V> {
    entries: moka::sync::Cache<K, V, RandomState>,
    max_bytes: u64,
    added: AtomicU64,
    evicted: AtomicU64,
}

impl<K, V> Shelf<K, V>
where
    K: Hash + Eq + Send + Sync + 'static,
    V: Clone + Send + Sync + 'static,
{
    fn new(max_bytes: u64, policy: EvictionPolicy, bytes: fn(&V) -> usize) -> Self {
        let weigh = move |_: &K, value: &V| {
            u32::try_from(ENTRY_OVERHEAD + bytes(value)).unwrap_or(u32::MAX)
        };
        let entries = moka::sync::Cache::builder()
            .max_capacity(max_bytes)
            .eviction_policy(policy)
            .weigher(weigh)
            .build_with_hasher(RandomState::default());
        Self { entries, max_bytes, added: AtomicU64::new(0), evicted: AtomicU64::new(0) }
    }

    /// Adds an entry, or merges into the one held, under moka's lock on the key.
    fn refine(&self, key: K, fresh: impl FnOnce() -> V, merge: impl FnOnce(&mut V) -> bool) {
        let result = self.entries.entry(key).and_compute_with(|held| match held {
            None => Op::Put(fresh()),
            Some(held) => {
                let mut value = held.into_value();
                if merge(&mut value) { Op::Put(value) } else { Op::Nop }
            }
        });
        if matches!(result, CompResult::Inserted(_)) {
            self.added.fetch_add(1, Relaxed);
        }
    }

    fn is_full(&self) -> bool {
        self.entries.weighted_size() >= self.max_bytes - self.max_bytes / 64
    }

    fn count_turned_away(&self) {
        self.added.fetch_add(1, Relaxed);
    }

    /// What was added and is gone. An eviction listener would cost every insert a second lock.
    fn count_evictions(&self) -> u64 {
        let added = self.added.load(Relaxed);
        // moka evicts and counts lazily.
        self.entries.run_pending_tasks();
        let gone = added.saturating_sub(self.entries.entry_count());
        // Inserts that race with this make it too low, and a counter must not fall.
        self.evicted.fetch_max(gone, Relaxed).max(gone)
    }
}
