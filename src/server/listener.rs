//! Accepts connections.

use std::time::Duration;

use tokio::net::{TcpListener, TcpStream};
use tokio::time::sleep;
use tracing::warn;

/// Outlasts errors, which mostly mean that the process is out of file descriptors for now.
pub async fn accept(listener: &TcpListener) -> TcpStream {
    let mut warned = false;
    loop {
        match listener.accept().await {
            Ok((socket, _)) => return socket,
            Err(error) => {
                if !std::mem::replace(&mut warned, true) {
                    warn!(%error, "cannot accept connections for now");
                }
                sleep(Duration::from_millis(50)).await;
            }
        }
    }
}
