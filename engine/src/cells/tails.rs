//! Joins the bites that reach into the tail, for every kind of summary. No branch depends on the
//! values. Each bite is joined exactly once, so it can count bites too.
//!
//! It walks the tails' first rows, the **stem**. A bite in the stem that keeps less than all its
//! rows, and no less than the rows below, spares those: so it joins one run into another. Such runs
//! have one entry when a bite keeps 0 or 1 cells, and those bites are carried down the walk instead.

use chomptb_reader::raw::CellRanker;

use super::blocks::{Block, LayerShape};
use super::layout::OVERRUN;
use super::pull::Pull;
use crate::values::Join;
use crate::vector::{keep_loop, vectorised};

/// A batch's summaries, and the stacks of the walk that completes them.
pub struct Summaries<'a, S> {
    pub ranker: &'a CellRanker,
    /// Lists what must be joined into the entries before the walk.
    pub pull: Pull<'a>,
    pub entries: Vec<S>,
    /// Both have `stride` entries for each start of the stem. `firsts` has, by cells, the first
    /// smaller tail with so many below that start. `carries` has, by rows below it, the summary of
    /// the bites above that keep one cell.
    firsts: Vec<u32>,
    carries: Vec<S>,
    stride: usize,
    /// Where the runs start that are being joined.
    runs: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Stem<S> {
    rows: usize,
    /// The longest that the next row may be.
    bound: usize,
    /// The cells below it.
    left: usize,
    /// The first tail that starts with it.
    at: usize,
    /// The summary of the bites in it and in the head that keep nothing.
    removed: S,
}

impl<'a, S: Join> Summaries<'a, S> {
    pub fn new(ranker: &'a CellRanker) -> Self {
        let (entries, firsts, carries, runs) = Default::default();
        Self { ranker, pull: Pull::new(ranker), entries, firsts, carries, stride: 0, runs }
    }

    /// Lays a batch out, with nothing joined yet.
    pub fn begin(&mut self, blocks: &[Block]) {
        self.pull.begin(blocks);
        self.entries.clear();
        self.entries.resize(self.pull.layout.len, S::NONE);
    }

    /// Completes the summaries at the start of the entries, from the smaller and clipped tails.
    pub fn complete(&mut self) {
        let layout = &self.pull.layout;
        let LayerShape { cells, bound } = layout.shape;
        if cells == 0 {
            return;
        }
        let depth = cells / 3 + 2;
        self.stride = cells + 1;
        self.firsts.resize(self.stride * depth, 0);
        self.carries.resize(self.stride * depth, S::NONE);
        self.firsts[..cells].copy_from_slice(&layout.smaller);
        for (rows, carry) in self.carries[..self.stride].iter_mut().enumerate() {
            let clipped = bound > 1 && rows * bound >= cells;
            *carry = if clipped { self.entries[layout.clipped_end(1, rows) - 1] } else { S::NONE };
        }
        let removed = self.entries[layout.clipped_end(0, 0) - 1];
        self.visit(Stem { rows: 0, bound, left: cells, at: 0, removed });
    }

    fn visit(&mut self, stem: Stem<S>) {
        vectorised(
            #[inline(always)]
            || {
                for keep in 2..stem.bound {
                    self.join_runs(stem, keep);
                }
                for len in 3..stem.bound.min(stem.left) + 1 {
                    let longer = self.lengthen(stem, len);
                    self.visit(longer);
                }
                self.join_short_rows(stem);
            },
        );
    }

    /// Joins the bites in the stem and the head that keep `keep` cells, into the tails whose other
    /// rows are no longer.
    #[inline(always)]
    fn join_runs(&mut self, stem: Stem<S>, keep: usize) {
        let len = self.ranker.size(stem.left, keep) as usize;
        let Self { firsts, runs, .. } = self;
        runs.clear();
        runs.push(self.pull.layout.clipped_end(keep, stem.left + keep * stem.rows) - len);
        for row in 0..stem.rows {
            let cells = stem.left + keep * (stem.rows - row);
            let first = firsts[row * self.stride + cells] as usize;
            runs.push(first + self.ranker.size(cells, keep) as usize - len);
        }
        // Most runs are short, so they go in fixed pieces, and what lies past their end is put back.
        let past: [S; OVERRUN] = self.piece(stem.at + len);
        for first in (0..len).step_by(OVERRUN) {
            let mut joined = self.piece(stem.at + first);
            for run in &self.runs {
                let from = self.piece(run + first);
                // `array::from_fn` is not always inlined here, which makes this three times slower.
                for at in 0..OVERRUN {
                    joined[at] = joined[at].join(from[at]);
                }
                keep_loop();
            }
            self.entries[stem.at + first..][..OVERRUN].copy_from_slice(&joined);
        }
        self.entries[stem.at + len..][..OVERRUN].copy_from_slice(&past);
    }

    #[inline(always)]
    fn piece(&self, at: usize) -> [S; OVERRUN] {
        self.entries[at..][..OVERRUN].try_into().expect("it has that length")
    }

    /// Adds a row to the stem.
    #[inline(always)]
    fn lengthen(&mut self, stem: Stem<S>, len: usize) -> Stem<S> {
        let here = stem.rows * self.stride;
        let left = stem.left - len;
        let (firsts, next_firsts) = self.firsts[here..].split_at_mut(self.stride);
        let (carry, next_carry) = self.carries[here..].split_at_mut(self.stride);
        for below in 0..left + 1 {
            next_carry[below] = carry[below + 1].join(self.entries[firsts[below + 1] as usize]);
        }
        for below in 0..left {
            next_firsts[below] = firsts[below + len] + self.ranker.step(below + len, len) as u32;
        }
        Stem {
            rows: stem.rows + 1,
            bound: len,
            left,
            at: stem.at + self.ranker.step(stem.left, len) as usize,
            removed: stem.removed.join(self.entries[firsts[0] as usize]),
        }
    }

    /// Joins the bites that keep 0 or 1 cells, into the tails that go on with rows of 2 and 1.
    /// It uses up the stem's carry.
    #[inline(always)]
    fn join_short_rows(&mut self, stem: Stem<S>) {
        let here = stem.rows * self.stride;
        let mut removed = stem.removed;
        let firsts = &self.firsts[here..][..stem.left];
        let carry = &mut self.carries[here..][..stem.left + 1];
        let most_twos = if stem.bound < 2 { 0 } else { stem.left / 2 };
        for twos in 0..most_twos + 1 {
            // Each row of 2 moves a tail one place on in its layer.
            let shorter = &firsts[2 * twos..];
            let mut summary = removed.join(carry[twos + shorter.len()]);
            for (&first, carry) in shorter.iter().zip(&mut carry[twos..]) {
                let value = self.entries[first as usize + twos];
                summary = summary.join(value);
                *carry = carry.join(value);
                keep_loop();
            }
            self.entries[stem.at + twos] = self.entries[stem.at + twos].join(summary);
            if let Some(&first) = shorter.first() {
                removed = removed.join(self.entries[first as usize + twos]);
            }
        }
    }
}
