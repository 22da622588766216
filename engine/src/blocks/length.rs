//! Lengths of games.

use chomptb_reader::raw::{FILLER, Ranker};

use super::grid::Part;
use super::kernel::{BlockSolver, Finished};
use super::pull::Sources;
use super::recursion::{OVERRUN, Recursion, widen};
use crate::error::Result;
use crate::job::Job;
use crate::values::{Best, Run, RunData, Summary};
use crate::vector::vectorised;

pub struct Lengths<'a> {
    job: &'a Job<'a, Ranker>,
    recursion: Recursion<'a, Best>,
    cells: Vec<Best>,
    values: Vec<u16>,
}

impl<'a> Lengths<'a> {
    pub fn new(job: &'a Job<'a, Ranker>) -> Self {
        Self { job, recursion: Recursion::new(job), cells: Vec::new(), values: Vec::new() }
    }

    #[inline(always)]
    fn block(&mut self, block: Part, Finished { cache, monitor, .. }: Finished) -> Result<Run> {
        let (ranker, shape) = (self.job.ranker, block.shape);
        let (k, size) = (shape.tail as usize, shape.size(ranker) as usize);
        self.cells.resize(size + OVERRUN, Best::NONE);
        self.cells[0] = Best::NONE;
        for (bound, sources) in Sources::of(&[block], cache).by_bound(shape) {
            let cells = &mut self.cells[..ranker.size(k, bound) as usize];
            for source in sources {
                match &source.run.data {
                    RunData::Narrow(run, _) => insert(cells, &run[source.from as usize..]),
                    RunData::Wide(run, _) => insert(cells, &run[source.from as usize..]),
                    _ => unreachable!("the sources have lengths"),
                }
            }
            if bound < shape.bound as usize {
                widen(ranker, &mut self.cells, k, bound);
            }
        }
        if block.first == 0 {
            self.cells[0] = Best::SILENT;
        }
        self.recursion.solve(shape, &mut self.cells, monitor)?;
        self.values.clear();
        self.values.extend(self.cells[..size].iter().map(|cell| cell.length()));
        if block.first == 0 {
            self.values[0] = FILLER as u16;
        }
        Ok(Run::of_counts(block.first, &self.values))
    }
}

impl BlockSolver for Lengths<'_> {
    fn solve(&mut self, blocks: &[Part], finished: Finished) -> Result<()> {
        for &block in blocks {
            finished.cache.put(vectorised(
                #[inline(always)]
                || self.block(block, finished),
            )?);
            finished.monitor.advance(self.values.len() as u64);
        }
        Ok(())
    }
}

#[inline(always)]
fn insert<T: Copy + Into<u16>>(cells: &mut [Best], run: &[T]) {
    for (cell, &length) in cells.iter_mut().zip(run) {
        *cell = cell.join(Best::of_length(length.into()));
    }
}
