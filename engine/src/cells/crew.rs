//! Solves a section's blocks on the threads of the current pool, within the cache's budget.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use chomptb_reader::raw::CellRanker;
use rayon::prelude::*;

use super::blocks::{self, Block};
use super::cache::Cache;
use super::{Kernel, Read};
use crate::Monitor;
use crate::error::Result;
use crate::record::Record;

/// A kernel for each thread, and the cache that they share.
pub(super) struct Crew<'a, K: Kernel> {
    ranker: &'a CellRanker,
    kernels: Vec<K>,
    cache: Cache<K::Chunk>,
}

impl<'a, K: Kernel> Crew<'a, K> {
    /// It takes a kernel for each thread.
    pub fn new(ranker: &'a CellRanker, kernels: Vec<K>, cache_bytes: u64) -> Self {
        Self { ranker, kernels, cache: Cache::new(cache_bytes) }
    }

    /// Gives the records of planned blocks, in order of place. `read` has all earlier layers.
    pub fn solve(&mut self, blocks: &[Block], read: Read, watch: &Monitor) -> Result<Vec<Record>> {
        let Some(first) = blocks.first() else { return Ok(Vec::new()) };
        self.cache.extend_to(self.ranker.layer(self.ranker.cells_at(first.start)).start);
        let (batches, next) = (blocks::batches(blocks, K::LANES), AtomicUsize::new(0));
        let mut records = Vec::with_capacity(blocks.len());
        while next.load(Relaxed) < batches.len() {
            // Sections far apart share few sources, so there is little to gain from choosing.
            if self.cache.is_full() {
                self.cache.clear();
            }
            let work = |kernel: &mut K| {
                let mut solved = Vec::new();
                while let Some(batch) = batches.get(next.fetch_add(1, Relaxed)) {
                    watch.check()?;
                    let records = kernel.solve(batch, self.cache.filled_by(read))?;
                    watch.advance(records.iter().map(Record::len).sum());
                    solved.extend(records);
                    if self.cache.is_full() {
                        break;
                    }
                }
                Ok(solved)
            };
            let solved: Result<Vec<_>> =
                self.kernels.par_iter_mut().with_max_len(1).map(work).collect();
            records.extend(solved?.into_iter().flatten());
        }
        records.sort_unstable_by_key(|record| record.places.start);
        Ok(records)
    }
}
