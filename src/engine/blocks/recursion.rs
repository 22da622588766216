//! The recursion over a block's rows, for every kind of summary. No branch depends on the values.

use chomptb_reader::BoxSize;
use chomptb_reader::internal::{Ranker, next_diagram};

use super::plan::Shape;
use crate::engine::summary::{Summary, chain, join};
use crate::engine::{Job, vectorised};

/// The most diagrams that are solved from lists of their followers.
const LEAF: usize = 64;
/// A leaf's cells and one more, which is always `NONE` and pads the lists.
const PADDED: usize = 128;
const PAD: u8 = LEAF as u8;

/// For each of some cells, the leaf's cells to join into it, four at a time.
#[derive(Default)]
struct Lists {
    groups: Vec<[u8; 4]>,
    counts: Vec<u8>,
}

impl Lists {
    fn push(&mut self, cells: &[u8]) {
        let group = |four: &[u8]| std::array::from_fn(|at| four.get(at).copied().unwrap_or(PAD));
        self.groups.extend(cells.chunks(4).map(group));
        self.counts.push(cells.len().div_ceil(4) as u8);
    }
}

#[inline(always)]
fn gather<S: Summary>(start: S, groups: &[[u8; 4]], values: &[S; PADDED]) -> S {
    let value = |cell: u8| values[usize::from(cell) % PADDED];
    groups.iter().fold(start, |sum, &[a, b, c, d]| {
        sum.join(value(a).join(value(b)).join(value(c).join(value(d))))
    })
}

/// The first diagrams with some number of rows: all that have no row longer than `bound`.
struct Leaf {
    bound: usize,
    /// Each diagram's followers.
    followers: Lists,
    /// For each tail under a first row of `bound + 1`: where its bites in that row lead.
    carry: Lists,
}

/// The leaf for each number of rows.
pub(super) struct Leaves(Vec<Leaf>);

impl Leaves {
    pub fn new(job: &Job) -> Self {
        let leaf = |k: usize| {
            let fits = |&bound: &usize| job.ranker.size(k, bound) <= LEAF as u64;
            let bound = (1..=job.cols()).take_while(fits).count();
            let (mut followers, mut carry) = (Lists::default(), Lists::default());
            let size = BoxSize::new(k as u32, job.size.cols().min(bound as u32 + 1));
            let Ok(size) = size else { return Leaf { bound, followers, carry } };
            let (ranker, mut rows) = (Ranker::new(size), vec![0; k]);
            for rank in 0..size.count() {
                let (inside, mut cells) = (rows[0] as usize <= bound, Vec::new());
                ranker.for_each_bite(&rows, rank, |row, _, left| {
                    cells.extend((inside || row == 0).then_some(left as u8));
                });
                // The latest follower is the last to be ready.
                cells.sort_unstable();
                if inside {
                    followers.push(&cells)
                } else {
                    carry.push(&cells)
                }
                next_diagram(&mut rows);
            }
            Leaf { bound, followers, carry }
        };
        Self((0..=job.rows()).map(leaf).collect())
    }
}

/// Gives each tail of `k` rows with bound `bound + 1` the entry of itself clipped to `bound`.
#[inline(always)]
pub(super) fn widen<S: Copy>(ranker: &Ranker, entries: &mut [S], k: usize, bound: usize) {
    let (old, mut new) = entries.split_at_mut(ranker.size(k, bound) as usize);
    for rows in (0..k).rev() {
        let (len, copy);
        len = ranker.size(rows, bound) as usize;
        (copy, new) = new.split_at_mut(len);
        copy.copy_from_slice(&old[old.len() - len..]);
    }
}

/// Turns summaries into values, and keeps its carries from one block to the next.
pub(super) struct Recursion<'a, S> {
    ranker: &'a Ranker,
    leaves: &'a Leaves,
    /// For each number of rows, the summary of the bites in the first of them, by tail.
    carries: Vec<Vec<S>>,
    leaf_values: [S; PADDED],
}

impl<'a, S: Summary> Recursion<'a, S> {
    pub fn new(job: &Job<'a>, leaves: &'a Leaves) -> Self {
        let carries = vec![Vec::new(); job.rows() + 1];
        Self { ranker: job.ranker, leaves, carries, leaf_values: [S::NONE; PADDED] }
    }

    /// Takes a block's summaries of the bites in its head, and leaves its values.
    pub fn solve(&mut self, shape: Shape, cells: &mut [S]) {
        match shape.tail as usize {
            0 | 1 => chain(&mut cells[..shape.size(self.ranker)]),
            k => self.rows(k, shape.bound as usize, cells),
        }
    }

    fn rows(&mut self, k: usize, bound: usize, cells: &mut [S]) {
        vectorised(
            #[inline(always)]
            || {
                let (ranker, leaf) = (self.ranker, &self.leaves.0[k]);
                let size = |k: usize, bound: usize| ranker.size(k, bound) as usize;
                self.leaf(k, &mut cells[..size(k, bound.min(leaf.bound))]);
                if bound <= leaf.bound {
                    return;
                }
                let mut carry = std::mem::take(&mut self.carries[k]);
                if carry.len() < size(k - 1, bound) {
                    carry.resize(size(k - 1, bound), S::NONE);
                }
                let mut groups = &leaf.carry.groups[..];
                for (entry, &count) in carry.iter_mut().zip(&leaf.carry.counts) {
                    let list;
                    (list, groups) = groups.split_at(count.into());
                    *entry = gather(S::NONE, list, &self.leaf_values);
                }
                for len in leaf.bound + 1..bound + 1 {
                    let run = &mut cells[size(k, len - 1)..size(k, len)];
                    join(run, &carry);
                    if k == 2 {
                        chain(run);
                    } else if len <= self.leaves.0[k - 1].bound {
                        self.leaf(k - 1, run);
                    } else {
                        self.rows(k - 1, len, run);
                    }
                    if len < bound {
                        join(&mut carry, run);
                        widen(ranker, &mut carry, k - 1, len);
                    }
                }
                self.carries[k] = carry;
            },
        );
    }

    #[inline(always)]
    fn leaf(&mut self, k: usize, cells: &mut [S]) {
        let followers = &self.leaves.0[k].followers;
        let mut groups = &followers.groups[..];
        for (at, (cell, &count)) in cells.iter_mut().zip(&followers.counts).enumerate() {
            let list;
            (list, groups) = groups.split_at(count.into());
            *cell = gather(*cell, list, &self.leaf_values).settle();
            self.leaf_values[at % PADDED] = *cell;
        }
    }
}
