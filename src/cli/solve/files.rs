//! Opens the input and the output, and keeps them apart.

use std::fs::File;
use std::io::{self, IsTerminal, Seek, Write};
use std::path::Path;
use std::sync::Arc;
use std::thread;

use anyhow::{Context, Result, ensure};
use futures_util::{Stream, stream};
use same_file::Handle;
use tokio::sync::mpsc;

use super::input::{Options, Reader};
use super::progress::{Feed, Progress};
use super::row::Row;
use crate::cli::stdout;

const READ_BYTES: usize = 1 << 16;

#[derive(Clone)]
pub struct Input {
    handle: Arc<Handle>,
    name: String,
    /// Known for a regular file.
    bytes: Option<u64>,
}

impl Input {
    pub fn open(path: &Path) -> Result<Self> {
        let (handle, name) = match path.as_os_str() == "-" {
            true => (Handle::stdin(), "standard input".to_owned()),
            false => (Handle::from_path(path), format!("{path:?}")),
        };
        let handle = handle.with_context(|| format!("cannot read {name}"))?;
        let metadata = handle.as_file().metadata().ok().filter(|metadata| metadata.is_file());
        Ok(Self { handle: Arc::new(handle), name, bytes: metadata.map(|metadata| metadata.len()) })
    }

    pub fn feed(&self) -> Feed {
        match self.bytes {
            Some(_) => Feed::File,
            None if self.handle.as_file().is_terminal() => Feed::Typed,
            None => Feed::Pipe,
        }
    }

    /// Reads on a thread of its own, a block or two ahead.
    pub fn blocks(
        &self,
        options: Options,
        progress: Progress,
    ) -> impl Stream<Item = Result<Vec<Row>>> + use<> {
        let (sender, mut receiver) = mpsc::channel(2);
        let input = self.clone();
        thread::spawn(move || {
            let read =
                input.read(options, &progress, |rows| sender.blocking_send(Ok(rows)).is_ok());
            if let Err(error) = read.with_context(|| format!("cannot read {}", input.name)) {
                let _ = sender.blocking_send(Err(error));
            }
        });
        stream::poll_fn(move |cx| receiver.poll_recv(cx))
    }

    /// Stops early if `take` returns false.
    fn read(
        &self,
        options: Options,
        progress: &Progress,
        mut take: impl FnMut(Vec<Row>) -> bool,
    ) -> Result<()> {
        let mut file = self.handle.as_file();
        let buffered = io::BufReader::with_capacity(READ_BYTES, file);
        let mut reader = Reader::new(buffered, options, |warning| progress.screen.say(warning))?;
        let mut rows_read = 0;
        while let Some(rows) = reader.next_block()? {
            rows_read += rows.len() as u64;
            if let Some(bytes) = self.bytes {
                let share_read = file.stream_position()? as f64 / bytes.max(1) as f64;
                progress.expect((rows_read as f64 / share_read) as u64);
            }
            if !take(rows) {
                break;
            }
        }
        Ok(())
    }
}

pub struct Output {
    /// `None` for standard output.
    file: Option<File>,
    name: String,
}

impl Output {
    /// `None` stands for standard output. Refuses to be the input, under whatever name.
    pub fn create(path: Option<&Path>, input: Option<&Input>) -> Result<Self> {
        let name = path.map_or_else(|| "standard output".to_owned(), |path| format!("{path:?}"));
        // A terminal may be both, and opening a named pipe just to compare it would block.
        if let Some(input) = input.filter(|input| input.bytes.is_some())
            && path.is_none_or(Path::is_file)
            && let Ok(existing) = path.map_or_else(Handle::stdout, Handle::from_path)
        {
            ensure!(existing != *input.handle, "{name} is the input file; write to another");
        }
        let file = path.map(File::create).transpose();
        Ok(Self { file: file.with_context(|| format!("cannot write {name}"))?, name })
    }

    pub fn write(&mut self, lines: &[u8]) -> Result<()> {
        let written = match &mut self.file {
            Some(file) => file.write_all(lines),
            None => stdout::write_lines(lines),
        };
        written.with_context(|| format!("cannot write {}", self.name))
    }
}
