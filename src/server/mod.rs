//! The server: accepts connections, guards each call, and drains when told to.
//!
//! It drives hyper itself, since tonic's own server can neither reload certificates, close idle
//! connections, bound its drain, nor give an expired deadline the right status.

mod access;
mod call;
mod connection;
mod deadline;
mod gate;
mod listener;
mod messages;
mod metrics;
mod rpc;

use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};
use tonic::codec::CompressionEncoding;
use tonic::service::Routes;
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;
use tracing::{info, warn};

pub use access::{Access, AccessFiles, TlsFiles, read_certificates, read_key, read_tokens};
pub use rpc::SERVICE;

use crate::grpc::Solver;
use crate::grpc::service::Rpcs;
use crate::grpc::wire::DESCRIPTORS;
use crate::grpc::wire::proto::solver_service_server::SolverServiceServer;
use listener::accept;
use metrics::Metrics;

#[derive(Clone, Debug)]
pub struct Settings {
    pub max_message_bytes: usize,
    /// On one connection.
    pub max_streams: u32,
    pub max_connections: usize,
    pub handshake_timeout: Duration,
    pub idle_timeout: Duration,
    pub keepalive_interval: Duration,
    pub keepalive_timeout: Duration,
    pub drain_delay: Duration,
    pub drain_timeout: Duration,
}

pub struct Server {
    pub listener: TcpListener,
    pub metrics_listener: Option<TcpListener>,
    pub solver: Solver,
    pub access: Arc<Access>,
    pub settings: Settings,
}

/// What every connection and call needs.
struct Shared {
    routes: Routes,
    settings: Settings,
    access: Arc<Access>,
    metrics: Arc<Metrics>,
    /// New calls are refused, and streams stop reading.
    draining: CancellationToken,
    /// The drain has run out of time, and every call ends.
    cancelled: CancellationToken,
    /// One for each connection.
    tasks: TaskTracker,
}

impl Server {
    /// Serves until `shutdown` completes, and then drains.
    pub async fn run(self, shutdown: impl Future<Output = ()>) {
        let Self { listener, metrics_listener, solver, access, settings } = self;
        let engine = Arc::clone(&solver.engine);
        let draining = CancellationToken::new();
        let (routes, health) = routes(Rpcs { solver, draining: draining.clone() }, &settings);
        let metrics = Arc::new(Metrics::new(Arc::clone(&engine)));
        let _exporter = metrics_listener.map(|listener| {
            AbortOnDropHandle::new(tokio::spawn(metrics::serve(listener, Arc::clone(&metrics))))
        });
        let (cancelled, tasks) = (CancellationToken::new(), TaskTracker::new());
        let shared =
            Arc::new(Shared { routes, settings, access, metrics, draining, cancelled, tasks });

        report(&health, ServingStatus::Serving).await;
        let until_draining = async {
            shutdown.await;
            report(&health, ServingStatus::NotServing).await;
            sleep(shared.settings.drain_delay).await;
        };
        tokio::select! {
            () = accept_all(listener, &shared) => {}
            () = until_draining => {}
        }
        drain(&shared).await;
        engine.close().await;
    }
}

fn routes(rpcs: Rpcs, settings: &Settings) -> (Routes, HealthReporter) {
    const BUILT_IN: &str = "the descriptors were compiled with the crate";
    let (reporter, health) = tonic_health::server::health_reporter();
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
            // So that grpcurl can show a status's ErrorInfo.
            .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
    };
    // The services share these methods, but no trait.
    macro_rules! limited {
        ($service:expr, $max_bytes:expr) => {
            $service
                .accept_compressed(CompressionEncoding::Gzip)
                .max_decoding_message_size($max_bytes)
        };
    }
    // Anyone may call the health service, and its requests hold just a name.
    const MAX_SMALL_BYTES: usize = 4096;
    let routes = Routes::new(limited!(SolverServiceServer::new(rpcs), settings.max_message_bytes))
        .add_service(limited!(health, MAX_SMALL_BYTES))
        .add_service(limited!(reflection().build_v1().expect(BUILT_IN), MAX_SMALL_BYTES))
        .add_service(limited!(reflection().build_v1alpha().expect(BUILT_IN), MAX_SMALL_BYTES));
    (routes.prepare(), reporter)
}

async fn report(health: &HealthReporter, status: ServingStatus) {
    for name in ["", SERVICE] {
        health.set_service_status(name, status).await;
    }
}

async fn accept_all(listener: TcpListener, shared: &Arc<Shared>) {
    // Connections past the limit are told so, but only this many at a time.
    const MAX_REFUSING: usize = 64;
    let places = Arc::new(Semaphore::new(shared.settings.max_connections));
    let refusing = Arc::new(Semaphore::new(MAX_REFUSING));
    loop {
        let socket = accept(&listener).await;
        let place = Arc::clone(&places).try_acquire_owned();
        let admitted = place.is_ok();
        if !admitted {
            shared.metrics.refused_connections.inc();
        }
        if let Ok(place) = place.or_else(|_| Arc::clone(&refusing).try_acquire_owned()) {
            let connection = connection::serve(socket, Arc::clone(shared), admitted);
            let open = shared.metrics.connections.clone();
            shared.tasks.spawn(async move {
                open.inc();
                connection.await;
                open.dec();
                drop(place);
            });
        }
    }
}

async fn drain(shared: &Shared) {
    info!("draining");
    shared.draining.cancel();
    shared.tasks.close();
    if timeout(shared.settings.drain_timeout, shared.tasks.wait()).await.is_err() {
        warn!(connections = shared.tasks.len(), "the drain timed out; cancelling the rest");
        shared.cancelled.cancel();
        // Time for the calls to say so, if their clients are reading.
        let _ = timeout(Duration::from_millis(250), shared.tasks.wait()).await;
    }
}
