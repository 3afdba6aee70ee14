//! `mulgame factor`, through the real binary and real servers.

#[path = "../common/mod.rs"]
mod common;

mod like_gnu;
mod servers;
