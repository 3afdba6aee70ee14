//! A client that balances as gRPC's `round_robin` does, with no retry policy.
//!
//! tonic's own balancer fails the calls that it gives to a replica which is down.

use std::cell::{Cell, RefCell};
use std::net::SocketAddr;

use bytes::Bytes;
use h2::SendStream;
use h2::client::ResponseFuture;
use tokio::net::TcpStream;

use crate::common::bare::{Bare, head};

pub struct RoundRobin {
    backends: Vec<(SocketAddr, RefCell<Option<Bare>>)>,
    turn: Cell<usize>,
}

impl RoundRobin {
    pub fn new(addresses: impl IntoIterator<Item = SocketAddr>) -> Self {
        let backends = addresses.into_iter().map(|address| (address, RefCell::default())).collect();
        Self { backends, turn: Cell::new(0) }
    }

    /// Opens a call on the next connection that takes one.
    pub async fn open(&self, method: &str) -> (ResponseFuture, SendStream<Bytes>) {
        loop {
            let turn = self.turn.replace(self.turn.get() + 1);
            let (address, connection) = &self.backends[turn % self.backends.len()];
            let open = connection.borrow().clone();
            if let Some(open) = open
                && let Ok(call) = open.open(head(method)).await
            {
                return call;
            }
            connection.replace(connect(*address).await);
        }
    }
}

async fn connect(address: SocketAddr) -> Option<Bare> {
    let socket = TcpStream::connect(address).await.ok()?;
    socket.set_nodelay(true).ok()?;
    Bare::over(socket).await.ok()
}

/// HTTP/2 says that the server never took the call, so every gRPC library sends it again by itself.
pub fn was_never_accepted(error: &h2::Error) -> bool {
    error.is_remote() && error.is_go_away() && error.reason() == Some(h2::Reason::NO_ERROR)
}
