//! The server: accepts connections, guards each call, and drains when told to.
//!
//! A connection comes in by one of the `doors`. Each of its calls passes through the `layers`, and
//! `routes` hands it to its service.

mod access;
mod connection;
mod doors;
mod health;
mod http;
mod http2;
mod layers;
mod listener;
mod metrics;
mod peer;
mod reflection;
mod routes;
mod rpc;
mod shared;
pub mod telemetry;

use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::time::{sleep, timeout};
use tokio_util::task::{AbortOnDropHandle, TaskTracker};
use tracing::{info, warn};

pub use access::{Access, AccessFiles, TlsFiles, client_tls, read_tokens};
pub use doors::Door;
pub use http::parse_origin;
pub use listener::Listener;
pub use rpc::SERVICE;
pub use shared::Settings;

use crate::grpc::Solver;
use crate::grpc::service::SolverService;
use layers::Layers;
use metrics::Metrics;
use peer::Shutdown;
use routes::Routes;
use shared::Shared;

pub struct Server {
    pub listeners: Vec<(Door, Listener)>,
    pub metrics_listener: Option<TcpListener>,
    pub solver: Solver,
    pub access: Arc<Access>,
    pub settings: Settings,
}

impl Server {
    /// Serves until `shutdown` completes, and then drains.
    pub async fn run(self, shutdown: impl Future<Output = ()>) {
        let Self { listeners, metrics_listener, solver, access, settings } = self;
        let engine = Arc::clone(&solver.engine);
        let metrics = Arc::new(Metrics::new(Arc::clone(&engine), Arc::clone(&access)));
        let _watcher = AbortOnDropHandle::new(tokio::spawn(Arc::clone(&access).watch()));
        let _exporter = metrics_listener.map(|listener| {
            AbortOnDropHandle::new(tokio::spawn(metrics::serve(listener, Arc::clone(&metrics))))
        });
        let layers = Layers::new(
            settings.max_connections,
            Arc::clone(&access),
            Arc::clone(&engine),
            Arc::clone(&metrics),
        );
        let service = SolverService::new(solver, settings.max_message_bytes);
        let routes = Routes::new(service, Arc::clone(&metrics));
        let shared =
            Shared { settings, access, metrics, layers, routes, shutdown: Shutdown::default() };
        let (shared, connections) = (Arc::new(shared), TaskTracker::new());

        let until_draining = async {
            shutdown.await;
            shared.routes.health.stop_serving();
            sleep(shared.settings.drain_delay).await;
        };
        tokio::select! {
            // A connection that the system has accepted is served.
            biased;
            () = doors::accept_all(listeners, &shared, &connections) => {}
            () = until_draining => {}
        }
        drain(&shared, &connections).await;
        engine.close().await;
    }
}

async fn drain(shared: &Shared, connections: &TaskTracker) {
    info!("draining");
    shared.shutdown.draining.cancel();
    connections.close();
    if timeout(shared.settings.drain_timeout, connections.wait()).await.is_err() {
        warn!(connections = connections.len(), "the drain timed out; cancelling the rest");
        shared.shutdown.cancelled.cancel();
        // Time for the calls to say so, if their clients are reading.
        let _ = timeout(Duration::from_millis(250), connections.wait()).await;
    }
}
