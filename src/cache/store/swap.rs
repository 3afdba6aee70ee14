//! What both kinds of store answer to a write.

/// The result of a compare-and-swap.
pub enum Swap {
    /// Written, at the price of this many other records.
    Done { evicted: u64 },
    /// Another writer came first.
    Lost,
}
