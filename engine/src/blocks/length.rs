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
use crate::values::{Best, Join, Run, RunData, SLACK, Summary};
use crate::vector::{keep_loop, make_room, vectorised};

/// The lanes of a job that has enough blocks to fill them.
pub const MANY_LANES: usize = 8;

pub struct Lengths<'a, const LANES: usize> {
    job: &'a Job<'a, Ranker>,
    recursion: Recursion<'a, [Best; LANES]>,
    /// The summaries of each block alone, and of all of them side by side.
    blocks: [Vec<Best>; LANES],
    cells: Vec<[Best; LANES]>,
    values: Vec<u16>,
}

impl<'a, const LANES: usize> Lengths<'a, LANES> {
    pub fn new(job: &'a Job<Ranker>) -> Self {
        Self {
            job,
            recursion: Recursion::new(job),
            blocks: [const { Vec::new() }; LANES],
            cells: Vec::new(),
            values: Vec::new(),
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
                    RunData::Narrow(all, ..=Best::MAX_SHORT) => narrow.push(&all[from..][..len]),
                    RunData::Narrow(all, _) => insert(&mut cells[..len], &all[from..]),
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
}

impl<const LANES: usize> BlockSolver for Lengths<'_, LANES> {
    fn lanes(&self) -> usize {
        LANES
    }

    fn solve(&mut self, blocks: &[Part], finished: Finished) -> Result<()> {
        let (job, shape) = (self.job, blocks[0].shape);
        // A smaller block's tails start the largest one's. What its lane has past them is ignored.
        let size = shape.size(job.ranker) as usize;
        make_room(&mut self.cells, size, Join::NONE);
        vectorised(
            #[inline(always)]
            || {
                for (&block, cells) in blocks.iter().zip(&mut self.blocks) {
                    make_room(cells, size + SLACK, Best::NONE);
                    Self::pull(job, block, finished.cache, cells);
                }
                let lanes: [_; LANES] =
                    std::array::from_fn(|lane| &self.blocks[lane % blocks.len()][..size]);
                interleave(lanes, &mut self.cells[..size]);
            },
        );
        self.recursion.solve(shape, &mut self.cells, finished.monitor)?;
        vectorised(
            #[inline(always)]
            || {
                for (lane, &block) in blocks.iter().enumerate() {
                    let cells = &self.cells[..block.shape.size(job.ranker) as usize];
                    self.values.resize(cells.len(), 0);
                    for (value, cell) in self.values.iter_mut().zip(cells) {
                        *value = cell[lane % LANES].length();
                    }
                    fillers(job, block)
                        .into_iter()
                        .for_each(|at| self.values[at].fill(FILLER as u16));
                    finished.put(Run::of_counts(block.first, &self.values));
                }
            },
        );
        Ok(())
    }
}

#[inline(always)]
fn interleave<const LANES: usize>(lanes: [&[Best]; LANES], cells: &mut [[Best; LANES]]) {
    let lanes = lanes.map(|lane| &lane[..cells.len()]);
    for (at, cell) in cells.iter_mut().enumerate() {
        for lane in 0..LANES {
            cell[lane] = lanes[lane][at];
        }
    }
}

#[inline(always)]
fn insert<T: Copy + Into<u16>>(cells: &mut [Best], run: &[T]) {
    for (cell, &length) in cells.iter_mut().zip(run) {
        *cell = cell.join(Best::of_length(length.into()));
    }
}

/// Finds the best of several runs while they are still bytes, of which a vector holds twice as many.
#[inline(always)]
fn insert_narrow(cells: &mut [Best], runs: &[&[u8]]) {
    for (index, cells) in cells.as_chunks_mut::<SLACK>().0.iter_mut().enumerate() {
        let mut best = [0; SLACK];
        for run in runs {
            let lengths = &run.as_chunks::<SLACK>().0[index];
            for (best, &length) in best.iter_mut().zip(lengths) {
                *best = Best::short_code(length).max(*best);
            }
            keep_loop();
        }
        for (cell, code) in cells.iter_mut().zip(best) {
            *cell = cell.join(Best::of_short_code(code));
        }
    }
}
