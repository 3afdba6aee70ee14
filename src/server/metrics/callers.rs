//! What each caller uses. Only names from the token file are labels, so their number is bounded.

use std::collections::BTreeMap;
use std::fmt;

use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::gauge::ConstGauge;

use super::output::Output;
use crate::engine::CallerStats;

/// No name can have brackets.
const UNNAMED: &str = "(unnamed)";

/// Each of `names` has its series from before its first call.
pub fn write(out: &mut Output, callers: &[CallerStats], names: &[String]) -> fmt::Result {
    let idle = names.iter().map(String::as_str).chain([UNNAMED]).map(|name| (name, None));
    let mut by_name = BTreeMap::from_iter(idle);
    by_name.extend(callers.iter().map(|it| (it.name.as_deref().unwrap_or(UNNAMED), Some(it))));
    let series = || by_name.iter().map(|(&name, &stats)| ([("caller", name)], stats));
    let gauges = |read: fn(&CallerStats) -> usize| {
        series().map(move |(labels, stats)| (labels, ConstGauge::new(stats.map_or(0, read) as u64)))
    };

    let seconds = |stats: &CallerStats| stats.cpu.as_secs_f64();
    let cpu =
        series().map(|(labels, stats)| (labels, ConstCounter::new(stats.map_or(0.0, seconds))));
    out.family("mulgame_caller_cpu_seconds", "A caller's time on the workers", cpu)?;
    out.family("mulgame_caller_queued_jobs", "Its places in the queue", gauges(|it| it.queued))?;
    out.family("mulgame_caller_buffered_bytes", "What is held for it", gauges(|it| it.buffered))
}
