//! Serial work that can stop and go on later, perhaps on another thread.
//!
//! It is written as an `async` block, only so that the compiler keeps its variables between runs.
//! There is no runtime, and nothing to wait for but [`pause`].

use std::future::poll_fn;
use std::mem;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use crate::factor::big::{Stop, Stopped, poll};

/// So many light steps, even if each misses the cache, take under a millisecond.
pub const STEPS_PER_PAUSE: usize = 1024;

pub struct Resumable<T>(Pin<Box<dyn Future<Output = T> + Send>>);

impl<T> Resumable<T> {
    pub fn new(work: impl Future<Output = T> + Send + 'static) -> Self {
        Self(Box::pin(work))
    }

    /// Goes on to the end, or to the first pause at which `stop` is true.
    pub fn run(&mut self, stop: Stop) -> Result<T, Stopped> {
        loop {
            match self.0.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                Poll::Ready(output) => return Ok(output),
                Poll::Pending => poll(stop)?,
            }
        }
    }
}

/// A place where the work may stop.
pub fn pause() -> impl Future<Output = ()> {
    pause_if(true)
}

/// Pauses at one in [`STEPS_PER_PAUSE`] of a loop's steps.
#[inline]
pub fn pause_at(step: usize) -> impl Future<Output = ()> {
    pause_if(step % STEPS_PER_PAUSE == STEPS_PER_PAUSE - 1)
}

#[inline]
pub fn pause_if(mut is_due: bool) -> impl Future<Output = ()> {
    poll_fn(move |_| if mem::take(&mut is_due) { Poll::Pending } else { Poll::Ready(()) })
}
