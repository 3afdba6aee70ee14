//! `mulgame serve`.

mod args;
mod signals;

use std::io;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result};
use tokio::net::TcpListener;
use tracing::{info, warn};

pub use args::Args;

use super::{block_on, logging};
use crate::grpc::Solver;
use crate::server::{Access, Door, Listener, Server};

pub fn run(args: Args) -> Result<ExitCode> {
    let _traces = logging::start_with_traces(args.log_format);
    let config = args.config()?;
    let (kernel, workers) = (config.kernel, config.workers);
    let access = Arc::new(Access::load(args.access_files())?);
    block_on(workers, async {
        let mut listeners = Vec::new();
        if let Some(address) = &args.http_listen {
            let listener = bound("--http-listen", address, Listener::bind(address).await)?;
            listeners.push((Door::Http, listener));
        }
        for address in &args.listen {
            listeners
                .push((Door::Grpc, bound("--listen", address, Listener::bind(address).await)?));
        }
        let metrics_listener = match &args.metrics_listen {
            Some(address) => {
                Some(bound("--metrics-listen", address, TcpListener::bind(address).await)?)
            }
            None => None,
        };
        let solver =
            Solver::over(args.engine.open(config).await?).with_limits(args.request_limits());
        let shutdown = signals::watch(Arc::clone(&access)).context("cannot handle signals")?;

        listeners.iter().for_each(|(_, listener)| warn_if_exposed(listener, &access));
        if let Some(listener) = &metrics_listener {
            info!(address = %listener.local_addr()?, "serving metrics");
        }
        for (door, address) in &listeners {
            let version = env!("CARGO_PKG_VERSION");
            match door {
                Door::Grpc => info!(%address, %kernel, workers, version, "listening"),
                Door::Http => info!(%address, "serving HTTP"),
            }
        }
        Server { listeners, metrics_listener, solver, access, settings: args.settings() }
            .run(shutdown)
            .await;
        info!("stopped");
        Ok(ExitCode::SUCCESS)
    })
}

fn bound<T>(flag: &str, address: &str, listener: io::Result<T>) -> Result<T> {
    listener.with_context(|| format!("cannot listen on {flag} {address:?}"))
}

fn warn_if_exposed(address: &Listener, access: &Access) {
    if address.is_local() {
        return;
    }
    if !access.encrypts() {
        warn!(%address, "serving beyond loopback without TLS; see --tls-cert");
    }
    if !access.authenticates() {
        warn!(%address, "serving beyond loopback without authentication; see --token-file");
    }
}
