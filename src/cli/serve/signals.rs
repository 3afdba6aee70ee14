//! SIGTERM and SIGINT drain the server, a second one ends it, and SIGHUP reloads its secrets.

use std::io;
use std::sync::Arc;

use tokio_util::sync::CancellationToken;
use tracing::{info, warn};

use crate::server::Access;

/// The future completes at the first request to stop.
pub fn watch(access: Arc<Access>) -> io::Result<impl Future<Output = ()>> {
    let mut stop_requested = platform::listen(access)?;
    let stopping = CancellationToken::new();
    let shutdown = stopping.clone().cancelled_owned();
    tokio::spawn(async move {
        stop_requested.next().await;
        info!("shutting down; a second signal exits at once");
        stopping.cancel();
        stop_requested.next().await;
        warn!("exiting without draining");
        std::process::exit(1);
    });
    Ok(shutdown)
}

#[cfg(unix)]
mod platform {
    use tokio::signal::unix::{Signal, SignalKind, signal};

    use super::{Access, Arc, io};

    pub struct StopRequests([Signal; 2]);

    pub fn listen(access: Arc<Access>) -> io::Result<StopRequests> {
        // A failed `exec` leaves SIGPIPE fatal, and the handler outlives this value.
        drop(signal(SignalKind::pipe())?);
        let mut hangups = signal(SignalKind::hangup())?;
        tokio::spawn(async move {
            while hangups.recv().await.is_some() {
                let access = Arc::clone(&access);
                let _ = tokio::task::spawn_blocking(move || access.reload()).await;
            }
        });
        Ok(StopRequests([signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?]))
    }

    impl StopRequests {
        pub async fn next(&mut self) {
            let [terminate, interrupt] = &mut self.0;
            tokio::select! {
                _ = terminate.recv() => {}
                _ = interrupt.recv() => {}
            }
        }
    }
}

#[cfg(not(unix))]
mod platform {
    use super::{Access, Arc, io};

    pub struct StopRequests;

    pub fn listen(_: Arc<Access>) -> io::Result<StopRequests> {
        Ok(StopRequests)
    }

    impl StopRequests {
        pub async fn next(&mut self) {
            if tokio::signal::ctrl_c().await.is_err() {
                std::future::pending().await
            }
        }
    }
}
