//! Serves `/metrics` over HTTP/1.1.

use std::sync::Arc;
use std::time::Duration;

use http::header::CONTENT_TYPE;
use http::{Request, Response, StatusCode};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::time::timeout;

use super::registry::Metrics;
use crate::server::listener::accept;

// Scrapers are few and quick, and must not be able to use up the file descriptors.
const MAX_CONNECTIONS: usize = 32;
const MAX_LIFE: Duration = Duration::from_secs(5);

pub async fn serve(listener: TcpListener, metrics: Arc<Metrics>) {
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    while let Ok(place) = Arc::clone(&places).acquire_owned().await {
        let (socket, metrics) = (accept(&listener).await, Arc::clone(&metrics));
        tokio::spawn(async move {
            let service = service_fn(|request| std::future::ready(respond(&request, &metrics)));
            let scrape = http1::Builder::new()
                .keep_alive(false)
                .serve_connection(TokioIo::new(socket), service);
            let _ = timeout(MAX_LIFE, scrape).await;
            drop(place);
        });
    }
}

fn respond<B>(request: &Request<B>, metrics: &Metrics) -> http::Result<Response<String>> {
    match request.uri().path() {
        "/metrics" => Response::builder()
            .header(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")
            .body(metrics.render()),
        _ => Response::builder().status(StatusCode::NOT_FOUND).body("try /metrics\n".to_owned()),
    }
}
