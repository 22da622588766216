//! Grundy values. A pass finds those in one window of numbers, and a block takes as many passes
//! as its largest value needs, so sets stay small and no value is too large.

use std::hint::select_unpredictable;

use chomptb_reader::raw::{FILLER, Ranker};

use super::fillers::fillers;
use super::grid::{Part, TailShape};
use super::kernel::{BlockSolver, Finished};
use super::pull::{RUNS, Sources};
use super::recursion::Recursion;
use crate::error::Result;
use crate::job::Job;
use crate::monitor::Monitor;
use crate::values::{Join, Run, RunData, SLACK, Set, Summary};
use crate::vector::{keep_loop, make_room, vectorised};

/// Above every Grundy value, as those are below the number of cells.
const UNSOLVED: u16 = u16::MAX;

pub struct Grundies<'a> {
    job: &'a Job<'a, Ranker>,
    narrow: Window<'a, 2>,
    wide: Window<'a, 4>,
    values: Vec<u16>,
}

impl<'a> Grundies<'a> {
    pub fn new(job: &'a Job<'a, Ranker>) -> Self {
        Self {
            job,
            narrow: Window { job, recursion: Recursion::new(job), cells: Vec::new() },
            wide: Window { job, recursion: Recursion::new(job), cells: Vec::new() },
            values: Vec::new(),
        }
    }
}

impl BlockSolver for Grundies<'_> {
    fn solve(&mut self, blocks: &[Part], finished: Finished) -> Result<()> {
        let Finished { cache, monitor, .. } = finished;
        for &block in blocks {
            let shape = block.shape;
            let sources = Sources::of(self.job, &[block], cache);
            // A block's values seldom pass its sources' by much.
            let largest = sources.0.iter().map(|source| source.run.max_count()).max();
            let expected = u64::from(largest.unwrap_or(0)) + 2;
            self.values.clear();
            self.values.resize(shape.size(self.job.ranker) as usize, UNSOLVED);
            let fillers = fillers(self.job, block);
            fillers.iter().for_each(|offsets| self.values[offsets.clone()].fill(FILLER as u16));
            let mut floor = 0;
            let mut unsolved = true;
            while unsolved {
                let fresh = floor == 0 && fillers.is_empty();
                let pass = Pass { shape, floor, sources: &sources, fresh };
                // Few values come near the largest, and a later pass reads only those that are in
                // its window. So two narrow passes beat a wide one unless the second is well
                // filled.
                (floor, unsolved) = match expected < floor + 200 {
                    true => (floor + 128, self.narrow.pass(&pass, &mut self.values, monitor)?),
                    false => (floor + 256, self.wide.pass(&pass, &mut self.values, monitor)?),
                };
            }
            finished.put(Run::of_counts(block.first, &self.values));
        }
        Ok(())
    }
}

struct Pass<'a> {
    shape: TailShape,
    /// The window's least number.
    floor: u64,
    sources: &'a Sources<'a>,
    /// Whether all the values are still unsolved.
    fresh: bool,
}

struct Window<'a, const WORDS: usize> {
    job: &'a Job<'a, Ranker>,
    recursion: Recursion<'a, Set<WORDS>>,
    cells: Vec<Set<WORDS>>,
}

impl<const WORDS: usize> Window<'_, WORDS> {
    /// Fills in the values that lie in the window, and says whether any are left.
    fn pass(&mut self, pass: &Pass, values: &mut [u16], monitor: &Monitor) -> Result<bool> {
        make_room(&mut self.cells, values.len() + SLACK, Set::NONE);
        vectorised(
            #[inline(always)]
            || self.pull(pass),
        );
        if !pass.fresh {
            let solved = self.cells.iter_mut().zip(&*values).filter(|(_, v)| **v != UNSOLVED);
            solved.for_each(|(cell, _)| *cell = Set::SILENT);
        }
        self.recursion.solve(pass.shape, &mut self.cells, monitor)?;
        Ok(vectorised(
            #[inline(always)]
            || {
                let mut largest = 0;
                for (value, cell) in values.iter_mut().zip(&self.cells) {
                    // A set that has settled has one bit, or none if its value is not in the
                    // window.
                    let later = |later: u32, &bits: &u64| {
                        select_unpredictable(bits == 0, 64 + later, bits.trailing_zeros())
                    };
                    let bit = cell.0.iter().rfold(0, later) as u16;
                    let found = bit.wrapping_add(pass.floor as u16);
                    *value = select_unpredictable(usize::from(bit) < 64 * WORDS, found, *value);
                    largest = largest.max(*value);
                }
                largest == UNSOLVED
            },
        ))
    }

    #[inline(always)]
    fn pull(&mut self, pass: &Pass) {
        let mut narrow = Vec::new();
        let mut wide = Vec::new();
        self.cells[0] = Set::NONE;
        for step in pass.sources.by_bound(self.job.ranker, pass.shape) {
            let len = step.size.next_multiple_of(SLACK);
            narrow.clear();
            wide.clear();
            for source in step.sources.iter().filter(|s| u64::from(s.run.max_count()) >= pass.floor)
            {
                match &source.run.data {
                    RunData::Narrow(all, _) => narrow.push(&all[source.from as usize..][..len]),
                    RunData::Wide(all, _) => wide.push(&all[source.from as usize..][..len]),
                    _ => unreachable!("the sources have Grundy values"),
                }
            }
            for runs in narrow.chunks(RUNS) {
                #[cfg(target_arch = "x86_64")]
                if pass.floor == 0 && super::grundy_avx2::insert(&mut self.cells[..len], runs) {
                    continue;
                }
                insert(&mut self.cells[..len], runs, pass.floor);
            }
            for runs in wide.chunks(RUNS) {
                insert(&mut self.cells[..len], runs, pass.floor);
            }
            step.widen(&mut self.cells);
        }
    }
}

/// Adds the values of runs to the sets, through vector registers that each hold one word of
/// several sets. A shift by 64 or more gives 0, so values outside a word need no test.
#[inline(always)]
fn insert<T: Copy + Default + Ord + Into<u64>, const WORDS: usize>(
    cells: &mut [Set<WORDS>],
    runs: &[&[T]],
    floor: u64,
) {
    for (index, cells) in cells.as_chunks_mut::<SLACK>().0.iter_mut().enumerate() {
        if floor > 0 && largest(runs, index).into() < floor {
            continue;
        }
        let mut planes = [[0u64; SLACK]; WORDS];
        for run in runs {
            let values = &run.as_chunks::<SLACK>().0[index];
            for (word, plane) in planes.iter_mut().enumerate() {
                for (bits, &value) in plane.iter_mut().zip(values) {
                    let bit = value.into().wrapping_sub(floor + 64 * word as u64);
                    *bits |= if bit < 64 { 1 << bit } else { 0 };
                }
            }
        }
        for (at, cell) in cells.iter_mut().enumerate() {
            (0..WORDS).for_each(|word| cell.0[word] |= planes[word][at]);
        }
    }
}

/// The largest value in one chunk of each run.
#[inline(always)]
fn largest<T: Copy + Default + Ord>(runs: &[&[T]], index: usize) -> T {
    let mut largest = [T::default(); SLACK];
    for run in runs {
        let values = &run.as_chunks::<SLACK>().0[index];
        largest.iter_mut().zip(values).for_each(|(most, &value)| *most = value.max(*most));
        keep_loop();
    }
    largest.into_iter().fold(T::default(), T::max)
}
