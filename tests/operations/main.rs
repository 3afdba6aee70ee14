//! What a platform team relies on: certificates, metrics, traces, and the files in `deploy/`.

#![cfg(unix)]

mod certificates;
mod collector;
#[path = "../common/mod.rs"]
mod common;
mod deploy;
mod folder;
mod metrics;
mod rotation;
mod traces;
