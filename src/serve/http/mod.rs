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

pub(crate) use directory::Directory;
use exchange::Server;
use hyper::Method;
use hyper::header::{self, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
pub(crate) use owner::{SOLVE_MEMORY, SOLVE_SECONDS, games};
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_io_timeout::TimeoutWriter;
use tower_http::cors::{AllowOrigin, Cors};
use tower_service::Service;

use super::api::Games;
use crate::generate::machine::thread_count;

/// How long requests in progress get, once the server is told to stop.
const GRACE: Duration = Duration::from_secs(3);
/// How often the flag to stop is read.
const TICK: Duration = Duration::from_millis(50);
/// Further connections wait to be accepted.
const MAX_CONNECTIONS: usize = 2048;
/// The most bytes of a request's line and headers. HTTP's parser takes a URL of up to 64 KiB.
const MAX_HEAD: usize = 96 << 10;

/// How the server treats its clients.
pub(crate) struct Settings {
    /// The names that are accepted besides the loopback ones; or `None` to accept any.
    pub hosts: Option<Vec<String>>,
    /// The origins whose pages may call it; `*` is any.
    pub origins: Vec<HeaderValue>,
    /// How long a client may take to send a head or a body, or to take more of an answer.
    pub timeout: Duration,
}

/// Serves until `stop` is set.
pub(crate) fn run(
    listener: TcpListener,
    games: Arc<Games>,
    settings: Settings,
    stop: &AtomicBool,
) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let threads = thread_count(None).map_err(io::Error::other)?;
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build()?;
    let served = runtime.block_on(serve(listener, games, settings.into(), stop));
    runtime.shutdown_background();
    served
}

async fn serve(
    listener: TcpListener,
    games: Arc<Games>,
    settings: Arc<Settings>,
    stop: &AtomicBool,
) -> io::Result<()> {
    let server = Server::new(games, settings.clone());
    let cors = with_cors(&server, &settings.origins);
    let service = service_fn(move |request| match cors.clone() {
        Some(mut cors) => Box::pin(cors.call(request)),
        None => server.clone().call(request),
    });
    let listener = tokio::net::TcpListener::from_std(listener)?;
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    let shutdown = GracefulShutdown::new();
    let mut http = http1::Builder::new();
    // The wait for a head starts when the last answer ends, so it also closes idle connections.
    http.timer(TokioTimer::new()).header_read_timeout(settings.timeout).max_buf_size(MAX_HEAD);
    while !stop.load(Relaxed) {
        let Ok(place) = places.clone().try_acquire_owned() else {
            sleep(TICK).await;
            continue;
        };
        let Ok(accepted) = timeout(TICK, listener.accept()).await else { continue };
        let Ok((stream, _)) = accepted else {
            // The process may have too many open files, until some connection ends.
            sleep(TICK).await;
            continue;
        };
        let mut stream = TimeoutWriter::new(stream);
        stream.set_timeout(Some(settings.timeout));
        let stream = TokioIo::new(Box::pin(stream));
        let connection = shutdown.watch(http.serve_connection(stream, service.clone()));
        // A connection fails when its client does, which is no concern of the server's.
        tokio::spawn(async move { drop((connection.await, place)) });
    }
    drop(listener);
    timeout(GRACE, shutdown.shutdown()).await.ok();
    Ok(())
}

/// The server as pages from these origins may call it, unless there are none.
fn with_cors(server: &Server, origins: &[HeaderValue]) -> Option<Cors<Server>> {
    let allowed = match origins {
        [] => return None,
        _ if origins.iter().any(|origin| origin == "*") => AllowOrigin::any(),
        _ => AllowOrigin::list(origins.to_vec()),
    };
    let cors = Cors::new(server.clone())
        .allow_methods([Method::GET, Method::POST])
        .allow_headers([header::CONTENT_TYPE])
        .expose_headers([header::RETRY_AFTER]);
    Some(cors.allow_origin(allowed))
}
