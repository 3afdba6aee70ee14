//! One connection, from its handshake to its close, whatever protocol it speaks.

use std::future::pending;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::time::{Instant, sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;

use super::access::Identity;
use super::listener::Io;
use super::peer::Peer;
use super::shared::{Settings, Shared};

/// How long a peer with no calls gets to notice that its connection is closing.
const GRACE: Duration = Duration::from_secs(1);

pub struct Connection {
    pub shared: Arc<Shared>,
    pub peer: Peer,
    /// The client should take its next calls elsewhere.
    retiring: CancellationToken,
    activity: Mutex<Activity>,
}

struct Activity {
    calls: usize,
    last_call_ended: Instant,
}

/// Keeps its connection from being idle.
pub struct ActiveCall {
    pub connection: Arc<Connection>,
}

impl Connection {
    pub fn new(shared: Arc<Shared>, is_admitted: bool) -> Arc<Self> {
        let peer = Peer::new(is_admitted, shared.shutdown.child());
        let retiring = peer.shutdown.draining.child_token();
        let activity = Mutex::new(Activity { calls: 0, last_call_ended: Instant::now() });
        Arc::new(Self { shared, peer, retiring, activity })
    }

    /// Completes the TLS handshake, if any, and waits for the client's first byte.
    pub async fn greet(&self, socket: Io, tls: Option<TlsAcceptor>) -> io::Result<Io> {
        let socket = match tls {
            None => socket,
            Some(tls) => {
                let socket = self.handshake(tls.accept(socket)).await?;
                if let Some([certificate, ..]) = socket.get_ref().1.peer_certificates() {
                    self.peer.certificate.get_or_init(|| Identity::of_certificate(certificate));
                }
                Box::new(socket)
            }
        };
        // Larger reads pass this tiny buffer by.
        let mut io = BufReader::with_capacity(1, socket);
        self.handshake(io.fill_buf()).await?;
        Ok(Box::new(io))
    }

    /// A client that has connected may already have sent calls, so a drain gives it a moment.
    pub async fn handshake<T>(&self, step: impl Future<Output = io::Result<T>>) -> io::Result<T> {
        let allowed = self.unless_refused(self.shared.settings.handshake_timeout);
        let drained = async {
            self.peer.shutdown.draining.cancelled().await;
            sleep(GRACE).await;
        };
        tokio::select! {
            result = timeout(allowed, step) => result?,
            () = drained => Err(io::Error::other("the server is shutting down")),
        }
    }

    pub fn begin_call(self: &Arc<Self>) -> ActiveCall {
        self.activity.lock().calls += 1;
        ActiveCall { connection: Arc::clone(self) }
    }

    /// Completes when it is time to ask the client to leave: the server drains, or the connection
    /// is idle, old or past the limit.
    pub async fn should_close(&self) {
        tokio::select! {
            () = self.retiring.cancelled() => {}
            () = self.idle_for(self.unless_refused(self.shared.settings.idle_timeout)) => {}
        }
    }

    /// Completes when a client that was asked to leave, and has no call, has had time enough.
    pub async fn must_close(&self) {
        // A call can end with a response still unsent, for a slow reader to collect.
        let is_quiet = {
            let activity = self.activity.lock();
            activity.calls == 0 && activity.last_call_ended.elapsed() >= GRACE
        };
        let patience = if is_quiet { GRACE } else { self.shared.settings.drain_timeout.max(GRACE) };
        self.idle_for(self.unless_refused(patience)).await;
    }

    /// Retires the connection at its maximum age, and drains it after the grace period. Completes
    /// when even that has not closed it.
    pub async fn outlived(&self) {
        let Settings { max_age, max_age_grace, drain_timeout, .. } = self.shared.settings;
        let Some(max_age) = max_age else { return pending().await };
        // So that connections that opened together do not all close together.
        sleep(max_age.mul_f64(0.9 + 0.2 * fastrand::f64())).await;
        self.retiring.cancel();
        sleep(max_age_grace).await;
        self.peer.shutdown.draining.cancel();
        sleep(drain_timeout).await;
        self.peer.shutdown.cancelled.cancel();
        sleep(GRACE).await;
    }

    /// A connection past the limit gets only a moment for anything.
    fn unless_refused(&self, time: Duration) -> Duration {
        if self.peer.is_admitted { time } else { GRACE }
    }

    /// Completes once there has been no call for `time`, from now on. Past the limit, calls do not
    /// count.
    async fn idle_for(&self, time: Duration) {
        let mut wait = time;
        while !wait.is_zero() {
            sleep(wait).await;
            let activity = self.activity.lock();
            wait = match activity.calls {
                _ if !self.peer.is_admitted => Duration::ZERO,
                0 => time.saturating_sub(activity.last_call_ended.elapsed()),
                _ => time,
            };
        }
    }
}

impl Drop for ActiveCall {
    fn drop(&mut self) {
        let mut activity = self.connection.activity.lock();
        activity.calls -= 1;
        if activity.calls == 0 {
            activity.last_call_ended = Instant::now();
        }
    }
}

/// Closing a socket with input unread resets it, which can destroy the last responses.
pub async fn linger(mut io: Io) {
    let read_to_end = async {
        io.shutdown().await?;
        tokio::io::copy(&mut io, &mut tokio::io::sink()).await
    };
    let _ = timeout(GRACE, read_to_end).await;
}
