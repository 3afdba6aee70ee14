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
mod factoring;
mod fairness;
mod games;
mod hard;
mod insight;
#[cfg(unix)]
mod lifecycle;
mod streams;
mod surveys;
