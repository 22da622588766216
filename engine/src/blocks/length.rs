//! Lengths of games. Each block is pulled alone, and then several go through the recursion at once,
//! each in one lane of a vector.

use chomptb_reader::raw::{FILLER, Ranker};

use super::cache::BlockCache;
use super::fillers::fillers;
use super::grid::Part;
use super::kernel::{BlockSolver, Finished};
use super::pull::{RUNS, Sources};
use super::recursion::Recursion;
use crate::error::Result;
use crate::job::Job;
use crate::monitor::Monitor;
use crate::values::{Best, Join, Run, RunData, SLACK, Summary};
use crate::vector::{keep_loop, make_room, transpose, vectorised};

/// The most blocks that go through the recursion at once.
pub const LANES: usize = 8;

pub struct Lengths<'a> {
    job: &'a Job<'a, Ranker>,
    lanes: usize,
    alone: Recursion<'a, Best>,
    together: Recursion<'a, [Best; LANES]>,
    /// The summaries of each block alone, and of all of them side by side.
    blocks: [Vec<Best>; LANES],
    cells: Vec<[Best; LANES]>,
    values: Vec<u16>,
}

impl<'a> Lengths<'a> {
    pub fn new(job: &'a Job<Ranker>, lanes: usize) -> Self {
        Self {
            job,
            lanes,
            alone: Recursion::new(job),
            together: Recursion::new(job),
            blocks: Default::default(),
            cells: Vec::new(),
            values: Vec::new(),
        }
    }

    /// Runs the recursion on all the blocks' summaries at once. A smaller block's tails start the
    /// largest one's, and what its lane has past them is ignored.
    fn solve_together(&mut self, blocks: &[Part], monitor: &Monitor) -> Result<()> {
        let shape = blocks[0].shape;
        let size = (shape.size(self.job.ranker) as usize).next_multiple_of(LANES);
        make_room(&mut self.cells, size, Join::NONE);
        self.blocks.iter_mut().for_each(|cells| make_room(cells, size, Best::NONE));
        let lanes = self.blocks.each_mut().map(|cells| cells[..size].as_chunks_mut().0);
        for (at, square) in self.cells[..size].as_chunks_mut().0.iter_mut().enumerate() {
            *square = transpose(std::array::from_fn(|lane| lanes[lane][at]));
        }
        self.together.solve(shape, &mut self.cells, monitor)?;
        for (at, &square) in self.cells[..size].as_chunks().0.iter().enumerate() {
            for (lane, row) in transpose(square).into_iter().enumerate() {
                lanes[lane][at] = row;
            }
        }
        Ok(())
    }
}

impl BlockSolver for Lengths<'_> {
    fn lanes(&self) -> usize {
        self.lanes
    }

    fn solve(&mut self, blocks: &[Part], finished: Finished) -> Result<()> {
        let job = self.job;
        for (&block, cells) in blocks.iter().zip(&mut self.blocks) {
            make_room(cells, block.shape.size(job.ranker) as usize + SLACK, Best::NONE);
            vectorised(
                #[inline(always)]
                || pull(job, block, finished.cache, cells),
            );
        }
        match blocks {
            [block] => self.alone.solve(block.shape, &mut self.blocks[0], finished.monitor)?,
            _ => self.solve_together(blocks, finished.monitor)?,
        }
        for (&block, cells) in blocks.iter().zip(&self.blocks) {
            let cells = &cells[..block.shape.size(job.ranker) as usize];
            self.values.resize(cells.len(), 0);
            vectorised(
                #[inline(always)]
                || self.values.iter_mut().zip(cells).for_each(|(to, cell)| *to = cell.length()),
            );
            fillers(job, block).into_iter().for_each(|at| self.values[at].fill(FILLER as u16));
            finished.put(Run::of_counts(block.first, &self.values));
        }
        Ok(())
    }
}

/// Gives each of a block's tails the summary of the bites in the head.
#[inline(always)]
fn pull(job: &Job<Ranker>, block: Part, cache: &BlockCache, cells: &mut [Best]) {
    let mut narrow = Vec::new();
    cells[0] = Best::NONE;
    for step in Sources::of(job, &[block], cache).by_bound(job.ranker, block.shape) {
        let len = step.size.next_multiple_of(SLACK);
        narrow.clear();
        for source in step.sources {
            let from = source.from as usize;
            match &source.run.data {
                RunData::Narrow(all, _) => narrow.push(&all[from..][..len]),
                RunData::Wide(all, _) => insert(&mut cells[..len], &all[from..]),
                _ => unreachable!("the sources have lengths"),
            }
        }
        for runs in narrow.chunks(RUNS) {
            insert_narrow(&mut cells[..len], runs);
        }
        step.widen(cells);
    }
    fillers(job, block).into_iter().for_each(|offsets| cells[offsets].fill(Best::SILENT));
}

#[inline(always)]
fn insert(cells: &mut [Best], run: &[u16]) {
    for (cell, &length) in cells.iter_mut().zip(run) {
        *cell = cell.join(Best::of_length(length));
    }
}

/// Finds the best of several runs while they are still bytes, of which a vector holds twice as
/// many.
#[inline(always)]
fn insert_narrow(cells: &mut [Best], runs: &[&[u8]]) {
    for (index, cells) in cells.as_chunks_mut::<SLACK>().0.iter_mut().enumerate() {
        // Only the shortest even length can be the best, or else the longest of all.
        let mut shortest_even = [u8::MAX; SLACK];
        let mut longest = [0; SLACK];
        for run in runs {
            let lengths = &run.as_chunks::<SLACK>().0[index];
            for at in 0..SLACK {
                let if_odd = (lengths[at] & 1).wrapping_neg();
                shortest_even[at] = shortest_even[at].min(lengths[at] | if_odd);
                longest[at] = longest[at].max(lengths[at]);
            }
            keep_loop();
        }
        for at in 0..SLACK {
            let best = shortest_even[at].min(longest[at]);
            cells[at] = cells[at].join(Best::of_length(best.into()));
        }
    }
}
