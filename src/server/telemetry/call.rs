//! A call's span, whose fields also go on every line that is logged within it.

use http::HeaderMap;
use opentelemetry::propagation::{Extractor, TextMapPropagator};
use opentelemetry::trace::{Status, TraceContextExt};
use opentelemetry_sdk::propagation::TraceContextPropagator;
use tonic::Code;
use tracing::field::{Empty, display};
use tracing::{Span, debug_span};
use tracing_opentelemetry::OpenTelemetrySpanExt;

use crate::server::rpc::{Rpc, Service};

/// The `tracing` target of a call's span.
pub const CALL_TARGET: &str = "mulgame::call";

/// Continues the caller's `traceparent`. It is disabled unless traces or debug logs are on, and
/// for probes, which would outnumber the calls of a quiet server.
#[inline]
pub fn call_span(rpc: Rpc, headers: &HeaderMap) -> Span {
    if rpc.service() == Service::Health {
        return Span::none();
    }
    let span = debug_span!(
        target: CALL_TARGET, parent: None, "call",
        otel.kind = "server", trace_id = Empty, caller = Empty
    );
    if !span.is_disabled() {
        describe(&span, rpc, headers);
    }
    span
}

fn describe(span: &Span, rpc: Rpc, headers: &HeaderMap) {
    let parent = TraceContextPropagator::new().extract(&Headers(headers));
    let is_exported = span.set_parent(parent.clone()).is_ok();
    let context = if is_exported { span.context() } else { parent };
    let traced = context.span();
    if traced.span_context().is_valid() {
        span.record("trace_id", display(traced.span_context().trace_id()));
    }
    traced.update_name(format!("{}/{}", rpc.service_name(), rpc.name()));
    span.set_attribute("rpc.system", "grpc");
    span.set_attribute("rpc.service", rpc.service_name());
    span.set_attribute("rpc.method", rpc.name());
}

/// A server's span is an error only if the fault may be the server's.
#[inline]
pub fn record_status(span: &Span, code: Code) {
    use Code::{DataLoss, DeadlineExceeded, Internal, Unavailable, Unimplemented, Unknown};
    if span.is_disabled() {
        return;
    }
    span.set_attribute("rpc.grpc.status_code", code as i64);
    if let Unknown | DeadlineExceeded | Unimplemented | Internal | Unavailable | DataLoss = code {
        span.set_status(Status::error(code.description()));
    }
}

struct Headers<'a>(&'a HeaderMap);

impl Extractor for Headers<'_> {
    fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key)?.to_str().ok()
    }

    fn keys(&self) -> Vec<&str> {
        self.0.keys().map(|key| key.as_str()).collect()
    }
}
