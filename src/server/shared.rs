//! What every connection needs.

use std::sync::Arc;
use std::time::Duration;

use super::access::Access;
use super::layers::Layers;
use super::metrics::Metrics;
use super::peer::Shutdown;
use super::routes::Routes;

#[derive(Clone, Debug)]
pub struct Settings {
    pub max_message_bytes: usize,
    /// On one connection.
    pub max_streams: u32,
    pub max_connections: usize,
    pub handshake_timeout: Duration,
    pub idle_timeout: Duration,
    pub max_age: Option<Duration>,
    pub max_age_grace: Duration,
    pub keepalive_interval: Duration,
    pub keepalive_timeout: Duration,
    pub drain_delay: Duration,
    pub drain_timeout: Duration,
    /// Whose pages may call the HTTP door, besides its own.
    pub allowed_origins: Vec<String>,
}

pub struct Shared {
    pub settings: Settings,
    pub access: Arc<Access>,
    pub metrics: Arc<Metrics>,
    pub layers: Layers,
    pub routes: Routes,
    pub shutdown: Shutdown,
}
