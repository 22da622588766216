//! The bites in a block's head, each of which leads to one run of ranks in a finished block.

use super::plan::Shape;
use crate::engine::Job;
use crate::journal::Slots;

/// Where the bites at one cell of the head lead.
#[derive(Clone, Copy)]
pub(super) struct Source {
    /// The cells that the bite keeps of each row, but at most the block's bound. The run is the
    /// tails with this bound.
    keep: u32,
    pub slot: usize,
    /// The run's offset in the slot.
    pub from: u64,
}

/// The sources of one block.
#[derive(Default)]
pub(super) struct Pull {
    head: Vec<u32>,
    sources: Vec<Source>,
}

impl Pull {
    /// Finds a block's sources.
    pub fn list(&mut self, job: &Job, shape: Shape, slot: u32, slots: &Slots) -> &[Source] {
        let first = slots.ranks(slot as usize).start;
        self.head.resize(job.rows() - shape.tail as usize, 0);
        job.ranker.unrank(first, &mut self.head);
        self.sources.clear();
        job.ranker.for_each_bite(&self.head, first, |_, keep, left| {
            // Rank 0 is left by biting the poison.
            if left > 0 {
                let (slot, from) = slots.locate(left);
                self.sources.push(Source { keep: shape.bound.min(keep as u32), slot, from });
            }
        });
        &self.sources
    }

    /// The sources for each bound from 0 to the block's. Between two bounds, the caller widens.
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
