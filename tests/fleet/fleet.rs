//! Three replicas that share a Redis, behind HAProxy with the configuration in `deploy/`.

use std::net::SocketAddr;
use std::process::Command;

use futures_util::future::join_all;
use mulgame::proto::{Query, SolverServiceClient};

use crate::common::Server;
use crate::common::calls::{Client, solve};
use crate::programs::{Daemon, Redis, free_port};

pub struct Fleet {
    /// The balancer's.
    pub address: SocketAddr,
    /// Connected to the balancer.
    pub client: Client,
    pub replicas: Vec<Server>,
    /// Those of each replica.
    pub flags: Vec<String>,
    _balancer: Daemon,
    _redis: Redis,
}

impl Fleet {
    /// `variables` are HAProxy's.
    pub async fn start(flags: &[&str], variables: &[(&str, &str)]) -> Self {
        let redis = Redis::start(&[]);
        let store = redis.url();
        let flags = [flags, &["--store", &store]].concat();
        let mut replicas = Vec::new();
        let mut haproxy = Command::new("haproxy");
        for number in 1..=3 {
            let replica = Server::start(&flags).await;
            haproxy.env(format!("REPLICA_{number}"), replica.address.to_string());
            replicas.push(replica);
        }
        let address = SocketAddr::from(([127, 0, 0, 1], free_port()));
        haproxy.env("BALANCER", address.to_string()).envs(variables.iter().copied());
        haproxy.args(["-db", "-f", concat!(env!("CARGO_MANIFEST_DIR"), "/deploy/haproxy.cfg")]);
        let balancer = Daemon::start(&mut haproxy, address.port());
        let flags = flags.into_iter().map(str::to_owned).collect();
        let client = connect(address);
        Self { address, client, replicas, flags, _balancer: balancer, _redis: redis }
    }

    /// Makes a few calls, none of which may fail, and tells which replicas answered any.
    pub async fn replicas_in_use(&self) -> Vec<bool> {
        let verdicts =
            || join_all(self.replicas.iter().map(async |replica| replica.stats().await.verdicts));
        let before = verdicts().await;
        for _ in 0..30 {
            solve(&self.client, Query::exact(12)).await.unwrap();
        }
        verdicts().await.into_iter().zip(before).map(|(after, before)| after > before).collect()
    }
}

/// A new connection.
pub fn connect(address: SocketAddr) -> Client {
    SolverServiceClient::new(mulgame::endpoint(format!("http://{address}")).unwrap().connect_lazy())
}
