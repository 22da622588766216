//! The HTTP server: connections, their time limits, and the way from them to the routes.

mod chunks;
mod directory;
mod exchange;
mod hosts;
mod lanes;
mod owner;

use std::io;
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use axum::Router;
use axum::http::{HeaderValue, Method, header};
use axum::middleware::from_fn_with_state;
use axum::routing::{MethodFilter, on};
use axum::serve::Listener;
pub(crate) use directory::Directory;
use exchange::Server;
use hosts::AllowedHosts;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
pub(crate) use owner::{SOLVE_MEMORY, SOLVE_SECONDS, games};
use tokio::sync::Semaphore;
use tokio_io_timeout::TimeoutWriter;
use tower_http::cors::{AllowOrigin, CorsLayer};

use super::api::{self, Games, Problem};
use super::assets;

/// How long requests in progress get, once the server is told to stop.
const GRACE: Duration = Duration::from_secs(3);
/// How often the flag to stop is read.
const TICK: Duration = Duration::from_millis(50);
/// Further connections wait to be accepted.
const MAX_CONNECTIONS: usize = 2048;
/// The most bytes of a request's line and headers. HTTP's parser takes a URL of up to 64 KiB.
const MAX_HEAD: usize = 96 << 10;

/// How the server treats its clients.
pub(crate) struct Settings<'a> {
    pub hosts: AllowedHosts,
    /// The origins whose pages may call it; `*` is any.
    pub origins: &'a [HeaderValue],
    /// How long a client may take to send a head or a body, or to take more of an answer.
    pub timeout: Duration,
}

fn router(games: Arc<Games>, settings: &Settings) -> Router {
    // The routes choose their own handler, but naming them here gives a 405 its `Allow`.
    let named = api::paths().fold(Router::new(), |router, (method, path)| {
        let method = if method == "POST" { MethodFilter::POST } else { MethodFilter::GET };
        router.route(path, on(method, exchange::handle))
    });
    let router = (named.fallback(exchange::handle))
        .with_state(Arc::new(Server::new(games, settings.timeout)))
        .merge(assets::routes())
        .method_not_allowed_fallback(|| async { exchange::refuse(Problem::wrong_method()) })
        .layer(from_fn_with_state(settings.hosts.clone(), hosts::guard));
    if settings.origins.is_empty() {
        return router;
    }
    let allowed = match settings.origins.iter().any(|origin| origin == "*") {
        true => AllowOrigin::any(),
        false => AllowOrigin::list(settings.origins.to_vec()),
    };
    let cors = CorsLayer::new()
        .allow_methods([Method::GET, Method::POST])
        .allow_headers([header::CONTENT_TYPE])
        .expose_headers([header::RETRY_AFTER]);
    router.layer(cors.allow_origin(allowed))
}

/// Serves until `stop` is set.
pub(crate) fn run(
    listener: TcpListener,
    games: Arc<Games>,
    settings: &Settings,
    stop: &AtomicBool,
) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Runtime::new()?;
    let served = runtime.block_on(serve(listener, router(games, settings), settings.timeout, stop));
    runtime.shutdown_background();
    served
}

async fn serve(
    listener: TcpListener,
    router: Router,
    timeout: Duration,
    stop: &AtomicBool,
) -> io::Result<()> {
    let mut listener = tokio::net::TcpListener::from_std(listener)?;
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    let shutdown = GracefulShutdown::new();
    let mut http = http1::Builder::new();
    // The wait for a head starts when the last answer ends, so it also closes idle connections.
    http.timer(TokioTimer::new()).header_read_timeout(timeout).max_buf_size(MAX_HEAD);
    while !stop.load(Relaxed) {
        let Ok(place) = places.clone().try_acquire_owned() else {
            tokio::time::sleep(TICK).await;
            continue;
        };
        let Ok((stream, _)) = tokio::time::timeout(TICK, Listener::accept(&mut listener)).await
        else {
            continue;
        };
        let mut stream = TimeoutWriter::new(stream);
        stream.set_timeout(Some(timeout));
        let service = TowerToHyperService::new(router.clone());
        let connection =
            shutdown.watch(http.serve_connection(TokioIo::new(Box::pin(stream)), service));
        // A connection fails when its client does, which is no concern of the server's.
        tokio::spawn(async move { drop((connection.await, place)) });
    }
    drop(listener);
    tokio::time::timeout(GRACE, shutdown.shutdown()).await.ok();
    Ok(())
}
