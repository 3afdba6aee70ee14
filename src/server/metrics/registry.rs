//! The series that the server itself counts.

use std::sync::Arc;
use std::time::Duration;

use prometheus_client::encoding::prometheus_text;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use tonic::Code;

use super::labels::{self, CODES, Labels};
use super::output::{OnScrape, Output};
use crate::engine::Engine;
use crate::server::access::Access;
use crate::server::rpc::Rpc;

pub struct Metrics {
    registry: Registry,
    methods: Vec<MethodMetrics>,
    pub connections: Gauge,
    pub refused_connections: Counter,
}

/// Looked up once, rather than for each call.
pub struct MethodMetrics {
    pub started: Counter,
    pub received: Counter,
    pub sent: Counter,
    /// By code. Each starts at 0, since `rate()` misses the first count of a series that appears.
    handled: [Counter; CODES.len()],
    seconds: Histogram,
}

impl Metrics {
    pub fn new(engine: Arc<Engine>, access: Arc<Access>) -> Self {
        let mut registry = Registry::default();
        let mut family = |name: &str, help: &str| {
            let family = Family::<Labels<3>, Counter>::default();
            registry.register(name, help, family.clone());
            family
        };
        let started = family("grpc_server_started", "Calls started");
        let received = family("grpc_server_msg_received", "Messages received");
        let sent = family("grpc_server_msg_sent", "Messages sent");

        let handled = Family::<Labels<4>, Counter>::default();
        registry.register("grpc_server_handled", "Calls ended, by their status", handled.clone());
        // From 25 microseconds to 7 minutes.
        let seconds = Family::<Labels<3>, Histogram>::new_with_constructor(|| {
            Histogram::new(exponential_buckets(25e-6, 2.0, 25))
        });
        registry.register("grpc_server_handling_seconds", "How long calls took", seconds.clone());
        let (connections, refused_connections) = (Gauge::default(), Counter::default());
        registry.register("mulgame_connections", "Open connections", connections.clone());
        let help = "Connections past --max-connections";
        registry.register("mulgame_refused_connections", help, refused_connections.clone());
        registry.register_collector(Box::new(OnScrape(move |out: &mut Output| {
            #[cfg(target_os = "linux")]
            super::process::write(out)?;
            super::access::write(out, &access)?;
            super::engine::write(out, &engine, &access.names())
        })));

        let methods = Rpc::all().map(|rpc| MethodMetrics {
            started: started.get_or_create_owned(&labels::of_rpc(rpc)),
            received: received.get_or_create_owned(&labels::of_rpc(rpc)),
            sent: sent.get_or_create_owned(&labels::of_rpc(rpc)),
            handled: CODES.map(|code| handled.get_or_create_owned(&labels::of_status(rpc, code))),
            seconds: seconds.get_or_create_owned(&labels::of_rpc(rpc)),
        });
        Self { registry, methods: methods.collect(), connections, refused_connections }
    }

    pub fn of(&self, rpc: Rpc) -> &MethodMetrics {
        &self.methods[rpc.index()]
    }

    pub fn handled(&self, rpc: Rpc, code: Code, took: Duration) {
        self.of(rpc).seconds.observe(took.as_secs_f64());
        self.of(rpc).handled[code as usize].inc();
    }

    pub fn render(&self) -> String {
        let mut text = String::new();
        prometheus_text::encode(&mut text, &self.registry).expect("a string can always be written");
        text
    }
}
