//! The recursion that solves a block, for every kind of value. No branch depends on the values.
//!
//! `cells` has an entry for each tail, in lexicographic order. An entry starts as the [`Summary`]
//! of the bites in the head, has the other bites joined into it, and ends as the diagram's value.
//!
//! The first row goes through its lengths with a **carry**, which has for each way to fill the rows
//! below it the summary of all bites in that row. At each length, join the carry into those
//! diagrams, solve them by recursion on the next row, and join their values into the carry. Then
//! **widen** the carry, as the rows below may now be longer. The smallest shapes, the **leaves**,
//! have their own code.
//!
//! Rows are counted from the bottom: `k` means the last `k` rows, `bound` is the most cells that
//! the first of them may have, and `ranker.cap(k)` is that row's length in the shape being solved.

use chomptb_reader::raw::Ranker;

use super::grid::TailShape;
use super::leaf;
use super::outline_leaf::OutlineLeaf;
use crate::error::Result;
use crate::job::Job;
use crate::monitor::Monitor;
use crate::values::{Join, Summary, chain, join};
use crate::vector::{keep_loop, make_room, vectorised};

/// The spare entries that a buffer needs at its end, as [`widen`] copies eight at a time.
pub const OVERRUN: usize = 8;

/// A row with this many diagrams at one length checks whether the caller wants to stop.
const LARGE_GROUP: usize = 1 << 12;
/// A carry shorter than this is always widened, as joining it in parts would cost more.
const SHORT_CARRY: usize = 512;
/// Two rows up to this long do all their steps in one loop, as vectors would be mostly empty.
const SHORT_ROW: usize = 128;
/// No tail with more rows than this is small enough to be a leaf.
const MOST_LEAF_ROWS: usize = 16;

/// What turns a diagram's summary into its value. It is called once for each, in order of rank.
pub trait Settle<S> {
    /// Whether that is just [`Summary::settle`], for which leaves are worth their code.
    const IS_PLAIN: bool;

    fn settle(&mut self, summary: S) -> S;
}

struct Plain;

impl<S: Summary> Settle<S> for Plain {
    const IS_PLAIN: bool = true;

    #[inline(always)]
    fn settle(&mut self, summary: S) -> S {
        summary.settle()
    }
}

impl<S> Settle<S> for &mut dyn FnMut(S) -> S {
    const IS_PLAIN: bool = false;

    #[inline(always)]
    fn settle(&mut self, summary: S) -> S {
        self(summary)
    }
}

/// Turns summaries into values, and keeps its carries from one block to the next.
pub struct Recursion<'a, S> {
    ranker: &'a Ranker,
    /// For each number of rows: a leaf for it, if no compiled leaf serves.
    leaves: Vec<Option<OutlineLeaf>>,
    /// The carries of all rows, one after another.
    carries: Vec<S>,
}

/// What stays the same all through one block's recursion.
struct Shared<'a, T> {
    settler: T,
    ranker: &'a Ranker,
    leaves: &'a [Option<OutlineLeaf>],
    monitor: &'a Monitor<'a>,
}

impl<'a, S: Join> Recursion<'a, S> {
    pub fn new(job: &Job<'a, Ranker>) -> Self {
        let ranker = job.ranker;
        let is_cut = |k| !job.is_box() && ranker.cap(1) <= leaf::bound(k).max(2);
        let is_listed = |k| k > 1 && (is_cut(k) || !leaf::is_compiled::<S>());
        let leaf = |k| is_listed(k).then(|| OutlineLeaf::new(ranker, k)).flatten();
        let leaves = (0..=job.rows().min(MOST_LEAF_ROWS)).map(leaf).collect();
        Self { ranker, leaves, carries: Vec::new() }
    }

    /// Takes a block's summaries of the bites in its head, and leaves its values.
    pub fn solve(&mut self, shape: TailShape, cells: &mut [S], monitor: &Monitor) -> Result<()>
    where
        S: Summary,
    {
        self.solve_with(shape, cells, monitor, Plain)
    }

    /// As [`solve`](Self::solve), where a value takes more than the summary of the bites.
    pub fn solve_with(
        &mut self,
        shape: TailShape,
        cells: &mut [S],
        monitor: &Monitor,
        settler: impl Settle<S>,
    ) -> Result<()> {
        let ranker = self.ranker;
        let k = shape.tail as usize;
        let bound = shape.bound as usize;
        // Rows of at most one cell are solved together as a column, and have no carry.
        let carried = (0..k).rev().take_while(|&below| bound.min(ranker.cap(below + 1)) > 1);
        let needed = carried.map(|below| ranker.size(below, bound) as usize + OVERRUN).sum();
        make_room(&mut self.carries, needed, S::NONE);
        let mut shared = Shared { settler, ranker, leaves: &self.leaves, monitor };
        solve(&mut shared, k, bound, &mut cells[..shape.size(ranker) as usize], &mut self.carries);
        // The recursion may have ended early.
        monitor.check()
    }
}

/// Solves the tails of `k` rows with this bound.
#[inline(always)]
fn solve<S: Join, T: Settle<S>>(
    shared: &mut Shared<T>,
    k: usize,
    bound: usize,
    cells: &mut [S],
    carries: &mut [S],
) {
    let bound = bound.min(shared.ranker.cap(k));
    if k <= 1 || bound <= 1 {
        // A single row, or a single column.
        return chain(cells, |summary| shared.settler.settle(summary));
    }
    if const { !T::IS_PLAIN } {
        return first_row(shared, k, bound, cells, carries);
    }
    if const { leaf::is_compiled::<S>() } && bound <= leaf::bound(k).min(shared.ranker.cap(1)) {
        return leaf::solve(k, cells, &mut [], &mut shared.settler);
    }
    match shared.leaves.get(k) {
        Some(Some(leaf)) if bound <= leaf.bound => leaf.solve(cells, &mut [], &mut shared.settler),
        _ => first_row(shared, k, bound, cells, carries),
    }
}

/// Takes the first row through its lengths.
fn first_row<S: Join, T: Settle<S>>(
    shared: &mut Shared<T>,
    k: usize,
    bound: usize,
    cells: &mut [S],
    carries: &mut [S],
) {
    vectorised(
        #[inline(always)]
        || {
            let ranker = shared.ranker;
            let size = |k: usize, bound: usize| ranker.size(k, bound) as usize;
            let (carry, below) = carries.split_at_mut(size(k - 1, bound) + OVERRUN);
            // A leaf solves the first few lengths, and starts the carry. A compiled leaf is for a
            // box, so no row of the outline may be shorter than its next length.
            let solved = if T::IS_PLAIN
                && let Some(Some(leaf)) = shared.leaves.get(k)
            {
                leaf.solve(cells, carry, &mut shared.settler);
                leaf.bound
            } else if const { T::IS_PLAIN && leaf::is_compiled::<S>() }
                && (1..ranker.cap(1)).contains(&leaf::bound(k))
            {
                leaf::solve(k, cells, carry, &mut shared.settler);
                leaf::bound(k)
            } else {
                cells[0] = shared.settler.settle(cells[0]);
                carry[..k].fill(cells[0]);
                0
            };
            if k == 2 && bound <= SHORT_ROW {
                for len in solved + 1..bound + 1 {
                    let line = &mut cells[size(k, len - 1)..size(k, len)];
                    let mut shorter = S::NONE;
                    for (cell, entry) in line.iter_mut().zip(&mut *carry) {
                        *cell = shared.settler.settle(cell.join_one(*entry).join_one(shorter));
                        shorter = shorter.join_one(*cell);
                        *entry = entry.join_one(*cell);
                    }
                    carry[line.len()] = carry[line.len() - 1];
                }
                return;
            }
            let mut is_widened = true;
            for len in solved + 1..bound + 1 {
                let group = &mut cells[size(k, len - 1)..size(k, len)];
                if group.len() >= LARGE_GROUP && shared.monitor.check().is_err() {
                    return;
                }
                if is_widened {
                    join(group, carry);
                } else {
                    let end = size(k - 1, len - 1);
                    join(&mut group[..end], carry);
                    for (to, copied) in widening(ranker, k - 1, len - 1) {
                        join(&mut group[to..to + copied], &carry[end - copied..]);
                    }
                }
                solve(shared, k - 1, len, group, below);
                if len < bound {
                    join(&mut carry[..group.len()], group);
                    // The last length has half of the diagrams, and its carry is used only once.
                    // Unless that is short, it is quicker to join its parts than to build it.
                    is_widened = len + 1 < bound || group.len() < SHORT_CARRY;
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
pub fn widen<S: Copy>(ranker: &Ranker, entries: &mut [S], k: usize, bound: usize) {
    let end = ranker.size(k, bound) as usize;
    for (to, len) in widening(ranker, k, bound) {
        // Most copies are short, and a call would cost more than copying too much.
        for at in (0..len).step_by(OVERRUN) {
            entries.copy_within(end - len + at..end - len + at + OVERRUN, to + at);
            keep_loop();
        }
    }
}
