//! Logs go to standard error, filtered by `RUST_LOG`.

use std::io::{self, IsTerminal};

use tracing::level_filters::LevelFilter;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;
use tracing_subscriber::{EnvFilter, Layer};

use crate::server::telemetry::{CALL_TARGET, Traces, WORK_TARGET};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

/// For commands whose output is not a log: they report only trouble, such as a store that is down.
pub fn warnings_only() {
    start(LogFormat::Text, LevelFilter::WARN, None);
}

/// For the server. Keep the result until it has stopped.
#[must_use]
pub fn start_with_traces(format: LogFormat) -> Option<Traces> {
    let traces = Traces::from_env();
    start(format, LevelFilter::INFO, traces.as_ref().ok().and_then(Option::as_ref));
    // A platform may set these variables for all its programs, so they never stop the server.
    traces.inspect_err(|error| tracing::warn!("sending no traces: {error:#}")).ok().flatten()
}

fn start(format: LogFormat, default: LevelFilter, traces: Option<&Traces>) {
    let spans = match traces {
        Some(_) => vec![format!("{CALL_TARGET}=trace"), format!("{WORK_TARGET}=trace")],
        None => vec![format!("{WORK_TARGET}=off")],
    };
    let filter = spans.iter().fold(
        EnvFilter::builder().with_default_directive(default.into()).from_env_lossy(),
        |filter, text| filter.add_directive(text.parse().expect("it is a target and a level")),
    );
    let logger = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        // It would report a closed standard error on standard error, and panic.
        .log_internal_errors(false);
    let logger = match format {
        LogFormat::Text => logger.with_ansi(io::stderr().is_terminal()).with_target(false).boxed(),
        LogFormat::Json => logger.json().flatten_event(true).with_ansi(false).boxed(),
    };
    tracing_subscriber::registry().with(logger).with(traces.map(Traces::layer)).with(filter).init();
    std::panic::set_hook(Box::new(|panic| {
        let at = panic.location().map(tracing::field::display);
        tracing::error!(at, cause = panic.payload_as_str(), "panicked");
    }));
}
