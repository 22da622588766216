//! Outcomes, for up to 64 blocks at once. There is a word for each tail, and each block has one bit
//! of every word, which is its **lane**.
//!
//! Before the recursion, a set bit means that the diagram has a winning bite. The recursion flips
//! that, so afterwards a set bit means a P-position: one in which the player to move loses.

use chomptb_reader::raw::Ranker;

use super::cache::BlockCache;
use super::fillers::fillers;
use super::grid::Part;
use super::kernel::{BlockSolver, Finished};
use super::pull::{PullSource, Sources, Step};
use super::recursion::Recursion;
use crate::error::Result;
use crate::job::Job;
use crate::values::{Lanes, LossList, MARGIN, Run};
use crate::vector::{ones, vectorised};

const LANES: usize = 64;
/// All sources are pulled into so many bytes of words before the next, which keeps those in the
/// cache.
const TILE_BYTES: usize = 1 << 17;
/// The sources that are fetched ahead of the one being read.
const AHEAD: usize = 4;

/// The tails that are collected at a time: a 10-bit offset and a 6-bit lane fit a `u16`.
const STRETCH: usize = 1 << 10;

pub struct Outcomes<'a> {
    /// Where few blocks are ready, short words save three quarters of the traffic to memory.
    narrow: LaneSolver<'a, u16>,
    wide: LaneSolver<'a, u64>,
}

impl<'a> Outcomes<'a> {
    pub fn new(job: &'a Job<'a, Ranker>, largest_block: u64) -> Self {
        Self {
            narrow: LaneSolver::new(job, largest_block),
            wide: LaneSolver::new(job, largest_block),
        }
    }
}

impl BlockSolver for Outcomes<'_> {
    fn lanes(&self) -> usize {
        LANES
    }

    fn solve(&mut self, blocks: &[Part], finished: Finished) -> Result<()> {
        match blocks.len() {
            ..=16 => self.narrow.solve(blocks, finished),
            _ => self.wide.solve(blocks, finished),
        }
    }
}

/// Solves as many blocks at once as a word `W` has bits.
struct LaneSolver<'a, W> {
    job: &'a Job<'a, Ranker>,
    largest_block: u64,
    recursion: Recursion<'a, W>,
    /// A word for each tail, between two margins.
    padded: Vec<W>,
    /// The P-positions of one stretch, each as its tail and then six bits of lane.
    marks: Vec<u16>,
    found: [LossList; LANES],
}

impl<'a, W: Lanes> LaneSolver<'a, W> {
    fn new(job: &'a Job<'a, Ranker>, largest_block: u64) -> Self {
        Self {
            job,
            largest_block,
            recursion: Recursion::new(job),
            padded: Vec::new(),
            // `collect` may write three marks too many.
            marks: vec![0; 8 * size_of::<W>() * STRETCH + 3],
            found: std::array::from_fn(|_| LossList::default()),
        }
    }

    /// Marks the tails that have a winning bite in their block's head.
    #[inline(always)]
    fn pull(&mut self, blocks: &[Part], cache: &BlockCache) {
        let ranker = self.job.ranker;
        let shape = blocks[0].shape;
        let sources = Sources::of(self.job, blocks, cache);
        let tile = TILE_BYTES / size_of::<W>();
        let mut cursors = Vec::new();
        // Mark the lanes that have no block as won. Widening spreads that to every tail.
        self.padded[MARGIN] = W::of(u64::MAX.unbounded_shl(blocks.len() as u32));
        for step @ Step { sources, size, .. } in sources.by_bound(ranker, shape) {
            // The sources lie all over memory, so start to fetch all before reading any.
            sources.iter().for_each(|source| source.run.prefetch());
            cursors.clear();
            cursors.extend(sources.iter().map(|source| source.run.losses().cursor_at(source.from)));
            for first in (0..size).step_by(tile) {
                let end = size.min(first + tile);
                for (at, &PullSource { lanes, .. }) in sources.iter().enumerate() {
                    cursors.get(at + AHEAD).inspect(|cursor| cursor.prefetch());
                    let mark = |cell: &mut W| *cell = cell.join(W::of(lanes));
                    cursors[at].visit_until(end, end == size, &mut self.padded, mark);
                }
            }
            step.widen(&mut self.padded[MARGIN..]);
        }

        // Mark unused tails and diagrams that are not legal positions as won, so they never count
        // as P-positions.
        let cells = &mut self.padded[MARGIN..];
        for (lane, pair) in (1..).zip(blocks.windows(2)) {
            let larger_only =
                pair[1].shape.size(ranker) as usize..pair[0].shape.size(ranker) as usize;
            cells[larger_only]
                .iter_mut()
                .for_each(|cell| *cell = cell.join(W::of(u64::MAX << lane)));
        }
        for (lane, &block) in blocks.iter().enumerate() {
            for offsets in fillers(self.job, block) {
                cells[offsets].iter_mut().for_each(|cell| *cell = cell.join(W::of(1 << lane)));
            }
        }
    }

    /// Sorts the P-positions into their blocks' lists.
    ///
    /// About one word in five has any, and few have more than three. How many is too hard to
    /// foretell for a branch, so three are written regardless, and only the real ones are counted.
    #[inline(always)]
    fn collect(&mut self, size: usize, lanes: usize) {
        let cells = &self.padded[MARGIN..][..size];
        for (first, cells) in (0..).step_by(STRETCH).zip(cells.chunks(STRETCH)) {
            let marks = &mut self.marks[..];
            let mut len = 0;
            for (start, cells) in (0..).step_by(64).zip(cells.chunks(64)) {
                let any =
                    cells.iter().enumerate().map(|(at, &cell)| u64::from(cell.into() != 0) << at);
                for at in ones(any.fold(0, |all, bit| all | bit)) {
                    let mut word: u64 = cells[at].into();
                    let at = start + at as u16;
                    let end = len + word.count_ones() as usize;
                    while len < end {
                        for mark in &mut marks[len..len + 3] {
                            *mark = at << 6 | word.trailing_zeros() as u16;
                            word &= word.wrapping_sub(1);
                        }
                        len += 3;
                    }
                    len = end;
                }
            }
            self.found[..lanes].iter_mut().for_each(|found| found.start_segment_of(first));
            for &mark in &marks[..len] {
                self.found[usize::from(mark & 63)].push_in_segment(first + u64::from(mark >> 6));
            }
        }
    }
}

impl<W: Lanes> BlockSolver for LaneSolver<'_, W> {
    fn solve(&mut self, blocks: &[Part], finished: Finished) -> Result<()> {
        let shape = blocks[0].shape;
        let size = shape.size(self.job.ranker) as usize;
        // Zeros that are allocated at once take no memory until they are used, as margins never are.
        if self.padded.is_empty() {
            self.padded = vec![W::NONE; self.largest_block as usize + 2 * MARGIN];
        }
        vectorised(
            #[inline(always)]
            || self.pull(blocks, finished.cache),
        );
        self.recursion.solve(shape, &mut self.padded[MARGIN..], finished.monitor)?;
        vectorised(
            #[inline(always)]
            || self.collect(size, blocks.len()),
        );
        for (block, found) in blocks.iter().zip(&mut self.found) {
            finished.cache.put(Run::of_losses(block.ranks(self.job.ranker), found));
        }
        finished
            .monitor
            .advance(blocks.iter().map(|block| block.shape.size(self.job.ranker)).sum());
        Ok(())
    }
}
