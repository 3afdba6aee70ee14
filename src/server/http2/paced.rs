//! A socket that is read in turns.
//!
//! h2 parses all that it can read before anything else runs on its thread, and a frame of a few
//! bytes takes some 300 until its call gathers it. A turn bounds both that time and that memory.

use std::io::{self, IoSlice};
use std::pin::{Pin, pin};
use std::task::{Context, Poll, ready};

use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::task::yield_now;
use tokio::time::Instant;

use crate::server::listener::Io;

const TURN_BYTES: usize = 64 << 10;

pub struct Paced<'a> {
    io: &'a mut Io,
    last_read: &'a Mutex<Instant>,
    read_this_turn: usize,
}

impl<'a> Paced<'a> {
    pub fn new(io: &'a mut Io, last_read: &'a Mutex<Instant>) -> Self {
        Self { io, last_read, read_this_turn: 0 }
    }
}

impl AsyncRead for Paced<'_> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let read_before = std::mem::take(&mut self.read_this_turn);
        if read_before >= TURN_BYTES {
            // Unlike waking the task at once, this first looks for other sockets that are ready.
            ready!(pin!(yield_now()).poll(cx));
        }
        let filled = buffer.filled().len();
        ready!(Pin::new(&mut self.io).poll_read(cx, buffer))?;
        self.read_this_turn = read_before + buffer.filled().len() - filled;
        *self.last_read.lock() = Instant::now();
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Paced<'_> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.io).poll_write(cx, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.io).poll_write_vectored(cx, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.io.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.io).poll_shutdown(cx)
    }
}
