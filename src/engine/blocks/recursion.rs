//! The recursion over a block's rows, for every kind of summary. No branch depends on the values.

use chomptb_reader::internal::Ranker;

use super::leaf;
use super::plan::Shape;
use crate::engine::summary::{Summary, chain, join};
use crate::engine::{Job, keep_loop, vectorised};

/// The entries past its end that widening may overwrite.
pub(super) const OVERRUN: usize = 8;

/// Turns summaries into values, and keeps its carries from one block to the next.
pub(super) struct Recursion<'a, S> {
    ranker: &'a Ranker,
    /// For each row, one after another: the summary of the bites in it, by tail.
    carries: Vec<S>,
}

impl<'a, S: Summary> Recursion<'a, S> {
    pub fn new(job: &Job<'a>) -> Self {
        Self { ranker: job.ranker, carries: Vec::new() }
    }

    /// Takes a block's summaries of the bites in its head, and leaves its values.
    pub fn solve(&mut self, shape: Shape, cells: &mut [S]) {
        let (k, bound) = (shape.tail as usize, shape.bound as usize);
        let needed = (0..k).map(|rows| self.ranker.size(rows, bound) as usize + OVERRUN).sum();
        make_room(&mut self.carries, needed, S::NONE);
        solve(self.ranker, k, bound, &mut cells[..shape.size(self.ranker)], &mut self.carries);
    }
}

/// Makes a buffer at least this long, with no spare capacity, as it counts against `--memory`.
pub(super) fn make_room<S: Copy>(buffer: &mut Vec<S>, len: usize, filler: S) {
    if buffer.len() < len {
        buffer.reserve_exact(len - buffer.len());
        buffer.resize(len, filler);
    }
}

/// Solves the tails of `k` rows with this bound.
#[inline(always)]
fn solve<S: Summary>(ranker: &Ranker, k: usize, bound: usize, cells: &mut [S], carries: &mut [S]) {
    match k {
        0 | 1 => chain(cells),
        _ if bound <= leaf::bound(k) => leaf::solve(k, cells, &mut []),
        _ => first_row(ranker, k, bound, cells, carries),
    }
}

/// Takes the first row through its lengths.
fn first_row<S: Summary>(
    ranker: &Ranker,
    k: usize,
    bound: usize,
    cells: &mut [S],
    carries: &mut [S],
) {
    vectorised(
        #[inline(always)]
        || {
            let size = |k: usize, bound: usize| ranker.size(k, bound) as usize;
            let (carry, below) = carries.split_at_mut(size(k - 1, bound) + OVERRUN);
            leaf::solve(k, cells, carry);
            for len in leaf::bound(k) + 1..bound + 1 {
                let run = &mut cells[size(k, len - 1)..size(k, len)];
                join(run, carry);
                solve(ranker, k - 1, len, run, below);
                if len < bound {
                    join(&mut carry[..run.len()], run);
                    widen(ranker, carry, k - 1, len);
                }
            }
        },
    );
}

/// Gives each tail of `k` rows with bound `bound + 1` the entry of itself clipped to `bound`.
#[inline(always)]
pub(super) fn widen<S: Copy>(ranker: &Ranker, entries: &mut [S], k: usize, bound: usize) {
    let end = ranker.size(k, bound) as usize;
    let mut to = end;
    for rows in (0..k).rev() {
        // Most copies are short, and a call would cost more than copying too much.
        let len = ranker.size(rows, bound) as usize;
        for at in (0..len).step_by(OVERRUN) {
            entries.copy_within(end - len + at..end - len + at + OVERRUN, to + at);
            keep_loop();
        }
        to += len;
    }
}
