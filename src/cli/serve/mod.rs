//! `mulgame serve`.

mod args;
mod signals;

use std::net::SocketAddr;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result};
use tokio::net::TcpListener;
use tracing::level_filters::LevelFilter;
use tracing::{info, warn};

pub use args::Args;

use super::{block_on, logging};
use crate::grpc::Solver;
use crate::server::{Access, Server};

pub fn run(args: Args) -> Result<ExitCode> {
    logging::start(args.log_format, LevelFilter::INFO);
    let config = args.config()?;
    let (kernel, workers) = (config.kernel, config.workers);
    let access = Arc::new(Access::load(args.access_files())?);
    block_on(workers, async {
        let (listener, address) = bind("--listen", &args.listen).await?;
        let metrics = match &args.metrics_listen {
            Some(address) => Some(bind("--metrics-listen", address).await?),
            None => None,
        };
        let solver =
            Solver { engine: args.engine.open(config).await?, limits: args.request_limits() };
        let shutdown = signals::watch(Arc::clone(&access)).context("cannot handle signals")?;

        warn_if_exposed(address, &access);
        let metrics_listener = metrics.map(|(listener, address)| {
            info!(%address, "serving metrics");
            listener
        });
        info!(%address, %kernel, workers, version = env!("CARGO_PKG_VERSION"), "listening");
        Server { listener, metrics_listener, solver, access, settings: args.settings() }
            .run(shutdown)
            .await;
        info!("stopped");
        Ok(ExitCode::SUCCESS)
    })
}

async fn bind(flag: &str, address: &str) -> Result<(TcpListener, SocketAddr)> {
    let listener = TcpListener::bind(address)
        .await
        .with_context(|| format!("cannot listen on {flag} {address:?}"))?;
    let bound = listener.local_addr()?;
    Ok((listener, bound))
}

fn warn_if_exposed(address: SocketAddr, access: &Access) {
    if address.ip().to_canonical().is_loopback() {
        return;
    }
    if !access.encrypts() {
        warn!(%address, "serving beyond loopback without TLS; see --tls-cert");
    }
    if !access.authenticates() {
        warn!(%address, "serving beyond loopback without authentication; see --token-file");
    }
}
