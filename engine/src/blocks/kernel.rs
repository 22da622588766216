//! What every way of solving a block has in common.

use chomptb_reader::Kind;
use chomptb_reader::raw::Ranker;

use super::cache::BlockCache;
use super::grid::Part;
use crate::drive::Source;
use crate::error::Result;
use crate::job::Job;
use crate::monitor::Monitor;
use crate::values::{Kernel, Run};

/// How a job's blocks are solved, from the quickest way to the most general.
#[derive(Clone, Copy)]
pub enum Approach {
    /// The moves are just the bites, so the recursion does everything, in vector code.
    Bites(Kernel),
    /// The recursion covers the bites, and each diagram's deletions are listed.
    WithDeletions(Kernel),
    /// The recursion covers the bites, and each diagram's weight is added.
    Weighted,
    /// Every move is listed.
    Listed,
}

impl Approach {
    pub fn of(job: &Job<Ranker>) -> Self {
        let game = job.capabilities();
        match job.rule().kernel {
            Some(kernel) if game.all_bites && game.deletions => Self::WithDeletions(kernel),
            Some(kernel) if game.all_bites => Self::Bites(kernel),
            None if game.all_bites && job.kind == Kind::Score => Self::Weighted,
            Some(_) | None => Self::Listed,
        }
    }
}

/// Solves blocks of one kind. Each thread has its own, which keeps its buffers between calls.
pub trait BlockSolver: Send {
    /// The most blocks that it takes at once.
    fn lanes(&self) -> usize {
        1
    }

    /// Solves blocks with equally many tail rows, the largest first. It puts them in the cache, and
    /// reports its progress.
    fn solve(&mut self, blocks: &[Part], finished: Finished) -> Result<()>;
}

/// What a solver reads. The cache has all that bites lead to; other moves may need the source.
#[derive(Clone, Copy)]
pub struct Finished<'a> {
    pub cache: &'a BlockCache<'a>,
    pub source: &'a dyn Source,
    pub monitor: &'a Monitor<'a>,
}

impl Finished<'_> {
    /// Takes a block that has just been solved.
    pub fn put(&self, run: Run) {
        self.monitor.advance(run.len());
        self.cache.put(run);
    }
}
