//! What the benchmarks of a running server share.

// Each benchmark uses its own part of this.
#![allow(dead_code)]

pub mod flood;
pub mod oracle;
pub mod process;
