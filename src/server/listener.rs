//! Accepts connections, over TCP or a Unix socket.

use std::net::SocketAddr;
use std::time::Duration;
use std::{fmt, io};

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::sleep;
use tracing::warn;

pub trait Socket: AsyncRead + AsyncWrite + Send + Unpin {}

impl<S: AsyncRead + AsyncWrite + Send + Unpin> Socket for S {}

pub type Io = Box<dyn Socket>;

pub enum Listener {
    Tcp(TcpListener, SocketAddr),
    #[cfg(unix)]
    Unix(unix::Listener),
}

impl Listener {
    /// `address` is `HOST:PORT` or `unix:PATH`.
    pub async fn bind(address: &str) -> io::Result<Self> {
        match address.strip_prefix("unix:") {
            #[cfg(unix)]
            Some(path) => unix::Listener::bind(path.into()).await.map(Self::Unix),
            #[cfg(not(unix))]
            Some(_) => Err(io::Error::other("this system has no Unix sockets")),
            None => {
                let listener = TcpListener::bind(address).await?;
                let bound = listener.local_addr()?;
                Ok(Self::Tcp(listener, bound))
            }
        }
    }

    /// Whether only this machine can reach it.
    pub fn is_local(&self) -> bool {
        match self {
            Self::Tcp(_, address) => address.ip().to_canonical().is_loopback(),
            #[cfg(unix)]
            Self::Unix(_) => true,
        }
    }

    /// Also gives the client's address, if it has one.
    pub(super) async fn accept(&self) -> (Io, Option<SocketAddr>) {
        match self {
            Self::Tcp(listener, _) => {
                let socket = accept(listener).await;
                // Otherwise each small response waits for a delayed ACK. It fails only on a socket
                // that has already closed.
                let _ = socket.set_nodelay(true);
                let address = socket.peer_addr().ok();
                (Box::new(socket), address)
            }
            #[cfg(unix)]
            Self::Unix(listener) => (Box::new(persist(|| listener.socket.accept()).await.0), None),
        }
    }
}

impl fmt::Display for Listener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tcp(_, address) => address.fmt(f),
            #[cfg(unix)]
            Self::Unix(listener) => write!(f, "unix:{}", listener.path.display()),
        }
    }
}

pub async fn accept(listener: &TcpListener) -> TcpStream {
    persist(|| listener.accept()).await.0
}

/// Outlasts errors, which mostly mean that the process is out of file descriptors for now.
async fn persist<T, F: Future<Output = io::Result<T>>>(accept: impl Fn() -> F) -> T {
    let mut warned = false;
    loop {
        match accept().await {
            Ok(accepted) => return accepted,
            Err(error) => {
                if !std::mem::replace(&mut warned, true) {
                    warn!(%error, "cannot accept connections for now");
                }
                sleep(Duration::from_millis(50)).await;
            }
        }
    }
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::FileTypeExt;
    use std::path::{Path, PathBuf};
    use std::{fs, io};

    use tokio::net::{UnixListener, UnixStream};

    /// Removes its file when it is dropped.
    pub struct Listener {
        pub socket: UnixListener,
        pub path: PathBuf,
    }

    impl Listener {
        pub async fn bind(path: PathBuf) -> io::Result<Self> {
            // Linux would bind to a name of its own choosing.
            if path.as_os_str().is_empty() {
                return Err(io::Error::other("a path must follow \"unix:\""));
            }
            if is_abandoned(&path).await {
                fs::remove_file(&path)?;
            }
            Ok(Self { socket: UnixListener::bind(&path)?, path })
        }
    }

    /// A server that was killed leaves its socket's file behind.
    async fn is_abandoned(path: &Path) -> bool {
        let is_refused = |error: io::Error| error.kind() == io::ErrorKind::ConnectionRefused;
        fs::symlink_metadata(path).is_ok_and(|file| file.file_type().is_socket())
            && UnixStream::connect(path).await.is_err_and(is_refused)
    }

    impl Drop for Listener {
        fn drop(&mut self) {
            let _ = fs::remove_file(&self.path);
        }
    }
}
