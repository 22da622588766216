//! Outcomes, for up to 64 blocks at once. Each block pulls into a win/loss table of
//! its own; those are transposed, so that the recursion has one word for each tail.

use bitvec::prelude::{BitVec, Lsb0};
use bytemuck::{cast_slice, cast_slice_mut};
use chomptb_reader::internal::prefetch;

use super::Kernel;
use super::bits::{TILE, transpose, widen};
use super::plan::Block;
use super::pull::Pull;
use super::recursion::{Recursion, make_room};
use crate::engine::summary::{Lanes, Summary};
use crate::engine::{Job, vectorised};
use crate::error::Result;
use crate::journal::Journal;
use crate::journal::record::{Draft, LossList};

pub(super) const LANES: usize = 64;
/// Where a word has its lowest byte.
const LOWEST_BYTE: usize = if cfg!(target_endian = "big") { 7 } else { 0 };

pub(super) struct Outcomes<'a> {
    job: &'a Job<'a>,
    recursion: Recursion<'a, Lanes>,
    pull: Pull,
    /// For each block, the tails that have a winning bite in its head.
    won: Vec<BitVec<u64, Lsb0>>,
    cells: Vec<Lanes>,
    found: Vec<LossList>,
    draft: Draft,
}

impl<'a> Outcomes<'a> {
    pub fn new(job: &'a Job<'a>) -> Self {
        Self {
            job,
            recursion: Recursion::new(job),
            pull: Pull::default(),
            won: vec![BitVec::new(); LANES],
            cells: Vec::new(),
            found: vec![LossList::default(); LANES],
            draft: Draft::default(),
        }
    }

    #[inline(always)]
    fn pull(
        &mut self,
        Block { slot, shape }: Block,
        lane: usize,
        padded: usize,
        journal: &Journal,
    ) {
        let (ranker, k) = (self.job.ranker, shape.tail as usize);
        let won = self.won[lane].as_raw_mut_slice();
        won[0] = 0;
        // The sources lie all over the journal, so each step fetches ahead for the next.
        for source in self.pull.list(self.job, shape, slot, &journal.slots) {
            journal.prefetch(source.slot);
        }
        let mut runs = Vec::with_capacity(256);
        for (bound, sources) in self.pull.by_bound(shape) {
            for source in sources {
                let (losses, offsets) =
                    (journal.losses(source.slot), source.from..source.from + ranker.size(k, bound));
                losses.prefetch(&offsets);
                runs.push((losses, offsets));
            }
        }
        let mut runs = runs.into_iter();
        for (bound, sources) in self.pull.by_bound(shape) {
            for (losses, offsets) in runs.by_ref().take(sources.len()) {
                // Bytes, as neighbours in one word would each wait for the other's store.
                let (from, bytes) = (offsets.start, cast_slice_mut::<u64, u8>(won));
                losses.for_each(offsets, |offset| {
                    let tail = (offset - from) as usize;
                    bytes[(tail / 8) ^ LOWEST_BYTE] |= 1 << (tail % 8);
                });
            }
            if bound < shape.bound as usize {
                widen(ranker, won, k, bound);
            }
        }
        // The empty diagram, and the tails that only a larger block has, are marked as won.
        self.won[lane][shape.size(ranker)..padded].fill(true);
        self.won[lane][..usize::from(slot == 0)].fill(true);
    }

    /// Turns a bit of each table into a word, for each tail. Lanes without a block are all won.
    #[inline(always)]
    fn transpose(&mut self, lanes: usize, size: usize) {
        let mut tables: [&[[u64; TILE]]; LANES] = [&[]; LANES];
        for (table, won) in tables.iter_mut().zip(&self.won[..lanes]) {
            *table = won.as_raw_slice().as_chunks().0;
        }
        let tiles = &mut self.cells.as_chunks_mut().0[..size.div_ceil(64 * TILE)];
        for (tile, cells) in tiles.iter_mut().enumerate() {
            // No processor follows 64 streams by itself.
            tables[..lanes]
                .iter()
                .for_each(|table| prefetch(cast_slice(table), 8 * TILE * (tile + 3)));
            transpose(|lane| *tables[lane].get(tile).unwrap_or(&[u64::MAX; TILE]), cells);
        }
    }

    /// Sorts the P-positions into their blocks' lists.
    #[inline(always)]
    fn collect(&mut self, size: usize) {
        for (first, cells) in (0..).step_by(64).zip(self.cells[..size].chunks(64)) {
            let marks = cells.iter().enumerate().map(|(at, cell)| u64::from(cell.0 != 0) << at);
            for at in ones(marks.fold(0, |all, mark| all | mark)) {
                ones(cells[at].0).for_each(|lane| self.found[lane].push(first + at as u64));
            }
        }
    }
}

impl Kernel for Outcomes<'_> {
    fn solve(&mut self, blocks: &[Block], journal: &Journal) -> Result<()> {
        let shape = blocks[0].shape;
        let size = shape.size(self.job.ranker);
        let padded = size.next_multiple_of(64 * TILE);
        if self.cells.len() < padded {
            make_room(&mut self.cells, padded, Lanes::NONE);
            self.won.fill_with(|| BitVec::from_vec(vec![0; padded / 64 + 1]));
        }
        vectorised(
            #[inline(always)]
            || {
                for (lane, &block) in blocks.iter().enumerate() {
                    self.pull(block, lane, padded, journal);
                }
            },
        );
        vectorised(
            #[inline(always)]
            || self.transpose(blocks.len(), size),
        );
        self.recursion.solve(shape, &mut self.cells);
        vectorised(
            #[inline(always)]
            || self.collect(size),
        );
        blocks.iter().zip(&mut self.found).try_for_each(|(block, found)| {
            let slot = block.slot as usize;
            journal.append(slot, self.draft.losses(found, journal.slots.size(slot)))
        })
    }
}

#[inline(always)]
fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then_some(word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        lowest
    })
}
