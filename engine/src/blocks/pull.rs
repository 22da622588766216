//! The bites in a block's head, each of which leads to one run of ranks in a finished block.

use super::cache::BlockCache;
use super::grid::{Part, TailShape};
use crate::values::Run;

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
    pub fn of(blocks: &[Part], cache: &'a BlockCache) -> Self {
        // Each bite's `keep`, the rank that it leaves and its block's lane, from the high bits
        // down, so that sorting brings together the bites with one source.
        let mut bites = Vec::with_capacity(blocks.iter().map(|b| b.head_cells as usize).sum());
        for (lane, block) in (0..).zip(blocks) {
            block.for_each_bite(cache.grid.ranker, |left, keep| {
                // Rank 0 is left by biting the poison.
                if left > 0 {
                    bites.push(u128::from(keep) << 72 | u128::from(left) << 8 | lane);
                }
            });
        }
        bites.sort_unstable();
        let source = |same: &[u128]| {
            let (keep, rank) = ((same[0] >> 72) as u32, (same[0] >> 8) as u64);
            let run = cache.find(rank).expect("a block's sources are on the cache before it");
            let lanes = same.iter().fold(0, |lanes, &bite| lanes | 1 << bite as u8);
            PullSource { keep, run, from: rank - run.places.start, lanes }
        };
        Self(bites.chunk_by(|a, b| a >> 8 == b >> 8).map(source).collect())
    }

    /// The sources for each bound from 0 to the shape's. Between two bounds, the caller widens.
    #[inline(always)]
    pub fn by_bound(&self, shape: TailShape) -> impl Iterator<Item = (usize, &[PullSource<'a>])> {
        let mut rest = &self.0[..];
        (0..=shape.bound).map(move |bound| {
            let sources;
            (sources, rest) = rest.split_at(rest.partition_point(|source| source.keep <= bound));
            (bound as usize, sources)
        })
    }
}
