//! Sections of blocks: each block pulls its head's bites from finished blocks, and then is solved
//! alone. A round of sections is solved in memory, and then goes to the store.

mod general;
pub(super) mod grid;
mod grundy;
mod leaf;
mod length;
mod listed;
mod outcome;
mod projection;
mod pull;
mod queue;
mod recursion;
mod rounds;
mod shelf;

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use chomptb_reader::{Kind, Rules};
use grid::{Grid, Part};
pub use projection::{RoundLoad, round_loads};
use queue::Queue;
use rayon::prelude::*;
use rounds::{Rounds, Share};
use shelf::Shelf;

use super::cost::Model;
use super::{Job, Monitor, Plan, Store, Workers};
use crate::error::Result;

/// What a block takes in memory besides its values.
pub(super) const BLOCK_BYTES: f64 = Shelf::ENTRY_BYTES as f64 + 16.0;

/// Solves blocks of one kind. Each thread has its own.
trait Kernel: Send {
    /// Solves blocks with equally many tail rows, largest first. It puts them on the shelf, and
    /// reports its progress.
    fn solve(&mut self, blocks: &[Part], finished: Finished) -> Result<()>;
}

/// What a kernel reads. The shelf has all that bites lead to; other moves may need the store.
#[derive(Clone, Copy)]
struct Finished<'a> {
    shelf: &'a Shelf<'a>,
    store: &'a dyn Store,
    watch: &'a Monitor<'a>,
}

pub(super) fn solve(
    job: &Job,
    plan: &Plan,
    block_limit: u64,
    store: &mut dyn Store,
    workers: &Workers,
) -> Result<()> {
    let Workers { team, pool, watch } = *workers;
    let grid = Grid::new(job.ranker, plan.section_limit, block_limit);
    let model = Model::new(job, block_limit, job.ranker.count());
    let mut rounds = Rounds::new(&grid, &model, plan, team.exchange(pool.current_num_threads())?);
    rounds.resume(store);
    let mut shares = rounds.map(|mut shares| shares.swap_remove(team.index())).peekable();

    let has_lanes = job.kind == Kind::Outcome && *job.rules == Rules::Standard;
    let lanes = if has_lanes { outcome::LANES } else { 1 };
    let kernel = |_| -> Box<dyn Kernel> {
        match job.kind {
            _ if *job.rules != Rules::Standard => Box::new(general::General::new(job)),
            Kind::Outcome => Box::new(outcome::Outcomes::new(job)),
            Kind::Grundy => Box::new(grundy::Grundies::new(job)),
            _ => Box::new(length::Lengths::new(job)),
        }
    };
    let mut kernels: Vec<_> = (0..pool.current_num_threads()).map(kernel).collect();
    let mut shelf = Shelf::new(&grid, &model);

    for round in 1.. {
        let Some(share) = shares.next() else { break };
        let next = shares.peek().map(|next| next.needs.clone()).unwrap_or_default();
        let sources = make_room(&mut shelf, &model, plan, &share, &next, round);
        let finished = Finished { shelf: &shelf, store, watch };
        let solved = pool.install(|| shelf.load(&sources, store, watch)).and_then(|()| {
            let upcoming = shelf.absent(&next);
            let queue = pool.install(|| Queue::new(&grid, &share.sections, lanes));
            let work = |kernel: &mut Box<dyn Kernel>| {
                queue.work(|blocks| {
                    watch.check()?;
                    kernel.solve(blocks, finished)
                })
            };
            // This thread would only wait, so it has the disk fetch the next round's sources.
            let solved = Mutex::new(Ok(()));
            pool.in_place_scope(|scope| {
                scope.spawn(|_| {
                    let result = kernels.par_iter_mut().with_max_len(1).try_for_each(work);
                    *solved.lock().unwrap_or_else(PoisonError::into_inner) = result;
                });
                let wanted = upcoming.into_iter().take_while(|_| watch.check().is_ok());
                wanted.for_each(|run| finished.store.fetch_ahead(run));
            });
            solved.into_inner().unwrap_or_else(PoisonError::into_inner)
        });
        team.agree(solved)?;
        store.write(&shelf.records(&share.sections), workers)?;
        watch.reach(store.held(job.ranker.count()));
    }
    Ok(())
}

/// Clears the shelf for a share, sparing what the `next` one needs if it can. It gives the runs
/// that must be read back.
fn make_room(
    shelf: &mut Shelf,
    model: &Model,
    plan: &Plan,
    share: &Share,
    next: &rangemap::RangeSet<u64>,
    round: u32,
) -> Vec<Range<u64>> {
    // Odd marks rank the next round's blocks above older ones, and below this round's.
    shelf.mark(next, 2 * round - 1);
    shelf.mark(&share.needs, 2 * round);
    let mut sources = share.needs.clone();
    let mut coming = 0.0;
    for &section in &share.sections {
        let ranks = shelf.grid.sections()[section].ranks(shelf.grid.ranker);
        coming += (1.0 + plan.writing) * model.record_bytes(ranks.clone());
        sources.remove(ranks);
    }
    let sources = shelf.absent(&sources);
    coming += sources.iter().map(|run| model.record_bytes(run.clone())).sum::<f64>();
    shelf.shrink(plan.cache_bytes.saturating_sub(coming as u64), 2 * round);
    sources
}
