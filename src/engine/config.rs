//! The engine's settings.

use std::num::NonZeroUsize;
use std::thread;
use std::time::Duration;

use crate::factor::Kernel;
use crate::game::Limits;

#[derive(Clone, Debug)]
pub struct Config {
    pub kernel: Kernel,
    pub workers: NonZeroUsize,
    pub cache_bytes: u64,
    pub cache_scope: CacheScope,
    pub default_budget: Duration,
    pub max_budget: Duration,
    /// Hard jobs that may be under way, beyond one for each worker.
    pub max_queued: usize,
    pub max_states: usize,
    pub max_response_bytes: usize,
    /// Requests, answers and responses, of all clients together.
    pub max_buffered: usize,
    /// The searches, sieves and surveys that have begun.
    pub max_working_memory: usize,
}

/// Which 64-bit targets go through the cache. Larger ones always do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum CacheScope {
    All,
    /// Those that screening and a first round of splitting leave unsettled.
    Costly,
}

impl Config {
    pub const CACHE_BYTES: u64 = 256 << 20;
    pub const DEFAULT_BUDGET: Duration = Duration::from_secs(10);
    pub const MAX_BUDGET: Duration = Duration::from_secs(300);
    pub const MAX_QUEUED: usize = 256;
    pub const MAX_STATES: usize = Limits::DEFAULT_MAX_STATES;
    /// What gRPC clients accept by default.
    pub const MAX_RESPONSE_BYTES: usize = 4 << 20;
    pub const MAX_BUFFERED: usize = 512 << 20;
    pub const MAX_WORKING_MEMORY: usize = 512 << 20;

    pub fn new(kernel: Kernel) -> Self {
        Self {
            kernel,
            workers: thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
            cache_bytes: Self::CACHE_BYTES,
            cache_scope: CacheScope::All,
            default_budget: Self::DEFAULT_BUDGET,
            max_budget: Self::MAX_BUDGET,
            max_queued: Self::MAX_QUEUED,
            max_states: Self::MAX_STATES,
            max_response_bytes: Self::MAX_RESPONSE_BYTES,
            max_buffered: Self::MAX_BUFFERED,
            max_working_memory: Self::MAX_WORKING_MEMORY,
        }
    }

    pub(super) fn limits(&self) -> Limits {
        Limits { max_states: self.max_states, max_bytes: self.max_response_bytes }
    }
}
