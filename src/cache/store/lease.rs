//! Lets one of the replicas that share a store factor a target, while the others wait for it.
//!
//! A lease only saves work. Two holders at once, as during an outage, merge their records.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::connection::Connection;
use super::link::{Access, Link};

/// How long a lease outlives its last renewal, and so a holder that has died.
const LIFETIME: Duration = Duration::from_secs(3);
/// Several renewals in a row may be late before the lease is lost.
const RENEWAL_PAUSE: Duration = Duration::from_millis(750);

/// The answer to [`Store::claim`](super::Store::claim).
#[must_use]
pub enum Claim {
    /// Factor the target. Its last holder may have finished, so load its record first.
    Granted(Lease),
    /// Another process is factoring it.
    HeldElsewhere,
}

/// The right to factor a target. It renews itself, and is given up soon after it is dropped.
pub struct Lease(Option<Renewal>);

struct Renewal {
    /// Dropped to end the task.
    held: oneshot::Sender<()>,
    task: JoinHandle<()>,
}

impl Lease {
    /// Gives the lease up, and waits until the store knows or has failed.
    pub async fn release(self) {
        if let Some(Renewal { held, task }) = self.0 {
            drop(held);
            let _ = task.await;
        }
    }
}

pub async fn claim(link: &Arc<Link>, target: String) -> Claim {
    if !link.is_shared() {
        return Claim::Granted(Lease(None));
    }
    let holder = Holder { link: Arc::clone(link), target, id: fastrand::u128(..).to_string() };
    let (answer, granted) = oneshot::channel();
    let (held, dropped) = oneshot::channel();
    // The task also makes the first request, so that a cancelled claim leaves no lease behind.
    let task = tokio::spawn(holder.run(answer, dropped));
    match granted.await {
        Ok(false) => Claim::HeldElsewhere,
        _ => Claim::Granted(Lease(Some(Renewal { held, task }))),
    }
}

struct Holder {
    link: Arc<Link>,
    target: String,
    id: String,
}

impl Holder {
    async fn run(self, answer: oneshot::Sender<bool>, mut dropped: oneshot::Receiver<()>) {
        let granted = self.hold_for(LIFETIME).await;
        let _ = answer.send(granted);
        if granted {
            // A lease that was granted or lost during an outage is taken here once it is free.
            while timeout(RENEWAL_PAUSE, &mut dropped).await.is_err() {
                self.hold_for(LIFETIME).await;
            }
            self.hold_for(Duration::ZERO).await;
        }
    }

    /// False only if the store says that someone else holds the lease.
    async fn hold_for(&self, time: Duration) -> bool {
        let hold = |connection: Arc<Connection>| async move {
            connection.hold_lease(&self.target, &self.id, time).await
        };
        let held = self.link.run(Access::Write, hold).await;
        if held == Some(true) {
            self.link.note_success(Access::Write);
        }
        held.unwrap_or(true)
    }
}
