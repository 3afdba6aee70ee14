//! OpenTelemetry traces, set by the standard `OTEL_*` variables.
//!
//! The rest of the crate makes plain `tracing` spans. With no endpoint those are disabled, and
//! nothing here is started.

mod call;
mod exporter;

use std::env;
use std::time::Duration;

use anyhow::Result;
use opentelemetry::KeyValue;
use opentelemetry::trace::TracerProvider;
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::resource::{EnvResourceDetector, TelemetryResourceDetector};
use opentelemetry_sdk::trace::SdkTracerProvider;
use tracing::Subscriber;
use tracing_subscriber::Layer;
use tracing_subscriber::filter::filter_fn;
use tracing_subscriber::registry::LookupSpan;

pub use call::{CALL_TARGET, call_span, record_status};

use exporter::Exporter;

/// The `tracing` target of the spans within a call.
pub const WORK_TARGET: &str = "mulgame::trace";

/// All that a dead collector can add to a shutdown.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(2);

/// Sends spans in batches from a thread of its own, and the last of them when it is dropped. Its
/// queue is bounded, and drops spans rather than wait.
pub struct Traces(SdkTracerProvider);

impl Traces {
    /// `None` unless the variables name an endpoint, and do not turn traces off.
    pub fn from_env() -> Result<Option<Self>> {
        let is = |name, value| env::var(name).is_ok_and(|set| set.eq_ignore_ascii_case(value));
        if is("OTEL_SDK_DISABLED", "true") || is("OTEL_TRACES_EXPORTER", "none") {
            return Ok(None);
        }
        Ok(Exporter::from_env()?.map(|exporter| {
            let builder = SdkTracerProvider::builder().with_batch_exporter(exporter);
            Self(builder.with_resource(resource()).build())
        }))
    }

    pub fn layer<S: Subscriber + for<'a> LookupSpan<'a>>(&self) -> impl Layer<S> + use<S> {
        tracing_opentelemetry::layer()
            .with_tracer(self.0.tracer("mulgame"))
            .with_location(false)
            .with_threads(false)
            .with_target(false)
            .with_tracked_inactivity(false)
            .with_filter(filter_fn(|it| {
                it.is_span() && matches!(it.target(), CALL_TARGET | WORK_TARGET)
            }))
    }
}

impl Drop for Traces {
    fn drop(&mut self) {
        let _ = self.0.shutdown_with_timeout(FLUSH_TIMEOUT);
    }
}

/// Each step overrides those before it.
fn resource() -> Resource {
    let name = env::var("OTEL_SERVICE_NAME").ok().filter(|name| !name.is_empty());
    Resource::builder_empty()
        .with_service_name("mulgame")
        .with_attribute(KeyValue::new("service.version", env!("CARGO_PKG_VERSION")))
        .with_detector(Box::new(TelemetryResourceDetector))
        .with_detector(Box::new(EnvResourceDetector::new()))
        .with_attributes(name.map(|name| KeyValue::new("service.name", name)))
        .build()
}
