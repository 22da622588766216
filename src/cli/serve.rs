//! `serve`: lookups over HTTP, and the web page.

use std::net::TcpListener;

use anyhow::{Context, Result};
use axum::http::HeaderValue;

use super::{Dir, note};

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
}

impl Serve {
    pub fn run(&self, dir: &Dir) -> Result<()> {
        let games = dir.open_all()?;
        let listener = TcpListener::bind((self.host.as_str(), self.port));
        let listener =
            listener.with_context(|| format!("cannot listen on {}:{}", self.host, self.port))?;
        let (stop, stopped) = tokio::sync::watch::channel(false);
        ctrlc::set_handler(move || _ = stop.send(true))?;
        note(format_args!("listening on http://{}", listener.local_addr()?));
        Ok(crate::serve::run(listener, games, &self.cors, stopped)?)
    }
}
