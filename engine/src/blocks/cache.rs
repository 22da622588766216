//! The finished blocks that are in memory: those just solved, and those read back.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::OnceLock;

use rangemap::RangeSet;
use rayon::prelude::*;

use super::cost::Model;
use super::grid::{Grid, Slot};
use crate::drive::Source;
use crate::error::Result;
use crate::monitor::Monitor;
use crate::values::Run;

/// The bytes of runs that one thread reads back at a time.
const TASK_BYTES: f64 = 2e5;

#[derive(Default)]
struct Entry {
    run: OnceLock<Run>,
    /// The latest round that needs it.
    needed_in: u32,
}

pub struct BlockCache<'a> {
    pub grid: &'a Grid<'a>,
    model: &'a Model<'a>,
    /// Each section's blocks, or nothing while none of them is wanted.
    sections: Vec<Box<[Entry]>>,
}

impl<'a> BlockCache<'a> {
    /// What each block of a section in the cache takes, even without its run.
    const ENTRY_BYTES: u64 = size_of::<Entry>() as u64;

    pub fn new(grid: &'a Grid, model: &'a Model) -> Self {
        Self { grid, model, sections: grid.sections().iter().map(|_| Box::default()).collect() }
    }

    /// The run that holds a rank, if it is here.
    #[inline]
    pub fn find(&self, rank: u64) -> Option<&Run> {
        let Slot { section, block } = self.grid.locate(rank);
        self.sections[section].get(block)?.run.get()
    }

    /// Adds a block of a section that is marked as needed.
    pub fn put(&self, run: Run) {
        let Slot { section, block } = self.grid.locate(run.places.start);
        self.sections[section][block].run.get_or_init(|| run);
    }

    /// The runs of some sections, in order.
    pub fn runs(&self, sections: &[usize]) -> Vec<&Run> {
        let entries = sections.iter().flat_map(|&section| &self.sections[section]);
        entries.filter_map(|entry| entry.run.get()).collect()
    }

    /// Notes that a round needs these ranks.
    pub fn mark(&mut self, needs: &RangeSet<u64>, round: u32) {
        for (section, blocks) in needs.iter().flat_map(|run| self.grid.slots(run.clone())) {
            let entries = &mut self.sections[section];
            if entries.is_empty() {
                *entries = (0..self.grid.blocks_in(section)).map(|_| Entry::default()).collect();
            }
            entries[blocks].iter_mut().for_each(|entry| entry.needed_in = round);
        }
    }

    /// The runs of blocks among `needs` that are not here.
    pub fn absent(&self, needs: &RangeSet<u64>) -> Vec<Range<u64>> {
        let mut runs: Vec<Range<u64>> = Vec::new();
        for (section, blocks) in needs.iter().flat_map(|run| self.grid.slots(run.clone())) {
            let here = |block| self.sections[section].get(block).and_then(|e: &Entry| e.run.get());
            for block in blocks.filter(|&block| here(block).is_none()) {
                let ranks = self.grid.block(Slot { section, block }).ranks(self.grid.ranker);
                match runs.last_mut().filter(|run| run.end == ranks.start) {
                    Some(run) => run.end = ranks.end,
                    None => runs.push(ranks),
                }
            }
        }
        runs
    }

    /// Drops the blocks that were needed longest ago, until it takes at most `bytes` or has only
    /// those of `round` left.
    pub fn shrink(&mut self, bytes: u64, round: u32) {
        let mut by_round = BTreeMap::<u32, u64>::new();
        let mut total = 0;
        let same_round = |a: &Entry, b: &Entry| a.needed_in == b.needed_in;
        for entries in self.sections.iter().flat_map(|section| section.chunk_by(same_round)) {
            let held: u64 = entries.iter().filter_map(|e| e.run.get()).map(Run::bytes).sum();
            *by_round.entry(entries[0].needed_in).or_default() += held;
            total += held + entries.len() as u64 * Self::ENTRY_BYTES;
        }
        // Drop all blocks of the rounds before `last`, and as many of that round's as it takes.
        let mut excess = total.saturating_sub(bytes);
        let mut last = round;
        if excess == 0 {
            return;
        }
        for (&needed_in, &held) in by_round.range(..round) {
            if held >= excess {
                last = needed_in;
                break;
            }
            excess -= held;
        }
        // Later sections go first, as fewer others pull from them.
        for entries in self.sections.iter_mut().rev() {
            for entry in entries.iter_mut().filter(|entry| entry.needed_in < round) {
                if entry.needed_in < last {
                    entry.run.take();
                } else if entry.needed_in == last && excess > 0 {
                    excess = excess.saturating_sub(entry.run.take().map_or(0, |r| r.bytes()));
                }
            }
            if entries.iter().all(|entry| entry.needed_in < round && entry.run.get().is_none()) {
                *entries = Box::default();
            }
        }
    }

    /// Reads runs of blocks back, on the current pool's threads.
    pub fn load(&self, runs: &[Range<u64>], source: &dyn Source, monitor: &Monitor) -> Result<()> {
        let mut tasks: Vec<Vec<u64>> = Vec::new();
        for run in runs {
            let per_rank = self.model.run_bytes(run.clone()) / (run.end - run.start) as f64;
            let mut cuts = vec![run.start];
            for (section, blocks) in self.grid.slots(run.clone()) {
                for block in blocks {
                    let end = self.grid.block(Slot { section, block }).ranks(self.grid.ranker).end;
                    cuts.push(end);
                    if end == run.end || (end - cuts[0]) as f64 * per_rank > TASK_BYTES {
                        tasks.push(std::mem::replace(&mut cuts, vec![end]));
                    }
                }
            }
        }
        tasks.par_iter().try_for_each(|cuts| {
            monitor.check()?;
            source.read(cuts)?.into_iter().for_each(|run| self.put(run));
            Ok(())
        })
    }
}
