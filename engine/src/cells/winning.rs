//! The number of winning bites of each diagram in standard Chomp, from the P-positions alone.

use std::ops::Range;

use chomptb_reader::raw::CellRanker;

use super::blocks;
use super::marks::{Marker, Marks};
use super::section::SectionSolver;
use super::tails::Summaries;
use crate::error::Result;
use crate::monitor::Monitor;
use crate::values::{Join, Run};

/// With the sources of a section, these keep the memory near half a gigabyte.
const SECTION: u64 = 1 << 27;
const CACHE_BYTES: u64 = 384 << 20;
const BLOCK_LIMIT: u64 = 1 << 17;

/// The number of winning bites. No two are in one row or column, so a byte holds it.
#[derive(Clone, Copy)]
struct Counts([u8; 16]);

impl Join for Counts {
    const NONE: Self = Self([0; 16]);

    #[inline(always)]
    fn join(mut self, other: Self) -> Self {
        for lane in 0..Self::LANES {
            self.0[lane] = self.0[lane].wrapping_add(other.0[lane]);
        }
        self
    }
}

impl Marks for Counts {
    const LANES: usize = 16;

    #[inline(always)]
    fn of(lanes: u64) -> Self {
        let mut counts = Self::NONE;
        for lane in 0..Self::LANES {
            counts.0[lane] = (lanes as u16 & 1 << lane != 0).into();
        }
        counts
    }

    #[inline(always)]
    fn collect(entries: &[Self], runs: &[Range<u64>]) -> Vec<Run> {
        let lane = |(lane, run): (usize, &Range<u64>)| {
            let entries = &entries[..(run.end - run.start) as usize];
            let counts: Vec<u16> = entries.iter().map(|entry| u16::from(entry.0[lane])).collect();
            Run::of_counts(run.start, &counts)
        };
        runs.iter().enumerate().map(lane).collect()
    }
}

/// The diagrams of each of these numbers of cells, a section at a time, as runs of their numbers of
/// winning bites. `read` gives outcomes, and the current pool does the work.
pub fn winning_moves<'a>(
    ranker: &'a CellRanker,
    mut layers: impl Iterator<Item = usize>,
    read: impl Fn(Range<u64>) -> Result<Run> + Sync,
    monitor: &'a Monitor,
) -> impl Iterator<Item = Result<Vec<Run>>> {
    let threads = rayon::current_num_threads();
    let new_solver = || Box::new(Marker::<Counts>(Summaries::new(ranker))) as _;
    let mut solver = SectionSolver::new(ranker, threads, CACHE_BYTES, &new_solver);
    let mut left = 0..0;
    std::iter::from_fn(move || {
        if left.is_empty() {
            left = ranker.layer(layers.next()?);
        }
        let section = left.start..left.end.min(left.start + SECTION);
        let runs = solver.solve(&blocks::meeting(ranker, section, BLOCK_LIMIT), &read, monitor);
        left.start = runs.iter().flatten().last().map_or(left.end, |run| run.places.end);
        Some(runs)
    })
}
