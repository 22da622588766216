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
    /// The cells that the bite keeps of each row, but at most the block's bound. It leads to the
    /// tails that have this bound.
    keep: u32,
    pub run: &'a Run,
    /// The offset in `run` at which they start.
    pub from: u64,
    /// A bit for each block that has such a bite. Neighbours share two thirds of their sources.
    pub lanes: u64,
}

/// The sources of some blocks, in order of `keep`.
pub struct Sources<'a>(pub Vec<PullSource<'a>>);

impl<'a> Sources<'a> {
    /// Finds the sources of up to 64 blocks, each of them once. The first block is the largest.
    pub fn of(job: &Job<Ranker>, blocks: &[Part], cache: &'a BlockCache) -> Self {
        // For each `keep`: the rank that each bite leaves, and then six bits for its block's lane.
        // Sorting those brings together the bites with one source. No run gets to rank 2^58.
        let mut by_keep: Vec<Vec<u64>> = Vec::new();
        let rows = job.rows() - blocks[0].shape.tail as usize;
        by_keep.resize_with(blocks[0].shape.bound as usize + 1, || {
            Vec::with_capacity(rows * blocks.len())
        });
        job.rules.with_game(|game| {
            let least = game.least();
            for (lane, block) in (0..).zip(blocks) {
                block.for_each_bite(job.ranker, |row, keep, left| {
                    // A bite inside the least position, such as the poison, is no move.
                    if least.get(row).is_none_or(|&spared| keep >= spared) {
                        by_keep[keep.min(block.shape.bound) as usize].push(left << 6 | lane);
                    }
                });
            }
        });
        let mut sources = Vec::new();
        for (keep, mut bites) in (0..).zip(by_keep) {
            bites.sort_unstable();
            for same in bites.chunk_by(|a, b| a >> 6 == b >> 6) {
                let rank = same[0] >> 6;
                let run = cache.find(rank).expect("a block's sources are in the cache before it");
                let lanes = same.iter().fold(0, |lanes, bite| lanes | 1 << (bite & 63));
                sources.push(PullSource { keep, run, from: rank - run.places.start, lanes });
            }
        }
        Self(sources)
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
