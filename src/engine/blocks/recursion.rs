//! The recursion over a block's rows, for every kind of summary. No branch depends on the values.

use chomptb_reader::internal::Ranker;

use super::grid::Shape;
use super::leaf;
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
        solve(
            self.ranker,
            k,
            bound,
            &mut cells[..shape.size(self.ranker) as usize],
            &mut self.carries,
        );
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
    let bound = bound.min(ranker.cap(k));
    match k {
        // A single row, or a single column.
        _ if k <= 1 || bound <= 1 => chain(cells),
        _ if bound <= leaf::bound(k).min(ranker.cap(1)) => leaf::solve(k, cells, &mut []),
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
            // A leaf's code is for a box, so no row's cap may cut into it.
            let solved = if leaf::bound(k) < ranker.cap(1) { leaf::bound(k) } else { 0 };
            if solved > 0 {
                leaf::solve(k, cells, carry);
            } else {
                cells[0] = cells[0].settle();
                carry[..k].fill(cells[0]);
            }
            for len in solved + 1..bound + 1 {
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
    // The new tails start with one row of the new length, then with two, and so on while they can.
    for rows in (0..k).rev().take_while(|&rows| ranker.cap(rows + 1) > bound) {
        // Most copies are short, and a call would cost more than copying too much.
        let len = ranker.size(rows, bound) as usize;
        for at in (0..len).step_by(OVERRUN) {
            entries.copy_within(end - len + at..end - len + at + OVERRUN, to + at);
            keep_loop();
        }
        to += len;
    }
}
