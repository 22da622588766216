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
    /// For each number of rows, the summary of the bites in the first of them, by tail.
    carries: Vec<Vec<S>>,
}

impl<'a, S: Summary> Recursion<'a, S> {
    pub fn new(job: &Job<'a>) -> Self {
        Self { ranker: job.ranker, carries: vec![Vec::new(); job.rows() + 1] }
    }

    /// Takes a block's summaries of the bites in its head, and leaves its values.
    pub fn solve(&mut self, shape: Shape, cells: &mut [S]) {
        let (k, bound) = (shape.tail as usize, shape.bound as usize);
        solve(self.ranker, &mut self.carries[..=k], bound, &mut cells[..shape.size(self.ranker)]);
    }
}

/// Solves the tails with this bound, which have one row fewer than there are `carries`.
#[inline(always)]
fn solve<S: Summary>(ranker: &Ranker, carries: &mut [Vec<S>], bound: usize, cells: &mut [S]) {
    match carries.len() - 1 {
        0 | 1 => chain(cells),
        k if bound <= leaf::bound(k) => leaf::solve(k, cells, &mut []),
        _ => first_row(ranker, carries, bound, cells),
    }
}

/// Takes the first row through its lengths.
fn first_row<S: Summary>(ranker: &Ranker, carries: &mut [Vec<S>], bound: usize, cells: &mut [S]) {
    vectorised(
        #[inline(always)]
        || {
            let [below @ .., carry] = carries else { return };
            let (k, size) = (below.len(), |k: usize, bound: usize| ranker.size(k, bound) as usize);
            if carry.len() < size(k - 1, bound) + OVERRUN {
                carry.resize(size(k - 1, bound) + OVERRUN, S::NONE);
            }
            leaf::solve(k, cells, carry);
            for len in leaf::bound(k) + 1..bound + 1 {
                let run = &mut cells[size(k, len - 1)..size(k, len)];
                join(run, carry);
                solve(ranker, below, len, run);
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
