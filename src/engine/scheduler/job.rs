//! The handle by which async code waits for a job.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use tokio::sync::oneshot;

use super::share::CallShare;
use super::workers::{Ticket, Worker, Workers};
use crate::engine::error::Error;

/// A job that is waiting or running, whether or not this is polled. Dropping this stops it.
pub struct Job<T> {
    workers: Arc<Workers>,
    ticket: Arc<Ticket>,
    result: oneshot::Receiver<T>,
}

impl<T: Send + 'static> Job<T> {
    /// Calls `step` once a turn, until it gives a result.
    pub(super) fn start(
        workers: &Arc<Workers>,
        ticket: Ticket,
        mut step: impl FnMut(&Worker) -> Option<T> + Send + 'static,
    ) -> Self {
        let (sender, result) = oneshot::channel();
        let (ticket, mut sender) = (Arc::new(ticket), Some(sender));
        let step = move |worker: &Worker| {
            let Some(value) = step(worker) else { return worker.is_abandoned() };
            let _ = sender.take().map(|sender| sender.send(value));
            true
        };
        workers.submit(Arc::clone(&ticket), Box::new(step));
        Self { workers: Arc::clone(workers), ticket, result }
    }
}

impl<T> Job<T> {
    /// Tells it to stop. Awaiting it then waits until it has.
    pub fn stop(&self) {
        self.workers.abandon(&self.ticket);
    }

    pub(super) fn reassign(&self, call: &Arc<CallShare>) {
        self.workers.reassign(&self.ticket, call);
    }
}

impl<T> Future for Job<T> {
    type Output = Result<T, Error>;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        Poll::Ready(ready!(Pin::new(&mut self.result).poll(cx)).map_err(|_| Error::panicked()))
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        if !self.result.is_terminated() {
            self.stop();
        }
    }
}
