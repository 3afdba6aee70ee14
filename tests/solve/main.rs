//! `mulgame solve` and `mulgame survey`, through the real binary and real servers.

#[path = "../common/mod.rs"]
mod common;

mod arguments;
mod doubts;
mod files;
mod formats;
mod forms;
mod servers;
mod surveys;

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use common::{Finished, mulgame, run};

/// Runs `mulgame solve` with `flags`, which are split at spaces.
fn solve(flags: &str, stdin: impl AsRef<[u8]>) -> Finished {
    run(&["solve"].into_iter().chain(flags.split(' ')).collect::<Vec<_>>(), stdin)
}

/// The rows of CSV output, without its header.
fn cells(output: &str) -> Vec<Vec<String>> {
    csv::Reader::from_reader(output.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// A run that is fed and read a little at a time. Killed when it is dropped.
struct Session {
    child: Child,
    output: Option<BufReader<ChildStdout>>,
}

impl Session {
    fn start(flags: &str) -> Self {
        let mut command = mulgame();
        command.arg("solve").args(flags.split(' '));
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        Self { output: child.stdout.take().map(BufReader::new), child }
    }

    fn send(&mut self, text: &str) -> std::io::Result<()> {
        self.child.stdin.as_mut().unwrap().write_all(text.as_bytes())
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        self.output.as_mut().unwrap().read_line(&mut line).unwrap();
        line
    }

    /// Ends the input, and gives what has not been read.
    fn finish(mut self) -> Finished {
        self.child.stdin = None;
        let (mut stdout, mut stderr) = (String::new(), String::new());
        if let Some(output) = &mut self.output {
            output.read_to_string(&mut stdout).unwrap();
        }
        self.child.stderr.take().unwrap().read_to_string(&mut stderr).unwrap();
        Finished { code: self.child.wait().unwrap().code(), stdout, stderr }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
