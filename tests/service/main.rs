//! Drives the real binary over real sockets.

#[path = "../common/mod.rs"]
mod common;

mod access;
mod bad_input;
mod batches;
mod big_targets;
mod budgets;
mod cache;
mod commands;
mod connections;
mod games;
mod insight;
#[cfg(unix)]
mod lifecycle;
mod streams;
