//! Running the engine for a cost, on threads that outlive the call.

use std::sync::Mutex;

use chomptb_reader::Rules;
use rayon::ThreadPool;

use super::{Cost, SolveOptions};
use crate::error::Result;
use crate::generate::machine::thread_pool;
use crate::{Progress, Stage};
use chomptb_engine::{Alone, Context, Job, Monitor, Sink, Space};

/// Pools that no call is using, each with the process that started it.
static IDLE: Mutex<Vec<(u32, ThreadPool)>> = Mutex::new(Vec::new());
const MOST_IDLE: usize = 4;

/// Solves the cost's domain into a sink that `open` makes, and gives the sink back.
pub(super) fn run<S: Sink + Send>(
    cost: &Cost,
    rules: &Rules,
    options: &SolveOptions,
    open: impl FnOnce(&Job) -> Result<S>,
) -> Result<S> {
    let Cost { kind, diagrams: total, .. } = *cost;
    let job = Job { rules, kind, ranker: &Space::of(&cost.domain)? };
    let report = |stage, done| {
        let progress = Progress { kind, stage, done, resumed: 0, total };
        options.progress.iter().for_each(|callback| callback(&progress));
    };
    let solving = |done, _| report(Stage::Solving, done);
    let monitor = &Monitor::new(options.stop.as_deref(), &solving);
    monitor.start(total);
    let mut sink = open(&job)?;
    let solved = with_pool(cost.threads, |pool| {
        let solve = || {
            let cx = Context { team: &Alone, pool, monitor };
            chomptb_engine::solve(&job, &cost.plan, &mut sink, &cx)
        };
        // Entering the pool once spares a small job a change of thread at each of its steps.
        Ok(pool.install(solve)?)
    });
    report(Stage::Writing, total);
    solved.map(|()| sink)
}

/// Lends a pool that nothing else is using, so that a short job never waits behind a long one.
fn with_pool(threads: usize, work: impl FnOnce(&ThreadPool) -> Result<()>) -> Result<()> {
    // A forked process inherits the list, but none of the threads. If another thread had the list
    // just then, it stays locked for ever, so nobody waits for it.
    let process = if cfg!(unix) { std::process::id() } else { 0 };
    let found = IDLE.try_lock().ok().and_then(|mut idle| {
        idle.extract_if(.., |(owner, _)| *owner != process).for_each(std::mem::forget);
        idle.extract_if(.., |(_, pool)| pool.current_num_threads() == threads).next()
    });
    let pool = match found {
        Some((_, pool)) => pool,
        None => thread_pool(threads)?,
    };
    let result = work(&pool);
    if let Ok(mut idle) = IDLE.try_lock() {
        idle.insert(0, (process, pool));
        idle.truncate(MOST_IDLE);
    }
    result
}
