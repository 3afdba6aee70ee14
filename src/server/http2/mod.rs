//! gRPC's door: an HTTP/2 connection, with a task for each of its calls.
//!
//! It drives h2 itself. tonic's server can neither reload certificates nor bound its drain, and
//! hyper can neither take back a response that goes unread nor tell how much a stream has buffered.

mod exchange;
mod head;
mod inbox;
mod outbox;
mod paced;

use std::io;
use std::sync::Arc;

use bytes::Bytes;
use h2::server::Builder;
use h2::{Ping, PingPong};
use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until, timeout};

use super::connection::Connection;
use super::listener::Io;
use super::shared::Settings;
use crate::grpc::{CONNECTION_WINDOW, STREAM_WINDOW};
use paced::Paced;

/// What gRPC's own libraries allow by default.
const MAX_METADATA_BYTES: u32 = 16 << 10;

type Http2<'a> = h2::server::Connection<Paced<'a>, Bytes>;

pub async fn serve(io: &mut Io, connection: &Arc<Connection>) -> io::Result<()> {
    let settings = &connection.shared.settings;
    let last_read = Mutex::new(Instant::now());
    let preface = builder(settings).handshake(Paced::new(io, &last_read));
    let mut http2 = connection.handshake(async { preface.await.map_err(io::Error::other) }).await?;
    let pings = http2.ping_pong().expect("nothing else has taken it");
    tokio::select! {
        biased;
        result = serve_until_closed(&mut http2, connection) => result.map_err(io::Error::other),
        () = unresponsive(pings, &last_read, settings) => {
            Err(io::Error::new(io::ErrorKind::TimedOut, "a ping went unanswered"))
        }
    }
}

async fn serve_until_closed(
    http2: &mut Http2<'_>,
    connection: &Arc<Connection>,
) -> Result<(), h2::Error> {
    tokio::select! {
        biased;
        result = spawn_calls(http2, connection) => return result,
        () = connection.should_close() => {}
    }
    // Calls are still accepted until the client answers a ping, which an idle one may never do.
    http2.graceful_shutdown();
    tokio::select! {
        biased;
        result = spawn_calls(http2, connection) => result,
        () = connection.must_close() => Ok(()),
    }
}

async fn spawn_calls(http2: &mut Http2<'_>, connection: &Arc<Connection>) -> Result<(), h2::Error> {
    while let Some((request, respond)) = http2.accept().await.transpose()? {
        tokio::spawn(exchange::serve(connection.begin_call(), request, respond));
    }
    Ok(())
}

/// Completes when a silent client fails to answer a ping.
async fn unresponsive(mut pings: PingPong, last_read: &Mutex<Instant>, settings: &Settings) {
    loop {
        let silent_since = *last_read.lock();
        sleep_until(silent_since + settings.keepalive_interval).await;
        if *last_read.lock() == silent_since {
            let pong = timeout(settings.keepalive_timeout, pings.ping(Ping::opaque())).await;
            if !matches!(pong, Ok(Ok(_))) {
                return;
            }
        }
    }
}

fn builder(settings: &Settings) -> Builder {
    let mut builder = Builder::new();
    builder
        .initial_window_size(STREAM_WINDOW)
        .initial_connection_window_size(CONNECTION_WINDOW)
        .max_concurrent_streams(settings.max_streams)
        // A client may cancel all its calls at once, before any has been looked at.
        .max_pending_accept_reset_streams(8 * settings.max_streams as usize)
        .max_header_list_size(MAX_METADATA_BYTES);
    builder
}
