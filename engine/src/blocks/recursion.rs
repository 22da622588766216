//! The recursion over a block's rows, for every kind of summary. No branch depends on the values.

use chomptb_reader::raw::Ranker;

use super::grid::Shape;
use super::leaf;
use super::listed::Listed;
use crate::summary::{Summary, chain, join};
use crate::{Job, keep_loop, vectorised};

/// The entries past its end that widening may overwrite.
pub(super) const OVERRUN: usize = 8;

/// Turns summaries into values, and keeps its carries from one block to the next.
pub(super) struct Recursion<'a, S> {
    rows: Rows<'a>,
    /// For each row, one after another: the summary of the bites in it, by tail.
    carries: Vec<S>,
}

/// What the recursion knows of the outline.
struct Rows<'a> {
    ranker: &'a Ranker,
    /// For each number of rows: a leaf, where the caps cut into the compiled one.
    listed: Vec<Option<Listed>>,
}

impl<'a, S: Summary> Recursion<'a, S> {
    pub fn new(job: &Job<'a>) -> Self {
        let (ranker, is_cut) =
            (job.ranker, |k| !job.is_box() && job.ranker.cap(1) <= leaf::bound(k).max(2));
        let listed =
            (0..=job.rows().min(16)).map(|k| (k > 1 && is_cut(k)).then(|| Listed::new(ranker, k)));
        let listed = listed.map(|leaf| leaf.filter(|leaf| leaf.bound > 0)).collect();
        Self { rows: Rows { ranker, listed }, carries: Vec::new() }
    }

    /// Takes a block's summaries of the bites in its head, and leaves its values.
    pub fn solve(&mut self, shape: Shape, cells: &mut [S]) {
        let (k, bound) = (shape.tail as usize, shape.bound as usize);
        // A row that cannot pass one cell is part of a chain, and has no carry.
        let ranker = self.rows.ranker;
        let carried = (0..k).rev().take_while(|&below| bound.min(ranker.cap(below + 1)) > 1);
        let needed = carried.map(|below| ranker.size(below, bound) as usize + OVERRUN).sum();
        make_room(&mut self.carries, needed, S::NONE);
        solve(
            &self.rows,
            k,
            bound,
            &mut cells[..shape.size(self.rows.ranker) as usize],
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
fn solve<S: Summary>(rows: &Rows, k: usize, bound: usize, cells: &mut [S], carries: &mut [S]) {
    let (ranker, bound) = (rows.ranker, bound.min(rows.ranker.cap(k)));
    match k {
        // A single row, or a single column.
        _ if k <= 1 || bound <= 1 => chain(cells),
        _ if bound <= leaf::bound(k).min(ranker.cap(1)) => leaf::solve(k, cells, &mut []),
        _ => match rows.listed.get(k) {
            Some(Some(leaf)) if bound <= leaf.bound => leaf.solve(cells, &mut []),
            _ => first_row(rows, k, bound, cells, carries),
        },
    }
}

/// Takes the first row through its lengths.
fn first_row<S: Summary>(rows: &Rows, k: usize, bound: usize, cells: &mut [S], carries: &mut [S]) {
    vectorised(
        #[inline(always)]
        || {
            let ranker = rows.ranker;
            let size = |k: usize, bound: usize| ranker.size(k, bound) as usize;
            let (carry, below) = carries.split_at_mut(size(k - 1, bound) + OVERRUN);
            // A compiled leaf is for a box, so no row's cap may cut into it.
            let solved = if let Some(Some(leaf)) = rows.listed.get(k) {
                leaf.solve(cells, carry);
                leaf.bound
            } else if (1..ranker.cap(1)).contains(&leaf::bound(k)) {
                leaf::solve(k, cells, carry);
                leaf::bound(k)
            } else {
                cells[0] = cells[0].settle();
                carry[..k].fill(cells[0]);
                0
            };
            let mut is_widened = true;
            for len in solved + 1..bound + 1 {
                let run = &mut cells[size(k, len - 1)..size(k, len)];
                if is_widened {
                    join(run, carry);
                } else {
                    let end = size(k - 1, len - 1);
                    join(&mut run[..end], carry);
                    for (to, copied) in widening(ranker, k - 1, len - 1) {
                        join(&mut run[to..to + copied], &carry[end - copied..]);
                    }
                }
                solve(rows, k - 1, len, run, below);
                if len < bound {
                    join(&mut carry[..run.len()], run);
                    // The last length has half of the diagrams, and its carry is used only once.
                    // Unless that is short, it is quicker to join its parts than to build it.
                    is_widened = len + 1 < bound || run.len() < 512;
                    if is_widened {
                        widen(ranker, carry, k - 1, len);
                    }
                }
            }
        },
    );
}

/// The copies that widen the tails of `k` rows from `bound`: where each goes, and how many of the
/// last entries it takes. The new tails start with one row of the new length, then with two, and so
/// on while the caps allow.
#[inline(always)]
fn widening(ranker: &Ranker, k: usize, bound: usize) -> impl Iterator<Item = (usize, usize)> {
    let mut to = ranker.size(k, bound) as usize;
    (0..k).rev().take_while(move |&rows| ranker.cap(rows + 1) > bound).map(move |rows| {
        let len = ranker.size(rows, bound) as usize;
        to += len;
        (to - len, len)
    })
}

/// Gives each tail of `k` rows with bound `bound + 1` the entry of itself clipped to `bound`.
#[inline(always)]
pub(super) fn widen<S: Copy>(ranker: &Ranker, entries: &mut [S], k: usize, bound: usize) {
    let end = ranker.size(k, bound) as usize;
    for (to, len) in widening(ranker, k, bound) {
        // Most copies are short, and a call would cost more than copying too much.
        for at in (0..len).step_by(OVERRUN) {
            entries.copy_within(end - len + at..end - len + at + OVERRUN, to + at);
            keep_loop();
        }
    }
}
