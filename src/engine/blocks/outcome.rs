//! Outcomes, for up to 64 blocks at once. Their win/loss table has a word for each tail, and in it
//! a bit for each block.

use super::grid::Part;
use super::pull::{Source, Sources};
use super::recursion::{OVERRUN, Recursion, make_room, widen};
use super::shelf::Shelf;
use super::{Finished, Kernel};
use crate::engine::summary::{Lanes, Summary};
use crate::engine::{Job, LossList, Record, ones, vectorised};
use crate::error::Result;

pub(super) const LANES: usize = 64;
/// The tails that all sources are pulled into before the next, so that they stay in the cache.
const TILE: usize = 1 << 15;
/// The sources that are fetched ahead of the one being read.
const AHEAD: usize = 4;

pub(super) struct Outcomes<'a> {
    job: &'a Job<'a>,
    recursion: Recursion<'a, Lanes>,
    cells: Vec<Lanes>,
    found: Vec<LossList>,
}

impl<'a> Outcomes<'a> {
    pub fn new(job: &'a Job<'a>) -> Self {
        Self {
            job,
            recursion: Recursion::new(job),
            cells: Vec::new(),
            found: vec![LossList::default(); LANES],
        }
    }

    /// Marks the tails that have a winning bite in their block's head.
    #[inline(always)]
    fn pull(&mut self, blocks: &[Part], shelf: &Shelf) {
        let (ranker, shape, mut walks) = (self.job.ranker, blocks[0].shape, Vec::new());
        let sources = Sources::of(blocks, shelf);
        // Lanes without a block are all won.
        self.cells[0] = Lanes(u64::MAX.unbounded_shl(blocks.len() as u32));
        for (bound, sources) in sources.by_bound(shape) {
            // The sources lie all over memory, so each step fetches ahead for the next.
            sources.iter().for_each(|source| source.record.prefetch());
            walks.clear();
            walks.extend(sources.iter().map(|source| source.record.losses().walk(source.from)));
            let size = ranker.size(shape.tail as usize, bound) as usize;
            for first in (0..size).step_by(TILE) {
                let cells = &mut self.cells[..size.min(first + TILE)];
                for (at, &Source { lanes, .. }) in sources.iter().enumerate() {
                    walks.get(at + AHEAD).inspect(|walk| walk.prefetch());
                    walks[at].through(cells, |cell| cell.0 |= lanes);
                }
            }
            if bound < shape.bound as usize {
                widen(ranker, &mut self.cells, shape.tail as usize, bound);
            }
        }

        // So are the empty diagram, and the tails that only a larger block has.
        for (lane, pair) in (1..).zip(blocks.windows(2)) {
            let larger_only =
                pair[1].shape.size(ranker) as usize..pair[0].shape.size(ranker) as usize;
            self.cells[larger_only].iter_mut().for_each(|cell| cell.0 |= u64::MAX << lane);
        }
        self.cells[0].0 |= u64::from(blocks[0].first == 0);
    }

    /// Sorts the P-positions into their blocks' lists.
    #[inline(always)]
    fn collect(&mut self, size: usize) {
        for (first, cells) in (0..).step_by(64).zip(self.cells[..size].chunks(64)) {
            let marks = cells.iter().enumerate().map(|(at, cell)| u64::from(cell.0 != 0) << at);
            for at in ones(marks.fold(0, |all, mark| all | mark)) {
                ones(cells[at].0).for_each(|lane| self.found[lane].push(first + at as u64));
            }
        }
    }
}

impl Kernel for Outcomes<'_> {
    fn solve(&mut self, blocks: &[Part], Finished { shelf, watch, .. }: Finished) -> Result<()> {
        let shape = blocks[0].shape;
        let size = shape.size(self.job.ranker) as usize;
        make_room(&mut self.cells, size + OVERRUN, Lanes::NONE);
        vectorised(
            #[inline(always)]
            || self.pull(blocks, shelf),
        );
        self.recursion.solve(shape, &mut self.cells);
        vectorised(
            #[inline(always)]
            || self.collect(size),
        );
        for (block, found) in blocks.iter().zip(&mut self.found) {
            shelf.put(Record::of_losses(block.ranks(self.job.ranker), found));
        }
        watch.advance(blocks.iter().map(|block| block.shape.size(self.job.ranker)).sum());
        Ok(())
    }
}
