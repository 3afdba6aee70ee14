//! Waits between attempts to reach a server that has gone away, for as long as `--retry-for` allows.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use tonic::{Code, Status};

use super::backend::{Backend, error_in};
use super::screen::Screen;

/// The pause before each new attempt doubles, from the first of these to the second.
const PAUSES: [Duration; 2] = [Duration::from_millis(25), Duration::from_secs(1)];

pub struct Outage<'a> {
    backend: &'a Backend,
    screen: &'a Screen,
    /// When calls began to fail, and the next pause. `None` while they succeed.
    state: Option<(Instant, Duration)>,
}

impl<'a> Outage<'a> {
    pub fn new(backend: &'a Backend, screen: &'a Screen) -> Self {
        Self { backend, screen, state: None }
    }

    /// After a call has failed: returns when it is time to try again, or with the reason not to.
    pub async fn wait(&mut self, status: &Status) -> Result<()> {
        let cause = self.backend.explain(status);
        let patience = match self.backend {
            Backend::Remote(server) if may_pass(status) => server.retry_for,
            _ => return Err(cause),
        };
        if self.state.is_none() && !patience.is_zero() {
            self.screen.say(format_args!("{cause}; reconnecting for up to {patience}"));
        }
        let (since, pause) = self.state.unwrap_or((Instant::now(), PAUSES[0]));
        let left = patience.saturating_sub(since.elapsed());
        if left.is_zero() {
            bail!("gave up after {patience} (--retry-for): {cause}");
        }
        self.state = Some((since, PAUSES[1].min(2 * pause)));
        tokio::time::sleep(pause.min(left)).await;
        Ok(())
    }

    /// After the server has answered.
    #[inline]
    pub fn end(&mut self) {
        if self.state.take().is_some() {
            self.screen.say("reconnected");
        }
    }
}

pub fn may_pass(status: &Status) -> bool {
    match error_in(status).as_ref().map(|error| error.reason.as_str()) {
        Some("QUEUE_FULL" | "TOO_MUCH_BUFFERED") => true,
        Some("BUDGET_EXHAUSTED" | "INTERNAL") => false,
        // Besides UNAVAILABLE, these are what tonic makes of a broken connection, and what a proxy
        // makes of a stream that lasts too long for it.
        _ => matches!(
            status.code(),
            Code::Unavailable
                | Code::Unknown
                | Code::Internal
                | Code::Cancelled
                | Code::DeadlineExceeded
        ),
    }
}
