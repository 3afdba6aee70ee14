//! Logs go to standard error, filtered by `RUST_LOG`.

use std::io::{self, IsTerminal};

use tracing::level_filters::LevelFilter;
use tracing_subscriber::EnvFilter;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

/// For commands whose output is not a log: they report only trouble, such as a store that is down.
pub fn warnings_only() {
    start(LogFormat::Text, LevelFilter::WARN);
}

pub fn start(format: LogFormat, default: LevelFilter) {
    let filter = EnvFilter::builder().with_default_directive(default.into()).from_env_lossy();
    let logger = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(io::stderr)
        // It would report a closed standard error on standard error, and panic.
        .log_internal_errors(false);
    match format {
        LogFormat::Text => logger.with_ansi(io::stderr().is_terminal()).with_target(false).init(),
        LogFormat::Json => logger.json().flatten_event(true).init(),
    }
    std::panic::set_hook(Box::new(|panic| {
        let at = panic.location().map(tracing::field::display);
        tracing::error!(at, cause = panic.payload_as_str(), "panicked");
    }));
}
