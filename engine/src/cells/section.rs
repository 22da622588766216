//! Solves a section's blocks on the threads of the current pool, within the cache's budget.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use chomptb_reader::raw::CellRanker;
use rayon::prelude::*;

use super::blocks::Block;
use super::cache::{Cache, Read};
use crate::error::Result;
use crate::monitor::Monitor;
use crate::values::Run;

/// Solves blocks of one kind. Each thread has its own.
pub trait BlockSolver: Send {
    /// The most blocks that it solves at once.
    fn lanes(&self) -> usize {
        1
    }

    /// Gives a run for each block of a **batch**, whose first block has all the tails of the others.
    fn solve(&mut self, batch: &[Block], cache: &Cache, read: Read) -> Result<Vec<Run>>;
}

/// A solver for each thread, and the cache that they share.
pub struct SectionSolver<'a> {
    ranker: &'a CellRanker,
    solvers: Vec<Box<dyn BlockSolver + 'a>>,
    cache: Cache,
    cache_bytes: u64,
}

impl<'a> SectionSolver<'a> {
    pub fn new(
        ranker: &'a CellRanker,
        threads: usize,
        cache_bytes: u64,
        new_solver: &dyn Fn() -> Box<dyn BlockSolver + 'a>,
    ) -> Self {
        let solvers = (0..threads).map(|_| new_solver()).collect();
        Self { ranker, solvers, cache: Cache::default(), cache_bytes }
    }

    /// Gives the runs of a section's blocks, in order of place. `read` has all earlier layers.
    pub fn solve(&mut self, blocks: &[Block], read: Read, monitor: &Monitor) -> Result<Vec<Run>> {
        let Some(first) = blocks.first() else { return Ok(Vec::new()) };
        let alike = blocks.chunk_by(|a, b| a.shape.cells == b.shape.cells);
        let batches: Vec<_> =
            alike.flat_map(|blocks| blocks.chunks(self.solvers[0].lanes())).collect();
        let next = AtomicUsize::new(0);
        let mut runs = Vec::with_capacity(blocks.len());
        while next.load(Relaxed) < batches.len() {
            // Clear the whole cache: later sections reuse too little for LRU to pay.
            if self.cache.bytes() > self.cache_bytes {
                self.cache = Cache::default();
            }
            self.cache.extend_to(self.ranker.layer(self.ranker.cells_at(first.start)).start);
            let work = |solver: &mut Box<dyn BlockSolver + 'a>| {
                let mut solved = Vec::new();
                while let Some(batch) = batches.get(next.fetch_add(1, Relaxed)) {
                    monitor.check()?;
                    let runs = solver.solve(batch, &self.cache, read)?;
                    monitor.advance(runs.iter().map(Run::len).sum());
                    solved.extend(runs);
                    if self.cache.bytes() > self.cache_bytes {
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
