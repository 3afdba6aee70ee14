//! The door for HTTP/1.1 and HTTP/2: Connect's unary calls, the page and `/healthz`.

mod assets;
mod exchange;
mod head;
mod json;
mod origins;
mod response;
mod upload;

use std::convert::Infallible;
use std::io;
use std::pin::pin;
use std::sync::Arc;

use http::header::{ALLOW, CONTENT_LENGTH, X_CONTENT_TYPE_OPTIONS};
use http::{HeaderValue, Method, Request, StatusCode};
use hyper::body::{Body, Incoming};
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto::Builder;
use tonic::Code;

pub use origins::parse_origin;

use super::connection::Connection;
use super::listener::Io;
use super::rpc::{Rpc, Service};
use super::shared::Settings;
use response::Response;

/// Browsers also send the cookies of every other service on the same host.
const MAX_HEAD_BYTES: usize = 64 << 10;

pub async fn serve(io: Io, connection: &Arc<Connection>) -> io::Result<()> {
    let service = service_fn(|request| {
        let connection = Arc::clone(connection);
        async move { Ok::<_, Infallible>(respond(&connection, request).await) }
    });
    let builder = builder(&connection.shared.settings);
    let mut requests = pin!(builder.serve_connection(TokioIo::new(io), service));
    tokio::select! {
        biased;
        result = requests.as_mut() => return result.map_err(io::Error::other),
        () = connection.should_close() => {}
    }
    requests.as_mut().graceful_shutdown();
    tokio::select! {
        biased;
        result = requests => result.map_err(io::Error::other),
        () = connection.must_close() => Ok(()),
    }
}

fn builder(settings: &Settings) -> Builder<TokioExecutor> {
    let mut builder = Builder::new(TokioExecutor::new());
    // hyper's timeout for headers would also close a connection between two requests. One whose
    // headers never end is idle, and is closed as such.
    builder.http1().header_read_timeout(None).max_buf_size(MAX_HEAD_BYTES);
    builder
        .http2()
        .timer(TokioTimer::new())
        .max_concurrent_streams(settings.max_streams)
        .max_header_list_size(MAX_HEAD_BYTES as u32)
        .max_send_buf_size(response::CHUNK_BYTES)
        .keep_alive_interval(settings.keepalive_interval)
        .keep_alive_timeout(settings.keepalive_timeout);
    builder
}

async fn respond(connection: &Arc<Connection>, request: Request<Incoming>) -> Response {
    let _active = connection.begin_call();
    let is_head = request.method() == Method::HEAD;
    let mut response = match origins::check(&request, &connection.shared.settings.allowed_origins) {
        Ok(permit) => permit.grant(route(connection, request).await),
        Err(status) => response::error(&status),
    };
    response.headers_mut().insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    // hyper does this only for HTTP/1.1.
    if is_head && let Some(length) = std::mem::take(response.body_mut()).size_hint().exact() {
        response.headers_mut().insert(CONTENT_LENGTH, length.into());
    }
    response
}

async fn route(connection: &Arc<Connection>, request: Request<Incoming>) -> Response {
    let path = request.uri().path();
    let rpc = Rpc::at(path);
    if rpc.service() != Service::Unknown {
        return match *request.method() {
            Method::POST => exchange::serve(connection.begin_call(), rpc, request).await,
            Method::OPTIONS => origins::preflight(),
            _ => wrong_method("POST"),
        };
    }
    let found = match path {
        "/healthz" => Some(health(connection.shared.routes.health.is_serving())),
        _ => assets::at(path),
    };
    match (found, request.method()) {
        (Some(response), &Method::GET | &Method::HEAD) => response,
        (Some(_), _) => wrong_method("GET, HEAD"),
        // A browser shows the 404 to a script only if its preflight succeeds.
        (None, &Method::OPTIONS) => origins::preflight(),
        (None, _) => {
            let message = "there is no such path; a call's is /mulgame.v1.SolverService/METHOD";
            response::refuse(StatusCode::NOT_FOUND, Code::Unimplemented, message)
        }
    }
}

fn health(is_serving: bool) -> Response {
    let (status, text) = if is_serving {
        (StatusCode::OK, r#"{"status":"SERVING"}"#)
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, r#"{"status":"NOT_SERVING"}"#)
    };
    response::whole(status, response::JSON, text)
}

fn wrong_method(allowed: &'static str) -> Response {
    let message = format_args!("this path takes {allowed}");
    let mut response =
        response::refuse(StatusCode::METHOD_NOT_ALLOWED, Code::Unimplemented, message);
    response.headers_mut().insert(ALLOW, HeaderValue::from_static(allowed));
    response
}
