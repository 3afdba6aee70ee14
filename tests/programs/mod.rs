//! Real servers for the tests, on free loopback ports. Each is killed when it is dropped.

#![allow(dead_code, reason = "each test binary uses a part of this module")]

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use redis::FromRedisValue;
use tempfile::TempDir;

pub fn free_port() -> u16 {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// A running program that listens on a port.
pub struct Daemon(Child);

impl Daemon {
    pub fn start(command: &mut Command, port: u16) -> Self {
        let name = command.get_program().to_owned();
        let child = command.stdout(Stdio::null()).spawn();
        let mut daemon = Self(child.unwrap_or_else(|error| panic!("cannot run {name:?}: {error}")));
        let deadline = Instant::now() + Duration::from_secs(30);
        while TcpStream::connect(("127.0.0.1", port)).is_err() {
            assert_eq!(daemon.0.try_wait().unwrap(), None, "{name:?} exited");
            assert!(Instant::now() < deadline, "{name:?} never listened");
            sleep(Duration::from_millis(10));
        }
        daemon
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// A `redis-server` that can be stopped and started again on the same port.
pub struct Redis {
    daemon: Option<Daemon>,
    port: u16,
    options: Vec<String>,
    directory: TempDir,
}

impl Redis {
    pub fn start(options: &[&str]) -> Self {
        let mut redis = Self {
            daemon: None,
            port: free_port(),
            options: options.iter().map(|&option| option.into()).collect(),
            directory: TempDir::new().unwrap(),
        };
        redis.restart();
        redis
    }

    /// Starts a server that also speaks TLS on `port`. Its self-signed certificate for 127.0.0.1
    /// is left in `directory` as `cert.pem`.
    pub fn start_with_tls(port: u16, directory: &Path) -> Self {
        let identity = rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap();
        let (cert, key) = (directory.join("cert.pem"), directory.join("key.pem"));
        fs::write(&cert, identity.cert.pem()).unwrap();
        fs::write(&key, identity.signing_key.serialize_pem()).unwrap();
        let options = [
            ["--tls-port", &port.to_string()],
            ["--tls-cert-file", cert.to_str().unwrap()],
            ["--tls-key-file", key.to_str().unwrap()],
            ["--tls-auth-clients", "no"],
        ];
        Self::start(options.as_flattened())
    }

    pub fn stop(&mut self) {
        self.daemon = None;
    }

    /// The new server is empty, unless the old one was told to `SAVE`.
    pub fn restart(&mut self) {
        self.stop();
        let mut command = Command::new("redis-server");
        command.args(["--bind", "127.0.0.1", "--port", &self.port.to_string(), "--save", ""]);
        command.args(&self.options).current_dir(&self.directory);
        self.daemon = Some(Daemon::start(&mut command, self.port));
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    pub fn run<T: FromRedisValue>(&self, command: &[&str]) -> T {
        let mut connection = redis::Client::open(self.url()).unwrap().get_connection().unwrap();
        redis::Cmd::new().arg(command).query(&mut connection).unwrap()
    }
}
