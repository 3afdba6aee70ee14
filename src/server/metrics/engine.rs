//! Exports the engine's plain counters when they are scraped.

use std::fmt;
use std::sync::Arc;

use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, EncodeMetric};
use prometheus_client::metrics::TypedMetric;
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::gauge::ConstGauge;

use super::labels::Labels;
use crate::engine::{Engine, Game, Outcome};

pub struct EngineCollector(pub Arc<Engine>);

impl Collector for EngineCollector {
    fn encode(&self, encoder: DescriptorEncoder) -> fmt::Result {
        let (counters, stats) = (self.0.counters(), self.0.stats());
        let mut out = Output(encoder);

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
        out.counter(
            "mulgame_cache_misses",
            "Queries that memory did not settle",
            stats.cache.misses,
        )?;
        out.counter("mulgame_cache_evictions", "Entries dropped for room", stats.cache.evictions)?;
        out.gauge("mulgame_cache_entries", "Factorizations in memory", stats.cache.entries)?;
        out.gauge("mulgame_cache_bytes", "Their size", stats.cache.bytes)?;

        out.gauge(
            "mulgame_queue_depth",
            "Hard jobs waiting for a thread",
            stats.queue_depth as u64,
        )?;
        let lanes = || stats.lanes.iter().map(|lane| ([("lane", lane.name)], lane));
        let running = lanes().map(|(labels, lane)| (labels, ConstGauge::new(lane.running)));
        out.family("mulgame_running_jobs", "Jobs on a thread", running)?;
        let busy =
            lanes().map(|(labels, lane)| (labels, ConstCounter::new(lane.busy.as_secs_f64())));
        out.family(
            "mulgame_factoring_seconds",
            "Thread time of finished jobs, searches included",
            busy,
        )?;

        let Some(store) = stats.store else { return Ok(()) };
        out.gauge("mulgame_store_up", "Whether the store works", store.healthy.into())?;
        out.counter("mulgame_store_reads", "Look-ups in the store", store.reads)?;
        out.counter("mulgame_store_hits", "Look-ups that found a factor", stats.store_hits)?;
        out.counter("mulgame_store_writes", "Records written", store.writes)?;
        out.counter("mulgame_store_failures", "Reads and writes that failed", store.failures)?;
        out.counter("mulgame_store_damaged_records", "Records that were refused", store.damaged)?;
        out.counter("mulgame_store_evictions", "Records dropped for room", store.evictions)
    }
}

impl fmt::Debug for EngineCollector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("EngineCollector").finish_non_exhaustive()
    }
}

struct Output<'a>(DescriptorEncoder<'a>);

impl Output<'_> {
    fn counter(&mut self, name: &str, help: &str, value: u64) -> fmt::Result {
        self.single(name, help, &ConstCounter::new(value))
    }

    fn gauge(&mut self, name: &str, help: &str, value: u64) -> fmt::Result {
        self.single(name, help, &ConstGauge::new(value))
    }

    fn single(&mut self, name: &str, help: &str, metric: &impl EncodeMetric) -> fmt::Result {
        metric.encode(self.0.encode_descriptor(name, help, None, metric.metric_type())?)
    }

    fn family<M: EncodeMetric + TypedMetric, const N: usize>(
        &mut self,
        name: &str,
        help: &str,
        mut series: impl Iterator<Item = (Labels<N>, M)>,
    ) -> fmt::Result {
        let mut family = self.0.encode_descriptor(name, help, None, M::TYPE)?;
        series.try_for_each(|(labels, metric)| metric.encode(family.encode_family(&labels)?))
    }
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
