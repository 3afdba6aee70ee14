//! Three replicas, behind HAProxy or under a client that balances by itself.

#![cfg(unix)]

#[path = "../common/mod.rs"]
mod common;
#[path = "../programs/mod.rs"]
mod programs;

mod balancing;
mod fleet;
mod haproxy;
mod restarts;
