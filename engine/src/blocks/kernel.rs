//! What every way of solving a block has in common.

use super::cache::BlockCache;
use super::grid::Part;
use crate::drive::Source;
use crate::error::Result;
use crate::monitor::Monitor;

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
