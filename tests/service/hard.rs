//! Queries that keep a worker busy for as long as a test wants.

use dashu_int::UBig;
use mulgame::proto::query::Multipliers;
use mulgame::proto::{Details, MultiplierRange, Query, Verdict};
use tokio_util::task::AbortOnDropHandle;
use tonic::Status;

use crate::common::Server;
use crate::common::calls::{Client, solve, with_budget};
use crate::common::numbers::unfactorable;

/// Longer than any test.
pub const FOREVER: u32 = 300_000;

pub fn hard(seed: u64, budget_ms: u32) -> Query {
    with_budget(budget_ms, Query::exact(unfactorable(seed)))
}

/// Only a scan of 2^53 candidates could list its moves.
pub fn endless_search(budget_ms: u32) -> Query {
    Query {
        multipliers: Some(Multipliers::Range(MultiplierRange { min: 2, max: u64::MAX })),
        details: Some(Details { moves: true, ..Details::default() }),
        ..with_budget(budget_ms, Query::exact((UBig::ONE << 107) - 1u8))
    }
}

/// A call that is cancelled when its handle is dropped.
pub fn call(client: &Client, query: Query) -> AbortOnDropHandle<Result<Verdict, Status>> {
    let client = client.clone();
    AbortOnDropHandle::new(tokio::spawn(async move { solve(&client, query).await }))
}

pub async fn wait_for_hard_jobs(server: &Server, count: u32) {
    server.wait_for_metric("mulgame_running_jobs", &["hard"], count).await;
}
