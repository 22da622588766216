//! What the server answers from, and how requests share it.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use axum::http::StatusCode;
use axum::response::Response;
use chomptb_reader::{Rules, Tablebase};
use tokio::sync::Semaphore;

use super::problem::Problem;
use crate::answer::advice::Adviser;
use crate::answer::{SolveOptions, Solver};

pub(super) type Answer = Result<Response, Problem>;

/// The estimated seconds of solving for one request, and the bytes for all, unless flags differ.
pub(crate) const SOLVE_SECONDS: f64 = 2.0;
pub(crate) const SOLVE_MEMORY: u64 = 512_000_000;

/// A request stops solving after this many times its budget, as estimates can be wrong and it may
/// have waited for others.
const PATIENCE: f64 = 10.0;

pub(crate) struct Games {
    /// The first is standard Chomp.
    pub(super) all: Vec<Tablebase>,
    dir: PathBuf,
    /// If the server solves: what holds the solutions of all requests, and has each one's options.
    solver: Option<Solver>,
    /// Long requests take turns, so that they leave memory and processors for the quick ones.
    turns: Arc<Semaphore>,
}

/// One request's use of the games.
pub(super) struct Request<'a> {
    games: &'a Games,
    stop: Option<Arc<AtomicBool>>,
}

/// Stops a request's solving when its handler ends, as it does if the client goes away.
struct StopOnDrop(Arc<AtomicBool>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

impl Games {
    pub fn new(all: Vec<Tablebase>, dir: PathBuf, solving: Option<SolveOptions>) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let solver = solving.map(|options| Solver::new(all[0].clone(), options));
        Self { all, dir, solver, turns: Arc::new(Semaphore::new(4 * cores)) }
    }

    pub(super) fn solving(&self) -> Option<&SolveOptions> {
        self.solver.as_ref()?.options()
    }

    /// For work on the threads that serve connections, which must not solve.
    pub(super) fn quickly(&self) -> Request<'_> {
        Request { games: self, stop: None }
    }

    /// Does work apart from the threads that serve connections.
    pub(super) async fn slowly(
        self: Arc<Self>,
        work: impl FnOnce(&Request) -> Answer + Send + 'static,
    ) -> Answer {
        let seconds =
            self.solving().map_or(f64::MAX, |options| PATIENCE * options.seconds.max(1.0));
        let patience = Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
        let (turn, guard) = (self.turns.clone().acquire_owned().await, StopOnDrop(Arc::default()));
        let stop = Some(guard.0.clone());
        let mut task = tokio::task::spawn_blocking(move || {
            let answer = work(&Request { games: &self, stop });
            (answer.map_err(|problem| self.advise(problem)), turn).0
        });
        let done = match tokio::time::timeout(patience, &mut task).await {
            Ok(done) => done,
            Err(_) => {
                drop(guard);
                task.await
            }
        };
        done.map_err(|error| Problem::new(StatusCode::INTERNAL_SERVER_ERROR, error))?
    }

    /// Adds what the server's owner can do about a missing table. It names none of their files.
    fn advise(&self, problem: Problem) -> Problem {
        let Some(error) = &problem.uncovered else { return problem };
        let chomptb_reader::Error::NotCovered { rules, .. } = &**error else { return problem };
        let rules = match rules {
            Rules::Standard => None,
            Rules::Weighted(_) => Some("weighted:FILE".into()),
            other => Some(other.to_string()),
        };
        let options = SolveOptions {
            memory: SOLVE_MEMORY,
            seconds: SOLVE_SECONDS,
            ..SolveOptions::default()
        };
        let solve = Some(("start the server with `--solve`".into(), options));
        let adviser = Adviser {
            dir: &self.dir,
            names_dir: false,
            rules: rules.as_deref(),
            solve,
            is_openings: false,
            afterwards: " into the server's directory, and restart it",
        };
        Problem::new(problem.status, adviser.explain(error))
    }
}

impl Request<'_> {
    /// The solver for some rules. A client names weights by their hash, and never by a file.
    pub fn choose(&self, rules: Option<&str>) -> Result<Solver, Problem> {
        let Games { all, solver, .. } = self.games;
        let name = rules.unwrap_or("standard");
        let tables = if name.starts_with("weighted:") {
            all.iter().find(|tables| tables.rules().to_string() == name).cloned()
        } else {
            let rules: Rules = name.parse()?;
            let stored = all.iter().find(|tables| *tables.rules() == rules).cloned();
            stored.or_else(|| solver.is_some().then(|| Tablebase::new(rules)))
        };
        let tables = tables.ok_or_else(|| {
            let message =
                format!("no table is for {name:.80} rules; /v1/tables lists those that there are");
            Problem::new(StatusCode::NOT_FOUND, message)
        })?;
        Ok(match solver.as_ref().zip(self.games.solving()) {
            Some((solver, options)) => {
                solver.beside(tables, SolveOptions { stop: self.stop.clone(), ..options.clone() })
            }
            None => Solver::without_solving(tables),
        })
    }
}
