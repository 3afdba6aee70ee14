//! A server with `--http-listen`, and plain HTTP to it.

use std::net::SocketAddr;

use bytes::Bytes;
use http::{HeaderMap, Request, Version};
use http_body_util::{BodyExt, Full};
use hyper::client::conn::{http1, http2};
use hyper_util::rt::{TokioExecutor, TokioIo};
use serde_json::Value;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;

use crate::common::{PATIENCE, Server};

pub const VERSIONS: [Version; 2] = [Version::HTTP_11, Version::HTTP_2];
pub const EASY: &str = r#"{"query": {"game": "GAME_REACH", "target": "1000"}}"#;

pub struct Http {
    pub server: Server,
    pub address: SocketAddr,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Http {
    pub async fn start(args: &[&str]) -> Self {
        let server = Server::start(&[&["--http-listen", "127.0.0.1:0"], args].concat()).await;
        let line = server.logged("serving HTTP").await;
        Self { server, address: line.split_once("address=").unwrap().1.parse().unwrap() }
    }

    pub async fn connect(&self) -> TcpStream {
        TcpStream::connect(self.address).await.unwrap()
    }

    pub async fn send(&self, request: Request<Bytes>) -> Reply {
        self.send_as(Version::HTTP_11, request).await
    }

    pub async fn send_as(&self, version: Version, request: Request<Bytes>) -> Reply {
        send_over(self.connect().await, version, request).await
    }

    /// Opens a call to `Solve` over HTTP/1.1. `rest` has more headers, and any of the body.
    pub async fn begin(&self, rest: &str) -> TcpStream {
        let head = "POST /mulgame.v1.SolverService/Solve HTTP/1.1\r\nhost: localhost\r\n\
                    connection: close\r\ncontent-type: application/json\r\n";
        let mut socket = self.connect().await;
        socket.write_all(format!("{head}{rest}").as_bytes()).await.unwrap();
        socket
    }
}

pub async fn read_all(mut socket: TcpStream) -> String {
    let mut text = String::new();
    timeout(PATIENCE, socket.read_to_string(&mut text)).await.unwrap().unwrap();
    text
}

pub async fn send_over(
    socket: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    version: Version,
    request: Request<Bytes>,
) -> Reply {
    let (io, mut request) = (TokioIo::new(socket), request.map(Full::new));
    let response = if version == Version::HTTP_2 {
        *request.uri_mut() = format!("http://localhost{}", request.uri()).parse().unwrap();
        let (mut sender, connection) = http2::handshake(TokioExecutor::new(), io).await.unwrap();
        tokio::spawn(connection);
        sender.send_request(request).await
    } else {
        let (mut sender, connection) = http1::handshake(io).await.unwrap();
        tokio::spawn(connection);
        sender.send_request(with(request, "host", "localhost")).await
    };
    let (head, body) = response.unwrap().into_parts();
    let body = body.collect().await.unwrap().to_bytes();
    Reply { status: head.status.as_u16(), headers: head.headers, body }
}

pub fn bare(method: &str, path: &str) -> Request<Bytes> {
    Request::builder().method(method).uri(path).body(Bytes::new()).unwrap()
}

/// A call in JSON.
pub fn call(method: &str, body: impl Into<Bytes>) -> Request<Bytes> {
    let request = bare("POST", &format!("/mulgame.v1.SolverService/{method}"));
    with(request.map(|_| body.into()), "content-type", "application/json")
}

pub fn with<B>(mut request: Request<B>, name: &'static str, value: &str) -> Request<B> {
    request.headers_mut().insert(name, value.parse().unwrap());
    request
}

impl Reply {
    pub fn json(&self) -> Value {
        assert_eq!(self.headers["content-type"], "application/json");
        serde_json::from_slice(&self.body).unwrap()
    }

    #[track_caller]
    pub fn assert_error(&self, status: u16, code: &str, text: &str) {
        let error = self.json();
        assert_eq!((self.status, error["code"].as_str()), (status, Some(code)), "{error}");
        assert!(error["message"].as_str().unwrap().contains(text), "{error}");
    }
}
