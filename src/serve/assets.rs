//! The files that are built into the server: the page, and the description of the routes.

use hyper::header::{self, HeaderName};

macro_rules! asset {
    ($path:literal, $type:literal) => {
        asset!(concat!("/", $path), concat!("page/", $path), $type)
    };
    ($route:expr, $file:expr, $type:literal) => {
        ($route, concat!($type, "; charset=utf-8"), include_str!($file))
    };
}

/// The route, type and text of each file that is built in.
const ASSETS: &[(&str, &str, &str)] = &[
    asset!("/", "page/index.html", "text/html"),
    asset!("/openapi.json", "openapi.json", "application/json"),
    asset!("style.css", "text/css"),
    asset!("icon.svg", "image/svg+xml"),
    asset!("answers.js", "text/javascript"),
    asset!("api.js", "text/javascript"),
    asset!("app.js", "text/javascript"),
    asset!("atlas.js", "text/javascript"),
    asset!("backend.js", "text/javascript"),
    asset!("board.js", "text/javascript"),
    asset!("catalogue.js", "text/javascript"),
    asset!("dom.js", "text/javascript"),
    asset!("explore.js", "text/javascript"),
    asset!("learn.js", "text/javascript"),
    asset!("moves.js", "text/javascript"),
    asset!("network.js", "text/javascript"),
    asset!("notices.js", "text/javascript"),
    asset!("opening.js", "text/javascript"),
    asset!("play.js", "text/javascript"),
    asset!("puzzles.js", "text/javascript"),
    asset!("roving.js", "text/javascript"),
    asset!("state.js", "text/javascript"),
    asset!("words.js", "text/javascript"),
];

/// The headers and the text of the file at this path, if there is one.
pub(super) fn find(path: &str) -> Option<([(HeaderName, &'static str); 4], &'static str)> {
    let &(_, content_type, text) = ASSETS.iter().find(|(route, ..)| *route == path)?;
    let headers = [
        (header::CONTENT_TYPE, content_type),
        (header::CONTENT_SECURITY_POLICY, "default-src 'self'"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-cache"),
    ];
    Some((headers, text))
}
