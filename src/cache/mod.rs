//! Remembers factorizations, whole or partial: in memory, and for costly ones in a store.

mod doorkeeper;
mod memory;
mod store;

pub use memory::{Cache, CacheStats};
pub use store::{Claim, Lease, Location, Store, StoreStats};
