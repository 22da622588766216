//! Solves all diagrams of at most so many cells, a **layer** of equally many cells at a time.
//!
//! Every move takes cells away, so a layer depends only on those before it, and its places can be
//! solved in any order. They go in sections, each cut into blocks as a box is.

mod blocks;
mod cache;
mod crew;
mod general;
mod layout;
mod marks;
mod numbers;
mod plan;
mod pull;
mod tails;
mod winning;

use std::ops::Range;

use blocks::Block;
use cache::{Chunk, ChunkLosses, Finished, Numbers};
use chomptb_reader::raw::{CellRanker, FILLER};
use chomptb_reader::{Kind, Rules};
use crew::Crew;
use general::General;
use marks::Marker;
use numbers::Values;
pub use plan::{p_share, plan};
pub use winning::for_each_winning_moves;

use super::record::Record;
use super::summary::{Best, Set};
use super::{Plan, Store, Workers};
use crate::error::Result;

/// The most cells for Grundy values and lengths. Neither passes the cells, so both fit a byte.
pub const MAX_VALUE_CELLS: u64 = 255;

/// The values of one kind, for the diagrams that a ranker numbers.
pub struct Job<'a> {
    pub rules: &'a Rules,
    pub kind: Kind,
    pub ranker: &'a CellRanker,
}

/// Gives the record of some finished places.
pub type Read<'a> = &'a (dyn Fn(Range<u64>) -> Result<Record> + Sync);

/// Solves blocks of one kind. Each thread has its own.
trait Kernel: Send {
    type Chunk: Chunk;
    /// The most blocks that it solves at once.
    const LANES: usize;

    /// Gives a record for each block of a batch.
    fn solve(&mut self, blocks: &[Block], finished: Finished<Self::Chunk>) -> Result<Vec<Record>>;
}

/// Gives the store every value of the job that it lacks.
pub fn solve(job: &Job, plan: &Plan, store: &mut dyn Store, workers: &Workers) -> Result<()> {
    let Job { rules, kind, ranker } = *job;
    let solving = Solving { job, plan, store, workers };
    match (rules, kind) {
        (Rules::Standard, Kind::Outcome) => solving.with(|| Marker::<u64>::new(ranker)),
        (Rules::Standard, Kind::Grundy) if ranker.cells() <= 128 => {
            solving.with(|| Values::<Set<2>>::new(ranker))
        }
        (Rules::Standard, Kind::Grundy) => solving.with(|| Values::<Set<4>>::new(ranker)),
        (Rules::Standard, _) => solving.with(|| Values::<Best>::new(ranker)),
        // The least number missing from the followers' outcomes is 0 exactly on P-positions.
        (_, Kind::Outcome) => solving.with(|| General::<Set<1>, ChunkLosses>::new(ranker, rules)),
        (_, Kind::Grundy) => solving.with(|| General::<Set<4>, Numbers>::new(ranker, rules)),
        _ => solving.with(|| General::<Best, Numbers>::new(ranker, rules)),
    }
}

struct Solving<'a> {
    job: &'a Job<'a>,
    plan: &'a Plan,
    store: &'a mut dyn Store,
    workers: &'a Workers<'a>,
}

impl Solving<'_> {
    /// Solves in rounds. Each process takes a section of the first places that the store lacks.
    fn with<K: Kernel>(self, kernel: impl Fn() -> K) -> Result<()> {
        let Self { job, plan, store, workers } = self;
        let (Workers { team, pool, watch }, ranker) = (*workers, job.ranker);
        let kernels = (0..pool.current_num_threads()).map(|_| kernel()).collect();
        let mut crew = Crew::new(ranker, kernels, plan.cache_bytes);
        let (process, processes) = (team.index() as u64, team.size() as u64);
        watch.reach(store.held(ranker.count()));
        // The empty diagram is no position, so it has a filler.
        let empty = K::Chunk::record(0, &[FILLER as u16]);
        store.write(team.leads().then_some(&empty).as_slice(), workers)?;
        for layer in (1..=ranker.cells() as usize).map(|cells| ranker.layer(cells)) {
            while let Some(lacking) = store.missing(layer.clone()).into_iter().next() {
                // Equal sections leave no short one at the end, which would fill its lanes badly.
                let left = lacking.end - lacking.start;
                let size = left.div_ceil(left.div_ceil(plan.section_limit * processes) * processes);
                let cut = |process: u64| lacking.end.min(lacking.start + process * size);
                let limit = plan::block_limit(job, plan, size);
                let mut blocks = blocks::meeting(ranker, cut(process)..cut(process + 1), limit);
                blocks.retain(|block| process == 0 || block.start >= cut(process));

                let held: &dyn Store = store;
                let read = |run: Range<u64>| Ok(held.read(&[run.start, run.end])?.swap_remove(0));
                let solved = pool.install(|| crew.solve(&blocks, &read, watch));
                let records = team.agree(solved)?;
                store.write(&records.iter().collect::<Vec<_>>(), workers)?;
                watch.reach(store.held(ranker.count()));
            }
        }
        Ok(())
    }
}
