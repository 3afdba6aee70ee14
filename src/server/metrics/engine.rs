//! Exports the engine's plain counters when they are scraped.

use std::fmt;

use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::gauge::ConstGauge;

use super::callers;
use super::output::Output;
use crate::engine::{Engine, Game, Outcome};

pub fn write(out: &mut Output, engine: &Engine, caller_names: &[String]) -> fmt::Result {
    let (counters, stats) = (engine.counters(), engine.stats());
    let build =
        [("version", env!("CARGO_PKG_VERSION")), ("kernel", &engine.config().kernel.to_string())];
    out.family("mulgame_build_info", "Always 1", [(build, ConstGauge::new(1))].into_iter())?;

    let verdicts = counters.verdicts().map(|(game, outcome, source, count)| {
        let labels = [
            ("game", game_label(game)),
            ("outcome", outcome_label(outcome)),
            ("source", source.into()),
        ];
        (labels, ConstCounter::new(count))
    });
    out.family("mulgame_verdicts", "Queries answered with a verdict", verdicts)?;
    let errors = counters
        .errors()
        .map(|(reason, count)| ([("reason", reason.name())], ConstCounter::new(count)));
    out.family("mulgame_query_errors", "Queries answered with an error", errors)?;

    out.counter("mulgame_cache_hits", "Queries settled from memory", stats.cache.hits)?;
    out.counter("mulgame_cache_misses", "Queries that memory did not settle", stats.cache.misses)?;
    out.counter("mulgame_cache_evictions", "Entries dropped for room", stats.cache.evictions)?;
    out.gauge("mulgame_cache_entries", "Factorizations in memory", stats.cache.entries)?;
    out.gauge("mulgame_cache_bytes", "Their size", stats.cache.bytes)?;

    out.gauge("mulgame_queue_depth", "Hard jobs waiting for a thread", stats.queue_depth as u64)?;
    let lanes = || stats.lanes.iter().map(|lane| ([("lane", lane.name)], lane));
    let running = lanes().map(|(labels, lane)| (labels, ConstGauge::new(lane.running)));
    out.family("mulgame_running_jobs", "Jobs on a thread", running)?;
    let busy = lanes().map(|(labels, lane)| (labels, ConstCounter::new(lane.busy.as_secs_f64())));
    out.family(
        "mulgame_factoring_seconds",
        "Thread time of finished jobs, searches included",
        busy,
    )?;

    let help = "Memory that searches, sieves and surveys have reserved";
    out.gauge("mulgame_working_memory_bytes", help, stats.working_memory as u64)?;
    callers::write(out, &stats.callers, caller_names)?;

    let Some(store) = stats.store else { return Ok(()) };
    out.gauge("mulgame_store_up", "Whether the store works", store.healthy.into())?;
    out.counter("mulgame_store_reads", "Look-ups in the store", store.reads)?;
    out.counter("mulgame_store_hits", "Look-ups that found a factor", stats.store_hits)?;
    out.counter("mulgame_store_writes", "Records written", store.writes)?;
    out.counter("mulgame_store_failures", "Reads and writes that failed", store.failures)?;
    out.counter("mulgame_store_damaged_records", "Records that were refused", store.damaged)?;
    out.counter("mulgame_store_evictions", "Records dropped for room", store.evictions)
}

fn game_label(game: Game) -> &'static str {
    match game {
        Game::Reach => "reach",
        Game::Exact => "exact",
    }
}

fn outcome_label(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::FirstPlayerWins => "first",
        Outcome::SecondPlayerWins => "second",
        Outcome::Tie => "tie",
    }
}
