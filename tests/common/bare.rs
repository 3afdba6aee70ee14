//! A bare HTTP/2 client. It enforces no deadline, sends any bytes, and reads only when it is told to.

use std::net::SocketAddr;

use bytes::{Buf, Bytes};
use h2::client::{Builder, ResponseFuture, SendRequest};
use h2::{Ping, SendStream};
use http::{HeaderMap, Request, StatusCode};
use prost::Message;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tonic::Status;

#[derive(Clone)]
pub struct Bare(SendRequest<Bytes>);

/// A whole response.
pub struct Reply {
    pub http_status: StatusCode,
    pub body: Vec<u8>,
    /// Or the headers, if nothing follows them.
    pub trailers: HeaderMap,
}

impl Bare {
    pub async fn connect(address: SocketAddr) -> Self {
        Self::over(TcpStream::connect(address).await.unwrap()).await.unwrap()
    }

    /// Waits to hear from the server, as gRPC's libraries do.
    pub async fn over(
        socket: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    ) -> Result<Self, h2::Error> {
        let handshake = Builder::new().initial_connection_window_size(1 << 30).handshake(socket);
        let (client, mut connection) = handshake.await?;
        let mut pings = connection.ping_pong().unwrap();
        tokio::spawn(connection);
        pings.ping(Ping::opaque()).await?;
        Ok(Self(client))
    }

    pub async fn open(
        &self,
        head: http::request::Builder,
    ) -> Result<(ResponseFuture, SendStream<Bytes>), h2::Error> {
        self.0.clone().ready().await?.send_request(head.body(()).unwrap(), false)
    }

    pub async fn call(&self, head: http::request::Builder, body: impl Into<Bytes>) -> Reply {
        let (response, mut requests) = self.open(head).await.unwrap();
        // The server may already have answered.
        let _ = requests.send_data(body.into(), true);
        Reply::read(response).await.unwrap()
    }
}

impl Reply {
    pub async fn read(response: ResponseFuture) -> Result<Self, h2::Error> {
        let (head, mut stream) = response.await?.into_parts();
        let mut body = Vec::new();
        while let Some(data) = stream.data().await.transpose()? {
            stream.flow_control().release_capacity(data.len())?;
            body.extend(data);
        }
        let trailers = stream.trailers().await?.unwrap_or(head.headers);
        Ok(Self { http_status: head.status, body, trailers })
    }

    pub fn status(&self) -> Status {
        Status::from_header_map(&self.trailers).unwrap()
    }

    pub fn messages<M: Message + Default>(&self) -> Vec<M> {
        let (mut rest, mut messages) = (&self.body[..], Vec::new());
        while !rest.is_empty() {
            assert_eq!(rest.get_u8(), 0);
            let length = rest.get_u32() as usize;
            messages.push(M::decode(rest.split_off(..length).unwrap()).unwrap());
        }
        messages
    }
}

/// `method` is the solver's, unless it names its service.
pub fn head(method: &str) -> http::request::Builder {
    let service = if method.contains('/') { "" } else { "mulgame.v1.SolverService/" };
    Request::post(format!("http://localhost/{service}{method}"))
        .header("content-type", "application/grpc")
        .header("te", "trailers")
}

pub fn with_prefix(flag: u8, bytes: &[u8]) -> Vec<u8> {
    [&[flag], &(bytes.len() as u32).to_be_bytes()[..], bytes].concat()
}

pub fn framed(message: &impl Message) -> Vec<u8> {
    with_prefix(0, &message.encode_to_vec())
}

/// Its call needs `grpc-encoding: gzip`.
pub fn gzipped(message: &impl Message) -> Vec<u8> {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    std::io::Write::write_all(&mut gzip, &message.encode_to_vec()).unwrap();
    with_prefix(1, &gzip.finish().unwrap())
}
