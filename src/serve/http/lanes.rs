//! Where a request runs, so that none waits behind a much dearer one.
//!
//! A request is first tried on its connection's thread with a small allowance, and then in each
//! **lane**, a queue with threads of its own, with a larger one. It counts its cost before it works,
//! so a failed try wastes little. Only the last lane solves, so no lookup waits behind solving.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use hyper::Method;
use hyper::body::Bytes;
use hyper::http::request::Parts;
use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout_at};

use crate::serve::api::{Allowance, Games, Problem, Request, Response};

/// The effort that may be made on a thread that serves connections.
const AT_ONCE: Allowance = Allowance::Effort(2_000);
/// A request is stopped after this long, its wait included.
const TIME_LIMIT: Duration = Duration::from_secs(20);
/// Or after this many times its budget for solving, as estimates can be wrong.
const SOLVING_MARGIN: f64 = 10.0;

/// A request that has arrived whole.
pub(super) struct Received {
    pub head: Parts,
    pub body: Bytes,
}

impl Received {
    fn request(&self) -> Request<'_> {
        let Parts { method, uri, .. } = &self.head;
        Request {
            method: if method == Method::HEAD { "GET" } else { method.as_str() },
            path: uri.path(),
            query: uri.query().unwrap_or_default(),
            body: &self.body,
        }
    }
}

pub(super) struct Lanes {
    games: Arc<Games>,
    lanes: [Lane; 3],
    time_limit: Duration,
}

struct Lane {
    allowance: Allowance,
    /// A permit for each request that may run.
    turns: Arc<Semaphore>,
    /// A permit for each that may run or wait.
    places: Semaphore,
}

impl Lane {
    fn new(allowance: Allowance, running: usize, waiting: usize) -> Self {
        let turns = Semaphore::new(running).into();
        Self { allowance, turns, places: Semaphore::new(running + waiting) }
    }
}

/// Stops a request's work when its handler ends, as it does if the client goes away.
#[derive(Default)]
struct StopOnDrop(Arc<AtomicBool>);

impl Drop for StopOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

impl Lanes {
    pub fn new(games: Arc<Games>) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let lanes = [
            Lane::new(Allowance::Effort(200_000), cores.max(4), 512),
            // Each of these may build a large answer in memory, so more cores do not add many.
            Lane::new(Allowance::Effort(u64::MAX), cores.clamp(4, 8), 32),
            // A request holds its solution until it ends, so a second could double the memory.
            Lane::new(Allowance::Solving, 1, 32),
        ];
        let solving = games.solving.as_ref().map_or(0.0, |options| options.seconds);
        let solving = Duration::from_secs_f64((SOLVING_MARGIN * solving).min(u32::MAX.into()));
        Self { games, lanes, time_limit: TIME_LIMIT.max(solving) }
    }

    pub async fn respond(&self, received: Received) -> Result<Response, Problem> {
        if let Some(response) = self.games.respond_within(&received.request(), AT_ONCE, None) {
            return Ok(response);
        }
        let received = Arc::new(received);
        let stop = StopOnDrop::default();
        let deadline = Instant::now() + self.time_limit;
        for lane in &self.lanes {
            let tried = timeout_at(deadline, self.attempt(lane, received.clone(), stop.0.clone()));
            if let Some(response) = tried.await.map_err(|_| crate::Error::Interrupted)?? {
                return Ok(response);
            }
        }
        unreachable!("the last lane allows any effort")
    }

    async fn attempt(
        &self,
        lane: &Lane,
        received: Arc<Received>,
        stop: Arc<AtomicBool>,
    ) -> Result<Option<Response>, Problem> {
        let _place = lane.places.try_acquire().map_err(|_| Problem::PastAllowance)?;
        let turn = lane.turns.clone().acquire_owned().await;
        let games = self.games.clone();
        let allowance = lane.allowance;
        let work = tokio::task::spawn_blocking(move || {
            // The turn is held until the work ends, even if nobody waits for it any more.
            let _turn = turn;
            games.respond_within(&received.request(), allowance, Some(&stop))
        });
        work.await.map_err(|error| Problem::new(500, error))
    }
}
