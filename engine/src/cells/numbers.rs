//! Grundy values and lengths, a block at a time.

use chomptb_reader::raw::CellRanker;

use super::Kernel;
use super::blocks::Block;
use super::cache::{Finished, Numbers};
use super::pull::Pull;
use super::tails::{self, Stacks};
use crate::error::Result;
use crate::record::Record;
use crate::summary::{Best, Set, Summary};
use crate::vectorised;

/// A summary of values that fit a byte.
pub(super) trait Number: Summary {
    /// The summary of one follower.
    fn of(value: u8) -> Self;

    /// The value of a diagram whose followers are all in this summary.
    fn value(self) -> u16;
}

/// It must have a bit for every value, and so for every cell.
impl<const WORDS: usize> Number for Set<WORDS> {
    #[inline(always)]
    fn of(value: u8) -> Self {
        // A vector shift by 64 or more gives 0, so this test costs nothing.
        let bit = |at: u64| if at < 64 { 1 << at } else { 0 };
        Self(std::array::from_fn(|word| bit(u64::from(value).wrapping_sub(64 * word as u64))))
    }

    #[inline(always)]
    fn value(self) -> u16 {
        let present =
            |above, word: &u64| if *word == u64::MAX { 64 + above } else { word.trailing_ones() };
        self.0.iter().rev().fold(0, present) as u16
    }
}

impl Number for Best {
    #[inline(always)]
    fn of(value: u8) -> Self {
        Self::of_length(value.into())
    }

    #[inline(always)]
    fn value(self) -> u16 {
        self.settle().length()
    }
}

/// The runs that are read side by side.
const RUNS: usize = 6;

pub(super) struct Values<'a, S> {
    ranker: &'a CellRanker,
    pull: Pull<'a>,
    entries: Vec<S>,
    stacks: Stacks<S>,
}

impl<'a, S> Values<'a, S> {
    pub fn new(ranker: &'a CellRanker) -> Self {
        Self { ranker, pull: Pull::new(ranker), entries: Vec::new(), stacks: Stacks::default() }
    }
}

impl<S: Number> Kernel for Values<'_, S> {
    type Chunk = Numbers;
    const LANES: usize = 1;

    fn solve(&mut self, blocks: &[Block], finished: Finished<Numbers>) -> Result<Vec<Record>> {
        self.pull.begin(blocks);
        self.entries.clear();
        self.entries.resize(self.pull.layout.len, S::NONE);
        let sources = self.pull.sources(blocks, 0);
        let mut runs = Vec::with_capacity(sources.len());
        for source in sources {
            let (chunk, offset) = finished.chunk(source.place)?;
            runs.push((source.to as usize, &chunk.0[offset..][..source.len as usize]));
        }
        vectorised(
            #[inline(always)]
            || insert(&mut self.entries, &runs),
        );
        tails::join(self.ranker, &self.pull.layout, &mut self.entries, &mut self.stacks);
        let summaries = &self.entries[..blocks[0].shape.size(self.ranker)];
        let values: Vec<u16> = summaries.iter().map(|summary| summary.value()).collect();
        Ok(vec![Record::of_counts(blocks[0].start, &values)])
    }
}

/// Joins runs of values into the entries from the index that each names.
#[inline(always)]
fn insert<S: Number>(entries: &mut [S], runs: &[(usize, &[u8])]) {
    for alike in runs.chunk_by(|a, b| a.0 == b.0 && a.1.len() == b.1.len()) {
        let entries = &mut entries[alike[0].0..][..alike[0].1.len()];
        let (together, alone) = alike.as_chunks::<RUNS>();
        for runs in together {
            let runs: [_; RUNS] = std::array::from_fn(|run| &runs[run].1[..entries.len()]);
            for (at, entry) in entries.iter_mut().enumerate() {
                *entry = runs.iter().fold(*entry, |all, run| all.join(S::of(run[at])));
            }
        }
        for (_, run) in alone {
            entries
                .iter_mut()
                .zip(*run)
                .for_each(|(entry, &value)| *entry = entry.join(S::of(value)));
        }
    }
}
