//! Lengths of games.

use chomptb_reader::raw::FILLER;

use super::grid::Part;
use super::pull::Sources;
use super::recursion::{OVERRUN, Recursion, widen};
use super::shelf::Shelf;
use super::{Finished, Kernel};
use crate::error::Result;
use crate::record::Values;
use crate::summary::{Best, Summary};
use crate::{Job, Record, vectorised};

pub(super) struct Lengths<'a> {
    job: &'a Job<'a>,
    recursion: Recursion<'a, Best>,
    cells: Vec<Best>,
    values: Vec<u16>,
}

impl<'a> Lengths<'a> {
    pub fn new(job: &'a Job<'a>) -> Self {
        Self { job, recursion: Recursion::new(job), cells: Vec::new(), values: Vec::new() }
    }

    #[inline(always)]
    fn block(&mut self, block: Part, shelf: &Shelf) -> Record {
        let (ranker, shape) = (self.job.ranker, block.shape);
        let (k, size) = (shape.tail as usize, shape.size(ranker) as usize);
        self.cells.resize(size + OVERRUN, Best::NONE);
        self.cells[0] = Best::NONE;
        for (bound, sources) in Sources::of(&[block], shelf).by_bound(shape) {
            let cells = &mut self.cells[..ranker.size(k, bound) as usize];
            for source in sources {
                match &source.record.values {
                    Values::Narrow(run, _) => insert(cells, &run[source.from as usize..]),
                    Values::Wide(run, _) => insert(cells, &run[source.from as usize..]),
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
        self.recursion.solve(shape, &mut self.cells);
        self.values.clear();
        self.values.extend(self.cells[..size].iter().map(|cell| cell.length()));
        if block.first == 0 {
            self.values[0] = FILLER as u16;
        }
        Record::of_counts(block.first, &self.values)
    }
}

impl Kernel for Lengths<'_> {
    fn solve(&mut self, blocks: &[Part], Finished { shelf, watch, .. }: Finished) -> Result<()> {
        for &block in blocks {
            shelf.put(vectorised(
                #[inline(always)]
                || self.block(block, shelf),
            ));
            watch.advance(self.values.len() as u64);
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
