//! A `mulgame serve` process on a free loopback port.

use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;

use mulgame::proto::{GetStatsRequest, GetStatsResponse, SolverServiceClient};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tonic::transport::Channel;

use super::calls::Client;
use super::{eventually, mulgame};

/// Killed when it is dropped.
pub struct Server {
    child: Child,
    log: Arc<Mutex<String>>,
    pub address: SocketAddr,
    metrics_address: SocketAddr,
}

impl Server {
    pub async fn start(args: &[&str]) -> Self {
        Self::spawn(mulgame().arg("serve").args(args)).await
    }

    /// `command` must run `mulgame serve`. A `--listen` flag in it overrides the free port.
    pub async fn spawn(command: &mut Command) -> Self {
        command.env("MULGAME_LISTEN", "127.0.0.1:0").env("MULGAME_METRICS_LISTEN", "127.0.0.1:0");
        let mut child = command.stdin(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stderr.take().unwrap()).lines();
        let log = Arc::new(Mutex::new(String::new()));
        let shared = Arc::clone(&log);
        thread::spawn(move || {
            lines.map_while(Result::ok).for_each(|line| *shared.lock().unwrap() += &(line + "\n"))
        });

        let unknown = SocketAddr::from(([127, 0, 0, 1], 0));
        let mut server = Self { child, log, address: unknown, metrics_address: unknown };
        eventually("the server listens", async || {
            assert!(server.is_running(), "the server exited: {}", server.log());
            server.log().contains("listening").then_some(())
        })
        .await;
        server.address = address_in(&server.logged("listening").await);
        server.metrics_address = address_in(&server.logged("serving metrics").await);
        server
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// A new connection.
    pub async fn channel(&self) -> Channel {
        mulgame::endpoint(self.url()).unwrap().connect().await.unwrap()
    }

    pub async fn client(&self) -> Client {
        SolverServiceClient::new(self.channel().await)
    }

    pub async fn stats(&self) -> GetStatsResponse {
        self.client().await.get_stats(GetStatsRequest {}).await.unwrap().into_inner()
    }

    pub async fn metrics(&self) -> String {
        let mut socket = TcpStream::connect(self.metrics_address).await.unwrap();
        socket.write_all(b"GET /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n").await.unwrap();
        let mut response = String::new();
        socket.read_to_string(&mut response).await.unwrap();
        assert!(response.starts_with("HTTP/1.1 200"), "{response}");
        response.split_once("\r\n\r\n").unwrap().1.to_owned()
    }

    /// The sum of the series of this name whose lines contain each of `labels`.
    pub async fn metric(&self, name: &str, labels: &[&str]) -> f64 {
        let text = self.metrics().await;
        assert!(text.contains(name), "no {name} in {text}");
        let named = text.lines().filter(|line| line.split(['{', ' ']).next() == Some(name));
        let series = named.filter(|line| labels.iter().all(|label| line.contains(label)));
        series.map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap()).sum()
    }

    pub async fn wait_for_metric(&self, name: &str, labels: &[&str], value: u32) {
        let reached = async || (self.metric(name, labels).await == f64::from(value)).then_some(());
        eventually(&format!("{name}{labels:?} is {value}"), reached).await;
    }

    pub fn log(&self) -> String {
        self.log.lock().unwrap().clone()
    }

    /// Waits for a line of the log that contains `text`.
    pub async fn logged(&self, text: &str) -> String {
        let find = async || self.log().lines().find(|line| line.contains(text)).map(str::to_owned);
        eventually(&format!("{text:?} is logged"), find).await
    }

    #[cfg(unix)]
    pub fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.child), signal)
            .unwrap();
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    pub async fn exit_code(&mut self) -> Option<i32> {
        eventually("the server exits", async || self.child.try_wait().unwrap()).await.code()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Reads a text or a JSON log line.
fn address_in(line: &str) -> SocketAddr {
    let value = line.split_once("address").unwrap().1.trim_start_matches(['=', '"', ':']);
    value.split([' ', '"']).next().unwrap().parse().unwrap()
}
