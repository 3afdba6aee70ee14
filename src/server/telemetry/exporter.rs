//! Sends spans to a collector, by OTLP over gRPC.

use std::env;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Result, ensure};
use opentelemetry_otlp::WithTonicConfig;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::error::OTelSdkResult;
use opentelemetry_sdk::trace::{SpanData, SpanExporter};
use tokio::runtime::{self, Runtime};
use tracing::{info, warn};

use crate::server::access::client_tls;

/// The OTLP exporter, with one warning for each outage.
#[derive(Debug)]
pub struct Exporter {
    otlp: opentelemetry_otlp::SpanExporter,
    /// Its own, so that a collector takes nothing from calls, and spans can go after the last call.
    runtime: Runtime,
    is_failing: AtomicBool,
}

impl Exporter {
    pub fn from_env() -> Result<Option<Self>> {
        let Some(endpoint) = setting("ENDPOINT") else { return Ok(None) };
        ensure!(
            setting("PROTOCOL").is_none_or(|protocol| protocol.eq_ignore_ascii_case("grpc")),
            "OTEL_EXPORTER_OTLP_PROTOCOL must be grpc, which collectors take on port 4317"
        );
        let mut builder = opentelemetry_otlp::SpanExporter::builder().with_tonic();
        if !endpoint.starts_with("http://") {
            builder = builder.with_tls_config(tls()?);
        }
        let runtime = runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .thread_name("traces")
            .enable_all()
            .build()?;
        let otlp = runtime.block_on(async { builder.build() })?;
        Ok(Some(Self { otlp, runtime, is_failing: AtomicBool::new(false) }))
    }
}

/// The variable for traces comes before that for all signals, and an empty one is unset.
fn setting(name: &str) -> Option<String> {
    let names = ["TRACES_", ""].map(|signal| format!("OTEL_EXPORTER_OTLP_{signal}{name}"));
    names.iter().filter_map(|name| env::var(name).ok()).find(|value| !value.is_empty())
}

/// The OTLP crate reads none of these variables, and by itself trusts no authority.
fn tls() -> Result<tonic::transport::ClientTlsConfig> {
    let [ca, cert, key] = ["CERTIFICATE", "CLIENT_CERTIFICATE", "CLIENT_KEY"].map(setting);
    let file = |name, path| (name, Path::new(path));
    client_tls(
        ca.as_deref().map(|path| file("OTEL_EXPORTER_OTLP_CERTIFICATE", path)),
        cert.as_deref().zip(key.as_deref()).map(|(cert, key)| {
            [
                file("OTEL_EXPORTER_OTLP_CLIENT_CERTIFICATE", cert),
                file("OTEL_EXPORTER_OTLP_CLIENT_KEY", key),
            ]
        }),
    )
}

impl SpanExporter for Exporter {
    /// The batch processor calls this on its own thread, which is outside any runtime.
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        let result = self.runtime.block_on(self.otlp.export(batch));
        match (&result, self.is_failing.swap(result.is_err(), Relaxed)) {
            (Err(error), false) => warn!("dropping traces for now: {error}"),
            (Ok(()), true) => info!("sending traces again"),
            _ => {}
        }
        result
    }

    fn set_resource(&mut self, resource: &Resource) {
        self.otlp.set_resource(resource);
    }
}
