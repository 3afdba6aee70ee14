//! When a call must have ended.

use std::future::pending;
use std::time::{Duration, Instant};

use tokio::time::sleep_until;
use tonic::Status;

use crate::grpc::refusals;

#[derive(Clone, Copy)]
pub struct Deadline(Option<Instant>);

impl Deadline {
    pub fn after(timeout: Option<Duration>) -> Self {
        Self(timeout.and_then(|time| Instant::now().checked_add(time)))
    }

    pub fn instant(self) -> Option<Instant> {
        self.0
    }

    pub fn has_passed(self) -> bool {
        self.0.is_some_and(|deadline| Instant::now() >= deadline)
    }

    pub fn check(self) -> Result<(), Status> {
        if self.has_passed() { Err(refusals::deadline_exceeded()) } else { Ok(()) }
    }

    pub async fn passed(self) -> Status {
        match self.0 {
            Some(deadline) => sleep_until(deadline.into()).await,
            None => pending().await,
        }
        refusals::deadline_exceeded()
    }
}
