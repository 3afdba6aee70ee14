//! A folder of secrets, and commands that run in it.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

use crate::common::certificates::Authority;
use crate::common::{Finished, Server, finish, mulgame};

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        fs::write(self.path(name), text).unwrap();
    }

    /// Writes `ca`, and from it `cert` and `key` for loopback, each after `prefix`.
    pub fn issue(&self, prefix: &str) {
        let [ca, cert, key] =
            ["ca", "cert", "key"].map(|name| self.path(&format!("{prefix}{name}")));
        let authority = Authority::new(prefix);
        authority.write(ca);
        authority.issue(cert, key);
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = mulgame();
        command.args(line.split_whitespace()).current_dir(&self.0);
        command
    }

    pub async fn serve(&self, flags: &str) -> Server {
        Server::spawn(&mut self.command(&format!("serve {flags}"))).await
    }

    pub fn ask(&self, server: &Server, line: &str) -> Finished {
        finish(&mut self.command(&format!("{line} --server {}", server.address)), "")
    }
}
