//! A call's metrics, its span and its line in the log.

use std::time::Instant;

use http::HeaderMap;
use tonic::{Code, Status};
use tracing::{Span, debug};

use super::deadline::Deadline;
use crate::server::metrics::Metrics;
use crate::server::rpc::Rpc;
use crate::server::telemetry;

/// Reports the call when it is dropped.
pub struct Observation<'a> {
    pub span: Span,
    metrics: &'a Metrics,
    rpc: Rpc,
    deadline: Deadline,
    began: Instant,
    /// A call that is dropped before it has a status was cancelled by its client.
    code: Code,
}

impl<'a> Observation<'a> {
    pub fn begin(metrics: &'a Metrics, rpc: Rpc, headers: &HeaderMap, deadline: Deadline) -> Self {
        metrics.of(rpc).started.inc();
        let (span, began) = (telemetry::call_span(rpc, headers), Instant::now());
        Self { span, metrics, rpc, deadline, began, code: Code::Cancelled }
    }

    pub fn name_caller(&mut self, name: &str) {
        self.span.record("caller", name);
    }

    pub fn end<T>(mut self, result: &Result<T, Status>) {
        self.code = result.as_ref().map_or_else(Status::code, |_| Code::Ok);
    }
}

impl Drop for Observation<'_> {
    fn drop(&mut self) {
        // A client whose deadline passes cancels the call, and may well be first to notice.
        if self.code == Code::Cancelled && self.deadline.has_passed() {
            self.code = Code::DeadlineExceeded;
        }
        let (method, code, took) = (self.rpc.name(), self.code, self.began.elapsed());
        self.metrics.handled(self.rpc, code, took);
        telemetry::record_status(&self.span, code);
        self.span.in_scope(|| debug!(method, ?code, ?took, "call ended"));
    }
}
