//! One connection, from its handshake to its close.

use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http2;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep, timeout};
use tracing::debug;

use super::{Settings, Shared, gate};
use crate::grpc::{CONNECTION_WINDOW, STREAM_WINDOW};

/// How long a peer with no calls gets to notice that its connection is closing.
const GRACE: Duration = Duration::from_secs(1);
/// What gRPC's own libraries allow by default.
const MAX_METADATA_BYTES: u32 = 16 << 10;

pub struct Connection {
    pub shared: Arc<Shared>,
    /// False past the limit on connections: then its calls are only told so.
    pub admitted: bool,
    activity: Mutex<Activity>,
}

struct Activity {
    calls: usize,
    last_call_ended: Instant,
}

pub async fn serve(socket: TcpStream, shared: Arc<Shared>, admitted: bool) {
    let peer = socket.peer_addr().ok();
    let activity = Mutex::new(Activity { calls: 0, last_call_ended: Instant::now() });
    if let Err(error) = Arc::new(Connection { shared, admitted, activity }).greet(socket).await {
        debug!(?peer, %error, "connection failed");
    }
}

impl Connection {
    async fn greet(self: Arc<Self>, socket: TcpStream) -> io::Result<()> {
        // Otherwise each small response waits for a delayed ACK.
        socket.set_nodelay(true)?;
        match self.shared.access.tls() {
            Some(tls) => self.speak_http2(self.handshake(tls.accept(socket)).await?).await,
            None => self.speak_http2(socket).await,
        }
    }

    async fn handshake<T>(&self, step: impl Future<Output = io::Result<T>>) -> io::Result<T> {
        let allowed = if self.admitted { self.shared.settings.handshake_timeout } else { GRACE };
        let step = self.shared.draining.run_until_cancelled(timeout(allowed, step));
        step.await.ok_or_else(|| io::Error::other("the server is shutting down"))??
    }

    async fn speak_http2(
        self: &Arc<Self>,
        io: impl AsyncRead + AsyncWrite + Unpin,
    ) -> io::Result<()> {
        // hyper would wait for ever for the first byte. Larger reads pass this tiny buffer by.
        let mut io = BufReader::with_capacity(1, io);
        self.handshake(io.fill_buf()).await?;
        self.serve_calls(&mut io).await.map_err(io::Error::other)?;

        // Closing a socket with input unread resets it, which can destroy the last responses.
        let linger = async {
            io.shutdown().await?;
            tokio::io::copy(&mut io, &mut tokio::io::sink()).await
        };
        let _ = timeout(GRACE, linger).await;
        Ok(())
    }

    async fn serve_calls(
        self: &Arc<Self>,
        io: impl AsyncRead + AsyncWrite + Unpin,
    ) -> hyper::Result<()> {
        let service = service_fn(|request| gate::handle(Arc::clone(self), request));
        let mut http2 =
            pin!(builder(&self.shared.settings).serve_connection(TokioIo::new(io), service));
        let idle_timeout = if self.admitted { self.shared.settings.idle_timeout } else { GRACE };
        tokio::select! {
            biased;
            result = &mut http2 => return result,
            () = self.shared.draining.cancelled() => {}
            () = self.idle_for(idle_timeout) => {}
        }
        http2.as_mut().graceful_shutdown();
        // A graceful close waits for the peer to answer a ping, which an idle one may never do.
        tokio::select! {
            result = &mut http2 => result,
            () = self.idle_for(self.patience_at_close()) => Ok(()),
        }
    }

    /// A call can end with responses still unsent, for a slow reader to collect.
    fn patience_at_close(&self) -> Duration {
        let activity = self.activity.lock();
        let is_quiet = activity.calls == 0 && activity.last_call_ended.elapsed() >= GRACE;
        if is_quiet || !self.admitted {
            GRACE
        } else {
            self.shared.settings.drain_timeout.max(GRACE)
        }
    }

    /// Completes once the connection has had no call for `time`, from now on. Refused calls do not count.
    async fn idle_for(&self, time: Duration) {
        let mut wait = time;
        while !wait.is_zero() {
            sleep(wait).await;
            let activity = self.activity.lock();
            wait = match activity.calls {
                _ if !self.admitted => Duration::ZERO,
                0 => time.saturating_sub(activity.last_call_ended.elapsed()),
                _ => time,
            };
        }
    }

    pub fn call_began(&self) {
        self.activity.lock().calls += 1;
    }

    pub fn call_ended(&self, now: Instant) {
        let mut activity = self.activity.lock();
        activity.calls -= 1;
        activity.last_call_ended = now;
    }
}

fn builder(settings: &Settings) -> http2::Builder<TokioExecutor> {
    let mut builder = http2::Builder::new(TokioExecutor::new());
    builder
        .timer(TokioTimer::new())
        .initial_stream_window_size(STREAM_WINDOW)
        .initial_connection_window_size(CONNECTION_WINDOW)
        .max_concurrent_streams(settings.max_streams)
        // A client may cancel all its calls at once, before any has been looked at.
        .max_pending_accept_reset_streams(8 * settings.max_streams as usize)
        .max_header_list_size(MAX_METADATA_BYTES)
        .keep_alive_interval(settings.keepalive_interval)
        .keep_alive_timeout(settings.keepalive_timeout)
        .auto_date_header(false);
    builder
}
