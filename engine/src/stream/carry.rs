//! The recursion of a stream. Each row has a **carry**: for every way to fill the rows below it,
//! the summary of the bites in that row.
//!
//! Carries are stored as **leaves**, the diagrams that differ only in their last row or two, each
//! padded to whole units. A leaf is solved by reading all the rows' carries together.

use std::ops::Range;

use chomptb_reader::raw::{Ranker, next_diagram};

use crate::job::Job;
use crate::values::{Run, RunData};
use crate::vector::vectorised;

/// The units that may be read past a carry's last leaf.
pub const SLACK: usize = 8;

/// One row's carry, and where the leaf being solved starts in it.
#[derive(Default)]
pub struct Carry<U> {
    pub units: Vec<U>,
    pub at: usize,
}

/// What streaming needs to know of a kind. A leaf's `bound` is the length of the row above it.
pub trait Leaf: Sync {
    /// The rows that vary in a leaf: 1 in a **line**, and 2 in a triangle.
    const ROWS: usize;
    type Unit: Copy + Default + Send;
    /// A layer's values so far.
    type Output: Default + Send;

    /// The units that a leaf takes.
    fn units(&self, bound: usize) -> usize;

    /// Widens a leaf to the next bound: each new entry is a copy of itself clipped to this one.
    fn extend(&self, leaf: &mut [Self::Unit], bound: usize);

    /// Joins a value into the entry at one offset of a leaf.
    fn insert(&self, leaf: &mut [Self::Unit], bound: usize, offset: u64, value: u16);

    /// Finds a leaf's values, and joins them into every carry.
    fn solve(&self, carries: &mut [Carry<Self::Unit>], bound: usize, found: &mut Self::Output);

    /// Passes over the empty diagram.
    fn skip_empty(found: &mut Self::Output);

    /// Makes the run of a layer that starts at rank `first`, and empties `found`.
    fn run(found: &mut Self::Output, first: u64) -> Run;
}

/// A layer in progress.
pub struct LayerState<L: Leaf> {
    /// The carry of each row above the leaves. The first is a slice, lent for a while.
    carries: Vec<Carry<L::Unit>>,
    pub found: L::Output,
}

/// The sizes of carries, and the recursion over them.
pub struct CarryLayout<L> {
    pub leaf: L,
    rows: usize,
    cols: usize,
    /// At `[k][bound]`: the units of the tails of `k` rows with that bound.
    units: Vec<Vec<usize>>,
}

impl<L: Leaf> CarryLayout<L> {
    pub fn new(job: &Job<Ranker>, leaf: L) -> Self {
        let mut units = vec![Vec::new(); L::ROWS];
        units.push((0..=job.cols() + 1).map(|bound| leaf.units(bound)).collect());
        for k in L::ROWS + 1..job.rows() {
            let running = units[k - 1].iter().scan(0usize, |total, &units| {
                *total = total.saturating_add(units);
                Some(*total)
            });
            units.push(running.collect());
        }
        Self { leaf, rows: job.rows(), cols: job.cols(), units }
    }

    /// The bytes of the first row's carry and of its largest slice.
    pub fn bytes(&self) -> (f64, f64) {
        let bytes =
            |k: usize| self.units[k.max(L::ROWS)][self.cols] as f64 * size_of::<L::Unit>() as f64;
        (bytes(self.rows - 1), bytes(self.rows - 2))
    }

    /// An empty carry for tails of `k` rows, with room for `bound`.
    pub fn allocate(&self, k: usize, bound: usize) -> Vec<L::Unit> {
        vec![L::Unit::default(); self.units[k][bound] + SLACK]
    }

    pub fn layer(&self) -> LayerState<L> {
        let below = (L::ROWS..self.rows - 1)
            .rev()
            .map(|k| Carry { units: self.allocate(k, self.cols), at: 0 });
        LayerState {
            carries: [Carry::default()].into_iter().chain(below).collect(),
            found: L::Output::default(),
        }
    }

    /// Gives each tail of `k` rows with bound `bound + 1` the entry of itself clipped to `bound`.
    #[inline(always)]
    pub fn widen(&self, units: &mut [L::Unit], k: usize, bound: usize) {
        let end = self.units[k][bound];
        let mut to = end;
        for len in self.units[L::ROWS..k].iter().rev().map(|units| units[bound]) {
            units.copy_within(end - len..end, to);
            to += len;
        }
        self.leaf.extend(&mut units[to - self.leaf.units(bound)..], bound);
    }

    /// Solves the diagrams whose first two rows have these lengths.
    #[inline]
    pub fn solve_slice(
        &self,
        layer: &mut LayerState<L>,
        slice: &mut Vec<L::Unit>,
        first: usize,
        second: usize,
    ) {
        if first == 0 {
            return L::skip_empty(&mut layer.found);
        }
        std::mem::swap(&mut layer.carries[0].units, slice);
        layer.carries[0].at = 0;
        self.row(layer, 1, second..second + 1, first);
        std::mem::swap(&mut layer.carries[0].units, slice);
    }

    /// Takes one row, from 0, through some of its lengths, of which the greatest is `bound`.
    fn row(&self, layer: &mut LayerState<L>, row: usize, lens: Range<usize>, bound: usize) {
        vectorised(
            #[inline(always)]
            || {
                let below = self.rows - 1 - row;
                if lens.start == 0 {
                    layer.carries[row].units[..self.leaf.units(0)].fill(L::Unit::default());
                }
                for len in lens {
                    layer.carries[row].at = 0;
                    if below == L::ROWS {
                        self.leaf.solve(&mut layer.carries, len, &mut layer.found);
                        let units = self.leaf.units(len);
                        layer.carries.iter_mut().for_each(|carry| carry.at += units);
                    } else {
                        self.row(layer, row + 1, 0..len + 1, len);
                    }
                    if len < bound {
                        self.widen(&mut layer.carries[row].units, below, len);
                    }
                }
            },
        );
    }

    /// Joins some of a run's values into a carry that starts with them. `rows` are those above
    /// the first leaf, from the one that stays the same throughout.
    pub fn join_saved(
        &self,
        ranker: &Ranker,
        (run, offsets): (&Run, Range<u64>),
        mut rows: Vec<u32>,
        units: &mut [L::Unit],
    ) {
        let mut first = offsets.start;
        let mut at = 0;
        let last = rows.len() - 1;
        let mut join = |offset: u64, value: u16| {
            while offset - first >= ranker.size(L::ROWS, rows[last] as usize) {
                first += ranker.size(L::ROWS, rows[last] as usize);
                at += self.units[L::ROWS][rows[last] as usize];
                next_diagram(&mut rows);
            }
            self.leaf.insert(&mut units[at..], rows[last] as usize, offset - first, value);
        };
        match run.data {
            // The empty diagram is nobody's follower.
            _ if run.places.start == 0 => {}
            RunData::Losses(_) => run.losses().for_each(offsets, |offset| join(offset, 0)),
            _ => offsets.for_each(|offset| join(offset, run.get(offset) as u16)),
        }
    }
}

/// The first bit that is clear in all the carries, `from` words into their lines, and in `own`.
/// It reads eight words at a time, and gives up with a large number after `words`.
#[inline(always)]
pub fn first_clear(
    carries: &[Carry<u64>],
    from: usize,
    words: usize,
    own: impl Fn(usize) -> [u64; SLACK],
) -> usize {
    for word in (0..words).step_by(SLACK) {
        let mut union = own(word);
        for carry in carries {
            let units = &carry.units[carry.at + from + word..][..SLACK];
            union.iter_mut().zip(units).for_each(|(union, unit)| *union |= unit);
        }
        // One test for all the words is vector code, which the search for the word is not.
        if union.iter().fold(u64::MAX, |all, word| all & word) != u64::MAX {
            let at = union.iter().take_while(|&&word| word == u64::MAX).count();
            return 64 * (word + at) + union[at].trailing_ones() as usize;
        }
    }
    usize::MAX
}
