//! The routes under `/v1`, and the HTTP server that offers them with the page.

pub(crate) mod api;
#[cfg(feature = "cli")]
mod assets;
#[cfg(feature = "cli")]
pub(crate) mod http;
