//! The HTTP door of the real binary. `tests/page` has the tests that need a browser or Node.

mod access;
mod bad_input;
mod calls;
mod client;
#[path = "../common/mod.rs"]
mod common;
mod lifecycle;
