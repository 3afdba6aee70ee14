//! Lets connections in, up to the limit, and serves each in the protocol of its listener.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;

use futures_util::{StreamExt, stream};
use prometheus_client::metrics::gauge::Gauge;
use tokio::sync::Semaphore;
use tokio_util::task::TaskTracker;
use tracing::debug;

use super::connection::{Connection, linger};
use super::listener::{Io, Listener};
use super::shared::Shared;
use super::{http, http2};

/// Connections past the limit can only check health, and this many of the newest are kept.
const MAX_REFUSED: usize = 64;

#[derive(Clone, Copy)]
pub enum Door {
    Grpc,
    Http,
}

/// Spawns a task on `tasks` for each connection. Dropping the future closes the listeners.
pub async fn accept_all(
    listeners: Vec<(Door, Listener)>,
    shared: &Arc<Shared>,
    tasks: &TaskTracker,
) {
    let mut arrivals = stream::select_all(listeners.iter().map(|(door, listener)| {
        stream::repeat(()).then(move |()| async move { (*door, listener.accept().await) }).boxed()
    }));
    let places = Arc::new(Semaphore::new(shared.settings.max_connections));
    let mut refused = VecDeque::new();
    while let Some((door, (socket, peer))) = arrivals.next().await {
        let place = Arc::clone(&places).try_acquire_owned().ok();
        let is_admitted = place.is_some();
        let connection = Connection::new(Arc::clone(shared), is_admitted);
        let open = Counted::new(shared.metrics.connections.clone());
        let task = tasks.spawn(async move {
            if let Err(error) = door.serve(socket, &connection).await {
                debug!(?peer, %error, "connection failed");
            }
            drop((place, open));
        });
        if !is_admitted {
            shared.metrics.refused_connections.inc();
            refused.push_back(task);
            if refused.len() > MAX_REFUSED
                && let Some(oldest) = refused.pop_front()
            {
                oldest.abort();
                // Its socket closes before another opens.
                let _ = oldest.await;
            }
        }
    }
}

impl Door {
    async fn serve(self, socket: Io, connection: &Arc<Connection>) -> io::Result<()> {
        let access = &connection.shared.access;
        match self {
            Self::Grpc => {
                let mut io = connection.greet(socket, access.tls()).await?;
                until_outlived(connection, http2::serve(&mut io, connection)).await?;
                linger(io).await;
                Ok(())
            }
            Self::Http => {
                let io = connection.greet(socket, access.http_tls()).await?;
                // Boxed, so that gRPC's connections are no larger for it.
                until_outlived(connection, Box::pin(http::serve(io, connection))).await
            }
        }
    }
}

async fn until_outlived(
    connection: &Connection,
    calls: impl Future<Output = io::Result<()>>,
) -> io::Result<()> {
    tokio::select! {
        result = calls => result,
        () = connection.outlived() => Ok(()),
    }
}

/// Adds one to a gauge for as long as it lives.
struct Counted(Gauge);

impl Counted {
    fn new(gauge: Gauge) -> Self {
        gauge.inc();
        Self(gauge)
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.dec();
    }
}
