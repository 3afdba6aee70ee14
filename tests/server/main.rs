//! The real binary's transport: the protocol, its listeners, and clients that take too much.

#[path = "../common/mod.rs"]
mod common;

mod callers;
#[cfg(target_os = "linux")]
mod greedy;
mod health;
mod listeners;
mod protocol;
