//! Lengths of games.

use chomptb_reader::Kind;
use chomptb_reader::internal::FILLER;

use super::Kernel;
use super::plan::{Block, Shape};
use super::pull::Pull;
use super::recursion::{OVERRUN, Recursion, widen};
use crate::engine::summary::{Best, Summary};
use crate::engine::{Job, vectorised};
use crate::error::Result;
use crate::journal::Journal;
use crate::journal::record::{Draft, Run};

pub(super) struct Lengths<'a> {
    job: &'a Job<'a>,
    recursion: Recursion<'a, Best>,
    pull: Pull,
    cells: Vec<Best>,
    values: Vec<u16>,
    draft: Draft,
}

impl<'a> Lengths<'a> {
    pub fn new(job: &'a Job<'a>) -> Self {
        let (recursion, pull) = (Recursion::new(job), Pull::default());
        Self {
            job,
            recursion,
            pull,
            cells: Vec::new(),
            values: Vec::new(),
            draft: Draft::default(),
        }
    }

    #[inline(always)]
    fn block(&mut self, shape: Shape, slot: u32, journal: &Journal) -> Result<()> {
        let (ranker, k) = (self.job.ranker, shape.tail as usize);
        self.cells.resize(shape.size(ranker) + OVERRUN, Best::NONE);
        self.cells[0] = Best::NONE;
        self.pull.list(self.job, &[Block { slot, shape }], &journal.slots);
        for (bound, sources) in self.pull.by_bound(shape) {
            let cells = &mut self.cells[..ranker.size(k, bound) as usize];
            for source in sources {
                match journal.numbers(source.slot).run {
                    Run::Narrow(run) => insert(cells, &run[source.from as usize..]),
                    Run::Wide(run) => insert(cells, &run[source.from as usize..]),
                    Run::Scores(_) => unreachable!("a length journal has no scores"),
                }
            }
            if bound < shape.bound as usize {
                widen(ranker, &mut self.cells, k, bound);
            }
        }
        if slot == 0 {
            self.cells[0] = Best::SILENT;
        }
        self.recursion.solve(shape, &mut self.cells);
        self.values.clear();
        self.values.extend(self.cells[..shape.size(ranker)].iter().map(|cell| cell.length()));
        if slot == 0 {
            self.values[0] = FILLER as u16;
        }
        journal.append(slot as usize, self.draft.values(Kind::Length, &self.values))
    }
}

impl Kernel for Lengths<'_> {
    fn solve(&mut self, blocks: &[Block], journal: &Journal) -> Result<()> {
        blocks.iter().try_for_each(|&Block { slot, shape }| {
            vectorised(
                #[inline(always)]
                || self.block(shape, slot, journal),
            )
        })
    }
}

#[inline(always)]
fn insert<T: Copy + Into<u16>>(cells: &mut [Best], run: &[T]) {
    for (cell, &length) in cells.iter_mut().zip(run) {
        *cell = cell.join(Best::of_length(length.into()));
    }
}
