//! Grundy values and lengths, a block at a time.

use super::blocks::Block;
use super::cache::{Cache, Chunk, Read};
use super::section::BlockSolver;
use super::tails::Summaries;
use crate::error::Result;
use crate::values::{Number, Run};
use crate::vector::vectorised;

/// The runs that are read side by side.
const RUNS: usize = 6;

/// The summary `S` must have room for every value.
impl<S: Number> BlockSolver for Summaries<'_, S> {
    fn solve(&mut self, blocks: &[Block], cache: &Cache, read: Read) -> Result<Vec<Run>> {
        self.begin(blocks);
        let sources = self.pull.sources(blocks, 0);
        let mut runs = Vec::with_capacity(sources.len());
        for source in sources {
            let (chunk, offset) = cache.chunk(source.place, read)?;
            let Chunk::Numbers(numbers) = chunk else { unreachable!("it has numbers") };
            runs.push((source.to as usize, &numbers[offset..][..source.len as usize]));
        }
        vectorised(
            #[inline(always)]
            || insert(&mut self.entries, &runs),
        );
        self.complete();
        let summaries = &self.entries[..blocks[0].shape.size(self.ranker)];
        let values: Vec<u16> = summaries.iter().map(|summary| summary.number() as u16).collect();
        Ok(vec![Run::of_counts(blocks[0].start, &values)])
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
                *entry = runs.iter().fold(*entry, |all, run| all.join(S::of(run[at].into())));
            }
        }
        for (_, run) in alone {
            for (entry, &value) in entries.iter_mut().zip(*run) {
                *entry = entry.join(S::of(value.into()));
            }
        }
    }
}
