//! `serve`: lookups over HTTP, and the web page.

use std::net::TcpListener;

use anyhow::{Context, Result};
use axum::http::HeaderValue;

use super::{Dir, bad_argument, note};
use crate::answer::SolveOptions;
use crate::serve::{Games, SOLVE_MEMORY, SOLVE_SECONDS};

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
    /// Let pages from this origin call the API, or from any if it is * or left out; may be repeated
    #[arg(long, value_name = "ORIGIN", num_args = 0..=1, default_missing_value = "*")]
    cors: Vec<HeaderValue>,
    /// Solve in memory what no table covers, within the limits below
    #[arg(long)]
    solve: bool,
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
            seconds: self.seconds,
            memory: self.memory.unwrap_or(SOLVE_MEMORY),
            threads: self.threads.map(usize::from),
            ..SolveOptions::default()
        });
        let games = Games::new(dir.open_all()?, dir.path(), solving);
        let listener = TcpListener::bind((self.host.as_str(), self.port));
        let listener =
            listener.with_context(|| format!("cannot listen on {}:{}", self.host, self.port))?;
        let (stop, stopped) = tokio::sync::watch::channel(false);
        ctrlc::set_handler(move || _ = stop.send(true))?;
        note(format_args!("listening on http://{}", listener.local_addr()?));
        Ok(crate::serve::run(listener, games, &self.cors, stopped)?)
    }
}
