//! Solves a section's blocks on the threads of the current pool, within the cache's budget.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use chomptb_reader::raw::CellRanker;
use rayon::prelude::*;

use super::blocks::{self, Block};
use super::cache::{Cache, CacheReader, Chunk, Read};
use crate::error::Result;
use crate::monitor::Monitor;
use crate::values::Run;

/// Solves blocks of one kind. Each thread has its own.
pub trait BlockSolver: Send {
    type Chunk: Chunk;
    /// The most blocks that it solves at once.
    const LANES: usize;

    /// Gives a run for each block of a batch.
    fn solve(&mut self, blocks: &[Block], finished: CacheReader<Self::Chunk>) -> Result<Vec<Run>>;
}

/// A solver for each thread, and the cache that they share.
pub struct SectionSolver<'a, S: BlockSolver> {
    ranker: &'a CellRanker,
    solvers: Vec<S>,
    cache: Cache<S::Chunk>,
}

impl<'a, S: BlockSolver> SectionSolver<'a, S> {
    /// It takes a solver for each thread.
    pub fn new(ranker: &'a CellRanker, solvers: Vec<S>, cache_bytes: u64) -> Self {
        Self { ranker, solvers, cache: Cache::new(cache_bytes) }
    }

    /// Gives the runs of planned blocks, in order of place. `read` has all earlier layers.
    pub fn solve(&mut self, blocks: &[Block], read: Read, monitor: &Monitor) -> Result<Vec<Run>> {
        let Some(first) = blocks.first() else { return Ok(Vec::new()) };
        self.cache.extend_to(self.ranker.layer(self.ranker.cells_at(first.start)).start);
        let batches = blocks::batches(blocks, S::LANES);
        let next = AtomicUsize::new(0);
        let mut runs = Vec::with_capacity(blocks.len());
        while next.load(Relaxed) < batches.len() {
            // Clear the whole cache: later sections reuse too little for LRU to pay.
            if self.cache.is_full() {
                self.cache.clear();
            }
            let work = |solver: &mut S| {
                let mut solved = Vec::new();
                while let Some(batch) = batches.get(next.fetch_add(1, Relaxed)) {
                    monitor.check()?;
                    let runs = solver.solve(batch, self.cache.filled_by(read))?;
                    monitor.advance(runs.iter().map(Run::len).sum());
                    solved.extend(runs);
                    if self.cache.is_full() {
                        break;
                    }
                }
                Ok(solved)
            };
            let solved: Result<Vec<_>> =
                self.solvers.par_iter_mut().with_max_len(1).map(work).collect();
            runs.extend(solved?.into_iter().flatten());
        }
        runs.sort_unstable_by_key(|run| run.places.start);
        Ok(runs)
    }
}
