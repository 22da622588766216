//! `serve`: lookups over HTTP, and the web page.

use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use chomptb_reader::{Catalog, Kind};
use hyper::http::uri::Authority;
use hyper::http::{HeaderValue, Uri};

use super::{Dir, bad_argument, note, watch};
use crate::answer::SolveOptions;
use crate::serve::http::{self, Directory, SOLVE_MEMORY, SOLVE_SECONDS, Settings};

/// Answer lookups over HTTP, and serve a page to explore and play
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  chomptb serve --port 8080
  curl 'http://127.0.0.1:8080/v1/probe?position=5,3,2'")]
pub(super) struct Serve {
    /// The address to listen on
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
    /// The port; 0 takes any that is free
    #[arg(long, default_value_t = 8080)]
    port: u16,
    /// Also answer requests for this host name, as from a proxy; may be repeated
    #[arg(long, value_name = "NAME", value_parser = host_name)]
    allow_host: Vec<String>,
    /// Let pages from this origin call the API, or from any if it is * or left out; may be repeated
    #[arg(long, value_name = "ORIGIN", num_args = 0..=1, default_missing_value = "*", value_parser = origin)]
    cors: Vec<HeaderValue>,
    /// Close a connection whose client is idle or stalled for this long
    #[arg(long, value_name = "SECONDS", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    timeout: u32,
    /// Solve in memory what no table covers, within the limits below
    #[arg(long)]
    solve: bool,
    /// The values that each answer must have, of outcome, grundy and length [default: the outcome]
    #[arg(long, value_delimiter = ',', requires = "solve")]
    kinds: Vec<Kind>,
    /// The most solving for one request, in estimated seconds
    #[arg(long, value_name = "SECONDS", default_value_t = SOLVE_SECONDS, requires = "solve")]
    seconds: f64,
    /// The most heap for solving and its results, for all requests together [default: 512MB]
    #[arg(long, value_name = "SIZE", requires = "solve", value_parser = |text: &str| parse_size::parse_size(text))]
    memory: Option<u64>,
    /// The number of threads to solve on [default: one for each core]
    #[arg(long, value_name = "N", requires = "solve", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Serve {
    pub fn run(&self, dir: &Dir) -> Result<()> {
        if !(self.seconds.is_finite() && self.seconds > 0.0) {
            return Err(bad_argument("--seconds must be a number above 0"));
        }
        let solving = self.solve.then(|| SolveOptions {
            kinds: self.kinds.clone(),
            seconds: self.seconds,
            memory: self.memory.unwrap_or(SOLVE_MEMORY),
            threads: self.threads.map(usize::from),
            ..SolveOptions::default()
        });
        // Only the default directory may be missing.
        for named in dir.to_read() {
            Catalog::files(&named)?;
        }
        let mut directory = Directory::new(dir.paths());
        let all = directory.look()?.expect("the first look gives tables");
        let games = Arc::new(http::games(all, dir.paths(), solving));
        let listener = TcpListener::bind((self.host.as_str(), self.port));
        let listener =
            listener.with_context(|| format!("cannot listen on {}:{}", self.host, self.port))?;
        let stop = watch::stop_on_signals()?;
        note(format_args!("listening on http://{}", listener.local_addr()?));
        let followed = games.clone();
        let warn = |fault: &str| note(format_args!("warning: passing over a file: {fault}"));
        std::thread::spawn(move || directory.follow(&followed, warn));
        let is_local = listener.local_addr()?.ip().to_canonical().is_loopback();
        let names = self.allow_host.iter().cloned().chain([self.host.to_ascii_lowercase()]);
        let settings = Settings {
            hosts: (is_local || !self.allow_host.is_empty()).then(|| names.collect()),
            origins: self.cors.clone(),
            timeout: Duration::from_secs(self.timeout.into()),
        };
        Ok(http::run(listener, games, settings, &stop)?)
    }
}

/// The name in a `Host` header, in lower case and without its port.
fn host_name(text: &str) -> Result<String> {
    let host = text.parse::<Authority>().ok().filter(|_| !text.contains(['*', ',']));
    Ok(host.context("give one name, such as chomp.example.org")?.host().to_ascii_lowercase())
}

/// An origin as browsers send it, which is all that it is compared with: in lower case, with no
/// slash at its end, and without its scheme's usual port.
fn origin(text: &str) -> Result<HeaderValue> {
    let text = text.trim().to_ascii_lowercase();
    // A page that was opened from a file has the origin `null`.
    if ["*", "null"].contains(&text.as_str()) {
        return Ok(text.parse()?);
    }
    let uri: Uri = text.parse().unwrap_or_default();
    let named = uri.scheme_str().zip(uri.host()).filter(|_| !text.contains(['*', ',']));
    let (scheme, host) = named.context("give one origin, such as https://example.org, or *")?;
    let origin = match (scheme, uri.port_u16()) {
        ("http", Some(80)) | ("https", Some(443)) | (_, None) => format!("{scheme}://{host}"),
        (_, Some(port)) => format!("{scheme}://{host}:{port}"),
    };
    anyhow::ensure!(uri.path() == "/", "an origin has no path; {origin} allows that whole site");
    Ok(origin.parse()?)
}
