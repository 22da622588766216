//! The bites in a block's head, each of which leads to one run of ranks in a finished block.

use chomptb_reader::raw::Ranker;

use super::cache::BlockCache;
use super::grid::{Part, TailShape};
use super::recursion::widen;
use crate::job::Job;
use crate::values::Run;

/// The runs that are read side by side; more would outrun the processor's prefetching.
pub const RUNS: usize = 16;

/// Where some bites lead.
#[derive(Clone, Copy)]
pub struct PullSource<'a> {
    /// The cells that the bite keeps of each row, but at most the block's bound. The run is the
    /// tails with this bound.
    keep: u32,
    pub run: &'a Run,
    /// The run's offset in the run.
    pub from: u64,
    /// A bit for each block that has such a bite. Neighbours share two thirds of their sources.
    pub lanes: u64,
}

/// The sources of some blocks, in order of `keep`.
pub struct Sources<'a>(pub Vec<PullSource<'a>>);

impl<'a> Sources<'a> {
    /// Finds the sources of up to 64 blocks, each of them once.
    pub fn of(job: &Job<Ranker>, blocks: &[Part], cache: &'a BlockCache) -> Self {
        // Each bite's `keep`, the rank that it leaves and its block's lane, from the high bits
        // down, so that sorting brings together the bites with one source.
        let mut bites = Vec::with_capacity(blocks.iter().map(|b| b.head_cells as usize).sum());
        job.rules.with_game(|game| {
            let least = game.least();
            for (lane, block) in (0..).zip(blocks) {
                block.for_each_bite(job.ranker, |row, keep, left| {
                    // A bite inside the least position, such as the poison, is no move.
                    if least.get(row).is_none_or(|&spared| keep >= spared) {
                        let keep = keep.min(block.shape.bound);
                        bites.push(u128::from(keep) << 72 | u128::from(left) << 8 | lane);
                    }
                });
            }
        });
        bites.sort_unstable();
        let source = |same: &[u128]| {
            let (keep, rank) = ((same[0] >> 72) as u32, (same[0] >> 8) as u64);
            let run = cache.find(rank).expect("a block's sources are on the cache before it");
            let lanes = same.iter().fold(0, |lanes, &bite| lanes | 1 << bite as u8);
            PullSource { keep, run, from: rank - run.places.start, lanes }
        };
        Self(bites.chunk_by(|a, b| a >> 8 == b >> 8).map(source).collect())
    }

    /// The steps of pulling into a block of this shape: one for each bound, from 0.
    #[inline(always)]
    pub fn by_bound(&self, ranker: &'a Ranker, shape: TailShape) -> impl Iterator<Item = Step<'_>> {
        let mut rest = &self.0[..];
        (0..=shape.bound).map(move |bound| {
            let sources;
            (sources, rest) = rest.split_at(rest.partition_point(|source| source.keep <= bound));
            let size = TailShape { bound, ..shape }.size(ranker) as usize;
            Step { sources, size, ranker, shape, bound }
        })
    }
}

/// The bites that cut the tail's rows to one bound. Join each source into the first `size` entries,
/// and then widen those.
pub struct Step<'a> {
    pub sources: &'a [PullSource<'a>],
    pub size: usize,
    ranker: &'a Ranker,
    shape: TailShape,
    bound: u32,
}

impl Step<'_> {
    /// Copies the entries to the tails of the next bound, which these bites cut to the same.
    #[inline(always)]
    pub fn widen<S: Copy>(&self, cells: &mut [S]) {
        if self.bound < self.shape.bound {
            widen(self.ranker, cells, self.shape.tail as usize, self.bound as usize);
        }
    }
}
