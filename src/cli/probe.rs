//! `mulgame stats` and `mulgame health`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use tonic::{Response, Status};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use super::client::{Credentials, Remote, Transport};
use super::{block_on, exit_code, flags};
use crate::grpc::wire::proto::GetStatsRequest;
use crate::grpc::wire::proto::solver_service_client::SolverServiceClient;
use crate::server::SERVICE;

// The variables are for a probe that is built into an image, whose flags cannot be changed.
#[derive(clap::Args)]
#[command(
    mut_arg("tls_ca", |flag| flag.env("MULGAME_PROBE_TLS_CA")),
    mut_arg("tls_server_name", |flag| flag.env("MULGAME_PROBE_TLS_SERVER_NAME")),
    mut_arg("tls_cert", |flag| flag.env("MULGAME_PROBE_TLS_CERT")),
    mut_arg("tls_key", |flag| flag.env("MULGAME_PROBE_TLS_KEY"))
)]
pub struct Args {
    /// The server to ask: a URL, HOST:PORT or unix:PATH
    #[arg(
        long,
        env = "MULGAME_PROBE_SERVER",
        value_name = "URL",
        default_value = "127.0.0.1:50051"
    )]
    server: String,

    /// Give up after this long
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = flags::positive_duration)]
    timeout: humantime::Duration,

    #[command(flatten)]
    credentials: Credentials,
}

pub fn stats(args: &Args) -> Result<ExitCode> {
    let stats = ask(args, async |transport| {
        SolverServiceClient::new(transport).get_stats(GetStatsRequest {}).await
    })?;
    let mut out = io::stdout().lock();
    writeln!(out, "{:<14}{}", "version", stats.version.escape_debug())?;
    for (name, count) in [
        ("verdicts", stats.verdicts),
        ("errors", stats.errors),
        ("cache_hits", stats.cache_hits),
        ("cache_misses", stats.cache_misses),
        ("cache_entries", stats.cache_entries),
        ("cache_bytes", stats.cache_bytes),
        ("store_hits", stats.store_hits),
    ] {
        writeln!(out, "{name:<14}{count}")?;
    }
    Ok(ExitCode::SUCCESS)
}

pub fn health(args: &Args) -> Result<ExitCode> {
    let request = HealthCheckRequest { service: SERVICE.to_owned() };
    let status =
        ask(args, async |transport| HealthClient::new(transport).check(request).await)?.status();
    // The exit status is the answer, so a closed pipe must not change it.
    let _ = writeln!(io::stdout(), "{}", status.as_str_name());
    Ok(exit_code(status != ServingStatus::Serving))
}

fn ask<T>(
    args: &Args,
    call: impl AsyncFnOnce(Transport) -> Result<Response<T>, Status>,
) -> Result<T> {
    let remote = Remote::new(&args.server, &args.credentials)?;
    let answer = async {
        let response = call(remote.connect().await?).await;
        response.map(Response::into_inner).map_err(|status| remote.explain(&status))
    };
    block_on(NonZeroUsize::MIN, async {
        let too_late = |_| anyhow!("{} gave no answer within {}", remote.url(), args.timeout);
        tokio::time::timeout(*args.timeout, answer).await.map_err(too_late)?
    })
}
