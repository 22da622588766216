//! The HTTP server: the API under `/v1`, and the page.

mod api;
mod games;
mod problem;

use std::io;
use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::routing::get;
pub(crate) use games::{Games, SOLVE_MEMORY, SOLVE_SECONDS};
use problem::Problem;
use tokio::sync::watch::Receiver;
use tower_http::cors::{AllowOrigin, CorsLayer};

/// How long requests in progress get, once the server is told to stop.
const GRACE: Duration = Duration::from_secs(3);

macro_rules! asset {
    ($path:literal, $type:literal) => {
        asset!(concat!("/", $path), concat!("page/", $path), $type)
    };
    ($route:expr, $file:expr, $type:literal) => {
        ($route, concat!($type, "; charset=utf-8"), include_str!($file))
    };
}

/// The route, type and text of each file that is built in.
const ASSETS: [(&str, &str, &str); 11] = [
    asset!("/", "page/index.html", "text/html"),
    asset!("/openapi.json", "openapi.json", "application/json"),
    asset!("style.css", "text/css"),
    asset!("icon.svg", "image/svg+xml"),
    asset!("app.js", "text/javascript"),
    asset!("api.js", "text/javascript"),
    asset!("board.js", "text/javascript"),
    asset!("explore.js", "text/javascript"),
    asset!("play.js", "text/javascript"),
    asset!("learn.js", "text/javascript"),
    asset!("atlas.js", "text/javascript"),
];

fn router(games: Games, origins: &[HeaderValue]) -> Router {
    let mut router = Router::new()
        .route(
            "/healthz",
            get(|| async { ([(header::CONTENT_TYPE, "application/json")], r#"{"status":"ok"}"#) }),
        )
        .route("/v1/probe", get(api::probe).post(api::probe_batch))
        .route("/v1/reply", get(api::reply))
        .route("/v1/openings", get(api::openings))
        .route("/v1/tables", get(api::tables));
    for (route, content_type, text) in ASSETS {
        let headers = [
            (header::CONTENT_TYPE, content_type),
            (header::CONTENT_SECURITY_POLICY, "default-src 'self'"),
            (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
            (header::CACHE_CONTROL, "no-cache"),
        ];
        router = router.route(route, get(move || async move { (headers, text) }));
    }
    let router = router
        .fallback(|| async {
            Problem::new(StatusCode::NOT_FOUND, "no such route; see /openapi.json")
        })
        .method_not_allowed_fallback(|| async {
            Problem::new(StatusCode::METHOD_NOT_ALLOWED, "this route does not take that method")
        })
        .layer(DefaultBodyLimit::max(api::MAX_BODY))
        .with_state(Arc::new(games));
    if origins.is_empty() {
        return router;
    }
    let any = origins.iter().any(|origin| origin == "*");
    let allowed = if any { AllowOrigin::any() } else { AllowOrigin::list(origins.to_vec()) };
    let cors = CorsLayer::new()
        .allow_methods([Method::GET, Method::POST])
        .allow_headers([header::CONTENT_TYPE]);
    router.layer(cors.allow_origin(allowed))
}

/// Serves until `stop` changes.
pub(crate) fn run(
    listener: TcpListener,
    games: Games,
    origins: &[HeaderValue],
    mut stop: Receiver<bool>,
) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Runtime::new()?;
    let served = runtime.block_on(async {
        let (listener, mut told) = (tokio::net::TcpListener::from_std(listener)?, stop.clone());
        let server = axum::serve(listener, router(games, origins).into_make_service());
        let server = tokio::spawn(
            server.with_graceful_shutdown(async move { _ = told.changed().await }).into_future(),
        );
        _ = stop.changed().await;
        tokio::time::timeout(GRACE, server).await.map_or(Ok(()), |ended| ended?)
    });
    runtime.shutdown_background();
    served
}
