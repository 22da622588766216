//! Marks the winning bites of many blocks at once, from the P-positions that they lead to. Each
//! tail has one entry, and in it a **lane** for each block.

use std::ops::Range;

use chomptb_reader::raw::prefetch;

use super::blocks::Block;
use super::cache::{CHUNK, Cache, Read, skip_to};
use super::pull::PullSource;
use super::section::BlockSolver;
use super::tails::Summaries;
use crate::error::Result;
use crate::values::{Join, LossList, Run};
use crate::vector::{ones, vectorised};

/// What the lanes of an entry keep of their winning bites.
pub trait Marks: Join {
    const LANES: usize;

    /// One winning bite in each of these lanes.
    fn of(lanes: u64) -> Self;

    /// Sorts the entries into a run for each lane's places. No run is longer than the one before.
    fn collect(entries: &[Self], runs: &[Range<u64>]) -> Vec<Run>;
}

/// Whether there is a winning bite. The runs are of outcomes.
impl Marks for u64 {
    const LANES: usize = 64;

    #[inline(always)]
    fn of(lanes: u64) -> Self {
        lanes
    }

    #[inline(always)]
    fn collect(entries: &[Self], runs: &[Range<u64>]) -> Vec<Run> {
        let mut found = vec![LossList::default(); runs.len()];
        let mut start = 0;
        for (last, run) in runs.iter().enumerate().rev() {
            let end = (run.end - run.start) as usize;
            // The later lanes have run out of tails.
            let lost = |entry: &Self| !entry & u64::MAX >> (63 - last);
            for (first, entries) in (start as u64..).step_by(64).zip(entries[start..end].chunks(64))
            {
                let any = entries.iter().enumerate().map(|(at, e)| u64::from(lost(e) != 0) << at);
                for at in ones(any.fold(0, |all, bit| all | bit)) {
                    ones(lost(&entries[at])).for_each(|lane| found[lane].push(first + at as u64));
                }
            }
            start = end;
        }
        runs.iter().zip(&mut found).map(|(run, list)| Run::of_losses(run.clone(), list)).collect()
    }
}

/// Finds the summaries from the P-positions of earlier layers.
pub struct Marker<'a, M>(pub Summaries<'a, M>);

impl<M: Marks> BlockSolver for Marker<'_, M> {
    fn lanes(&self) -> usize {
        M::LANES
    }

    fn solve(&mut self, blocks: &[Block], cache: &Cache, read: Read) -> Result<Vec<Run>> {
        let summaries = &mut self.0;
        summaries.begin(blocks);
        let mut nears = Vec::new();
        for lane in 0..blocks.len() {
            let sources = summaries.pull.sources(blocks, lane);
            // The sources lie all over the cache. Finding all before reading any lets the
            // processor wait for many at once.
            nears.clear();
            for source in sources {
                let (chunk, offset) = cache.chunk(source.place, read)?;
                nears.push(chunk.near(offset));
            }
            vectorised(
                #[inline(always)]
                || mark(&mut summaries.entries, sources, &nears),
            );
        }
        summaries.complete();
        let runs: Vec<_> = blocks.iter().map(|block| block.places(summaries.ranker)).collect();
        Ok(vectorised(
            #[inline(always)]
            || M::collect(&summaries.entries, &runs),
        ))
    }
}

/// The sources that are fetched ahead of the one being read.
const AHEAD: usize = 8;

/// Marks the entries that the sources' P-positions stand for.
#[inline(always)]
fn mark<M: Marks>(entries: &mut [M], sources: &[PullSource], nears: &[&[u16]]) {
    for (index, (source, near)) in sources.iter().zip(nears).enumerate() {
        if let Some(near) = nears.get(index + AHEAD) {
            (0..3).for_each(|line| prefetch(bytemuck::cast_slice(near), 64 * line));
        }
        let offset = source.place as usize % CHUNK;
        let marks = M::of(source.lanes);
        let entries = &mut entries[source.to as usize..][..source.len as usize];
        for &at in skip_to(near, offset) {
            let Some(entry) = entries.get_mut(usize::from(at) - offset) else { break };
            *entry = entry.join(marks);
        }
    }
}
