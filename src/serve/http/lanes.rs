//! Where a request runs, so that none waits behind a much dearer one.
//!
//! A request is first tried on its connection's thread with a small allowance, and then in each
//! lane with a larger one. It counts its cost before it works, so a failed try wastes little.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout_at};

use super::exchange::Received;
use crate::serve::api::{Allowance, Games, Problem, Response};

/// The effort that may be made on a thread that serves connections.
const AT_ONCE: Allowance = Allowance::Effort(2_000);
/// A request is stopped after this long, its wait included.
const PATIENCE: Duration = Duration::from_secs(20);
/// Or after this many times its budget for solving, as estimates can be wrong.
const SOLVING_PATIENCE: f64 = 10.0;

pub(super) struct Lanes {
    games: Arc<Games>,
    lanes: [Lane; 2],
    patience: Duration,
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
        let (turns, places) = (Semaphore::new(running).into(), Semaphore::new(running + waiting));
        Self { allowance, turns, places }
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
        // Each heavy request may build a whole answer in memory, so more cores do not add many.
        let lanes = [
            Lane::new(Allowance::Effort(200_000), cores.max(4), 512),
            Lane::new(Allowance::Any, cores.clamp(4, 8), 32),
        ];
        let solving = games.solving.as_ref().map_or(0.0, |options| options.seconds);
        let solving = Duration::from_secs_f64((SOLVING_PATIENCE * solving).min(u32::MAX.into()));
        Self { games, lanes, patience: PATIENCE.max(solving) }
    }

    pub async fn respond(&self, received: Received) -> Result<Response, Problem> {
        if let Some(response) = self.games.respond_within(&received.request(), AT_ONCE, None) {
            return Ok(response);
        }
        let (received, stop) = (Arc::new(received), StopOnDrop::default());
        let deadline = Instant::now() + self.patience;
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
        let (games, allowance) = (self.games.clone(), lane.allowance);
        let work = tokio::task::spawn_blocking(move || {
            // The turn is held until the work ends, even if nobody waits for it any more.
            let _turn = turn;
            games.respond_within(&received.request(), allowance, Some(&stop))
        });
        work.await.map_err(|error| Problem::new(500, error))
    }
}
