//! Outcomes, for up to 64 blocks of one shape at once. Each block pulls into a win/loss table of
//! its own; those are transposed, so that the recursion has one word for each tail.

use bitvec::prelude::{BitVec, Lsb0};
use chomptb_reader::internal::Ranker;

use super::Kernel;
use super::plan::Shape;
use super::pull::Pull;
use super::recursion::{Leaves, Recursion};
use crate::engine::summary::{Lanes, Summary};
use crate::engine::{Job, vectorised};
use crate::error::Result;
use crate::journal::Journal;
use crate::journal::record::{Draft, LossList};

pub(super) const LANES: usize = 64;
/// The words of each table that are transposed together.
const TILE: usize = 8;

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
    pub fn new(job: &'a Job<'a>, leaves: &'a Leaves) -> Self {
        Self {
            job,
            recursion: Recursion::new(job, leaves),
            pull: Pull::default(),
            won: vec![BitVec::new(); LANES],
            cells: Vec::new(),
            found: vec![LossList::default(); LANES],
            draft: Draft::default(),
        }
    }

    #[inline(always)]
    fn pull(&mut self, shape: Shape, lane: usize, slot: u32, journal: &Journal) {
        let (ranker, k) = (self.job.ranker, shape.tail as usize);
        let won = self.won[lane].as_raw_mut_slice();
        won[0] = 0;
        for source in self.pull.list(self.job, shape, slot, &journal.slots) {
            journal.prefetch(source.slot);
        }
        for (bound, sources) in self.pull.by_bound(shape) {
            let len = ranker.size(k, bound);
            for source in sources {
                journal.losses(source.slot).for_each(source.from..source.from + len, |offset| {
                    let tail = (offset - source.from) as usize;
                    won[tail / 64] |= 1 << (tail % 64);
                });
            }
            if bound < shape.bound as usize {
                widen(ranker, won, k, bound);
            }
        }
        // The empty diagram is marked as won, so that it is no P-position.
        won[0] |= u64::from(slot == 0);
    }

    /// Turns a bit of each table into a word, for each tail. Lanes without a block are all won.
    #[inline(always)]
    fn transpose(&mut self, lanes: usize, size: usize) {
        let tiles = self.cells[..size.next_multiple_of(64 * TILE)].chunks_exact_mut(64 * TILE);
        for (tile, cells) in tiles.enumerate() {
            let mut rows = [[u64::MAX; TILE]; LANES];
            for (row, won) in rows.iter_mut().zip(&self.won[..lanes]) {
                row.copy_from_slice(&won.as_raw_slice()[tile * TILE..][..TILE]);
            }
            swap_blocks::<32>(&mut rows);
            swap_blocks::<16>(&mut rows);
            swap_blocks::<8>(&mut rows);
            swap_blocks::<4>(&mut rows);
            swap_blocks::<2>(&mut rows);
            swap_blocks::<1>(&mut rows);
            for (bit, row) in rows.iter().enumerate() {
                (0..TILE).for_each(|word| cells[64 * word + bit] = Lanes(row[word]));
            }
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
    fn solve(&mut self, shape: Shape, slots: &[u32], journal: &Journal) -> Result<()> {
        let size = shape.size(self.job.ranker);
        let padded = size.next_multiple_of(64 * TILE);
        if self.cells.len() < padded {
            self.cells = vec![Lanes::NONE; padded];
            self.won.fill_with(|| BitVec::from_vec(vec![0; padded / 64 + 1]));
        }
        vectorised(
            #[inline(always)]
            || {
                for (lane, &slot) in slots.iter().enumerate() {
                    self.pull(shape, lane, slot, journal);
                }
            },
        );
        vectorised(
            #[inline(always)]
            || self.transpose(slots.len(), size),
        );
        self.recursion.solve(shape, &mut self.cells);
        vectorised(
            #[inline(always)]
            || self.collect(size),
        );
        slots.iter().zip(&mut self.found).try_for_each(|(&slot, found)| {
            journal.append(slot as usize, self.draft.losses(found, size as u64))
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

/// One step of transposing 64x64 bits: swaps the off-diagonal blocks of side `SIDE`.
#[inline(always)]
fn swap_blocks<const SIDE: usize>(rows: &mut [[u64; TILE]; LANES]) {
    let mask = u64::MAX / ((1 << SIDE) + 1);
    for block in rows.chunks_exact_mut(2 * SIDE) {
        let (upper, lower) = block.split_at_mut(SIDE);
        for (upper, lower) in upper.as_flattened_mut().iter_mut().zip(lower.as_flattened_mut()) {
            let differs = (*upper >> SIDE ^ *lower) & mask;
            *upper ^= differs << SIDE;
            *lower ^= differs;
        }
    }
}

/// [`widen`](super::recursion::widen) for entries of one bit. Bits past the end become garbage.
#[inline(always)]
fn widen(ranker: &Ranker, bits: &mut [u64], k: usize, bound: usize) {
    let end = ranker.size(k, bound) as usize;
    let pair = |low: u64, high: u64, shift: usize| low >> shift | (high << 1) << (63 - shift);
    let word_at = |bits: &[u64], at: usize| pair(bits[at / 64], bits[at / 64 + 1], at % 64);
    let mut to = end;
    for rows in (0..k).rev() {
        let len = ranker.size(rows, bound) as usize;
        let (first, shift) = (to / 64, to % 64);
        bits[first] = bits[first] & !(u64::MAX << shift) | word_at(bits, end - len) << shift;
        let (from, words) = (end - len + 64 - shift, (shift + len - 1) / 64);
        if let Some(whole) = words.checked_sub(1) {
            let (old, new) = bits.split_at_mut(first + 1);
            let old = &old[from / 64..][..=whole];
            for ((new, &low), &high) in new[..whole].iter_mut().zip(old).zip(&old[1..]) {
                *new = pair(low, high, from % 64);
            }
            bits[first + words] = word_at(bits, from + 64 * whole);
        }
        to += len;
    }
}
