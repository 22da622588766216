//! The bites in a block's head, each of which leads to one run of ranks in a finished block.

use super::plan::{Block, Shape};
use crate::engine::Job;
use crate::journal::Slots;

/// Where some bites lead.
#[derive(Clone, Copy)]
pub(super) struct Source {
    /// The cells that the bite keeps of each row, but at most the block's bound. The run is the
    /// tails with this bound.
    keep: u32,
    pub slot: usize,
    /// The run's offset in the slot.
    pub from: u64,
    /// A bit for each block that has such a bite. Neighbours share two thirds of their sources.
    pub lanes: u64,
}

/// The sources of some blocks.
#[derive(Default)]
pub(super) struct Pull {
    head: Vec<u32>,
    /// Each bite's `keep`, the rank that it leaves and its block's lane, from the high bits down.
    bites: Vec<u128>,
    sources: Vec<Source>,
}

impl Pull {
    /// Finds the sources of up to 64 blocks, each of them once.
    pub fn list(&mut self, job: &Job, blocks: &[Block], slots: &Slots) -> &[Source] {
        self.bites.clear();
        for (lane, &Block { slot, shape }) in (0..).zip(blocks) {
            let first = slots.ranks(slot as usize).start;
            self.head.resize(job.rows() - shape.tail as usize, 0);
            job.ranker.unrank(first, &mut self.head);
            job.ranker.for_each_bite(&self.head, first, |_, keep, left| {
                // Rank 0 is left by biting the poison.
                if left > 0 {
                    let keep = u128::from(shape.bound.min(keep as u32));
                    self.bites.push(keep << 72 | u128::from(left) << 8 | lane);
                }
            });
        }
        self.bites.sort_unstable();
        self.sources.clear();
        self.sources.extend(self.bites.chunk_by(|a, b| a >> 8 == b >> 8).map(|same| {
            let (slot, from) = slots.locate((same[0] >> 8) as u64);
            let lanes = same.iter().fold(0, |lanes, &bite| lanes | 1 << bite as u8);
            Source { keep: (same[0] >> 72) as u32, slot, from, lanes }
        }));
        &self.sources
    }

    /// The sources for each bound from 0 to the shape's. Between two bounds, the caller widens.
    #[inline(always)]
    pub fn by_bound(&self, shape: Shape) -> impl Iterator<Item = (usize, &[Source])> {
        let mut rest = &self.sources[..];
        (0..=shape.bound).map(move |bound| {
            let sources;
            (sources, rest) = rest.split_at(rest.partition_point(|source| source.keep <= bound));
            (bound as usize, sources)
        })
    }
}
