//! The check of a request's `Host` header.
//!
//! Any site can point its own name at 127.0.0.1, and a browser then lets its pages call a local
//! server. Such requests have that site's name as their `Host`.

use std::net::IpAddr;

use hyper::http::request::Parts;
use hyper::http::uri::Authority;
use hyper::{Version, header};

use crate::serve::api::Problem;

/// Refuses a name that is neither a loopback one nor `allowed`. With no list, any name is accepted.
pub(super) fn check(allowed: Option<&[String]>, request: &Parts) -> Result<(), Problem> {
    let mut headers = request.headers.get_all(header::HOST).iter();
    let host = match (headers.next(), headers.next()) {
        (Some(only), None) => Authority::try_from(only.as_bytes()).ok(),
        // HTTP/1.0 does not require the header, and health checks often leave it out.
        (None, _) if allowed.is_none() && request.version == Version::HTTP_10 => return Ok(()),
        _ => None,
    };
    let host = host.filter(|host| !host.as_str().contains('@'));
    let host = host.ok_or_else(|| Problem::new(400, "send one Host header, such as localhost"))?;
    // A request's target may be a whole URL, whose host then overrides the header.
    let name = request.uri.host().unwrap_or(host.host()).to_ascii_lowercase();
    if is_loopback(&name) || allowed.is_none_or(|names| names.contains(&name)) {
        return Ok(());
    }
    let remedy = format!("start the server with `--allow-host {name:.100}`");
    Err(Problem::new(403, format!("the Host is not allowed; use localhost, or {remedy}")))
}

fn is_loopback(name: &str) -> bool {
    let address = name.trim_matches(['[', ']']).parse::<IpAddr>();
    address.is_ok_and(|address| address.to_canonical().is_loopback())
        || name.trim_end_matches('.').rsplit('.').next() == Some("localhost")
}
