//! Runs the real binary, and makes numbers to ask it about.

// Each test binary uses its own part of this.
#![allow(dead_code)]

pub mod bare;
pub mod calls;
pub mod certificates;
pub mod numbers;
mod server;

use std::io::Write;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

pub use server::Server;

/// How long a test waits for what must happen. It catches hangs, and measures no speed.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// The binary, with none of this process's settings but the choice of kernel.
pub fn mulgame() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_mulgame"));
    for (name, _) in std::env::vars_os() {
        if name
            .to_str()
            .is_some_and(|name| name.starts_with("MULGAME_") && name != "MULGAME_KERNEL")
        {
            command.env_remove(name);
        }
    }
    command.env_remove("RUST_LOG");
    command
}

#[derive(Debug)]
pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// Runs a command of the binary to its end.
pub fn run(args: &[&str], stdin: impl AsRef<[u8]>) -> Finished {
    finish(mulgame().args(args), stdin)
}

pub fn finish(command: &mut Command, stdin: impl AsRef<[u8]>) -> Finished {
    let mut child = command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut pipe, input) = (child.stdin.take().unwrap(), stdin.as_ref().to_vec());
    // The command may rightly exit without reading.
    thread::spawn(move || pipe.write_all(&input));
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Finished {
        code: output.status.code(),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

/// Polls until `check` gives something.
pub async fn eventually<T>(what: &str, mut check: impl AsyncFnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = check().await {
            return found;
        }
        assert!(start.elapsed() < PATIENCE, "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}
