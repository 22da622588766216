//! The numbering of half a box: one place for each conjugate pair of diagrams.
//!
//! Places go by the longer side, `a`. Within one, the **wide** diagrams (those with fewer than `a`
//! rows) come first, in lexicographic order. Then come those as tall as wide, which are a **hook**
//! (the first row and column) around a smaller diagram, in the order of that one's own place.

use std::ops::Range;

use super::{Location, Ranker};
use crate::BoxSize;
use crate::position::width;
use crate::rank::diagrams;

/// A run of a half table's places that is ordered as a box is.
///
/// Its diagrams share a **frame** of hooks, each as tall as wide, and inside that a first row of
/// `width` cells. Below that row they have every **tail** of at most `tail_rows` rows of at most
/// `width` cells, in lexicographic order. A frame with nothing inside is its own conjugate, and is
/// a part of one place whose `width` is 0.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Part {
    /// Its places.
    pub places: Range<u64>,
    /// Bit `a` is set if the frame has a hook whose sides are `a` cells long.
    frame: u64,
    /// The length of the first row inside the frame, which bounds the tail.
    pub width: u32,
    /// The most rows of a tail.
    pub tail_rows: u32,
    /// The box's diagrams that each place stands for: 2 if its conjugate is another one, else 1.
    pub weight: u64,
}

impl Part {
    /// The number of hooks in the frame. The tail starts at row `depth + 1`, counted from 0.
    #[inline]
    pub fn depth(&self) -> usize {
        self.frame.count_ones() as usize
    }

    /// The sides of the frame's hooks, from the outermost. Hook `i` has its corner at `(i, i)`.
    pub fn frame(&self) -> impl Iterator<Item = u32> + use<> {
        let inner = |&hooks: &u64| Some(hooks ^ 1 << hooks.checked_ilog2()?);
        std::iter::successors(Some(self.frame), inner).map_while(u64::checked_ilog2)
    }

    /// Writes the part's first diagram, padded with zeros. Each other diagram is this one with its
    /// tail added to the rows from `depth + 1` on.
    pub(crate) fn first_diagram(&self, rows: &mut [u32]) {
        rows.fill(0);
        for (corner, side) in self.frame().enumerate() {
            rows[corner] += side;
            rows[corner + 1..corner + side as usize].iter_mut().for_each(|len| *len += 1);
        }
        if self.width > 0 {
            rows[self.depth()] += self.width;
        }
    }
}

/// The coefficients of half a box.
#[derive(Clone, Debug)]
pub(crate) struct Half {
    rows: usize,
    /// Whether the diagrams that are as tall as wide are left out.
    wide_only: bool,
    stride: usize,
    /// At `(k + 1) * stride + bound + 1`: the diagrams of at most `k` rows of at most `bound`
    /// cells. The first row and column are zeros, so that neither sum below has a special case.
    sizes: Vec<u64>,
    /// The first place of each longer side from 0, and then the number of places.
    starts: Vec<u64>,
    /// For each longer side: what a wide diagram's sum is added to, and a tall one's taken from.
    bases: Vec<[u64; 2]>,
    ranker: Ranker,
}

/// The number of wide diagrams of at most `rows` rows whose first row has `width` cells.
fn wide(rows: u32, width: u32) -> u64 {
    rows.min(width - 1).checked_sub(1).map_or(0, |tail_rows| diagrams(tail_rows, width))
}

/// The first place of each longer side from 1, and then the number of places.
pub(super) fn starts(size: BoxSize, wide_only: bool) -> impl Iterator<Item = u64> {
    let later = (1..=size.cols()).scan(1, move |start, side| {
        // A hook holds any diagram of a shorter side, and those have the places so far.
        let hooked = if wide_only || side > size.rows() { 0 } else { *start };
        *start += wide(size.rows(), side) + hooked;
        Some(*start)
    });
    std::iter::once(1).chain(later)
}

impl Half {
    pub fn new(size: BoxSize, wide_only: bool) -> Self {
        let rows = size.rows() as usize;
        let stride = size.cols() as usize + 2;
        let mut sizes = vec![0; (rows + 2) * stride];
        sizes[stride + 1..2 * stride].fill(1);
        for at in (2 * stride..sizes.len()).filter(|at| at % stride > 0) {
            sizes[at] = sizes[at - 1] + sizes[at - stride];
        }
        let starts: Vec<u64> = std::iter::once(0).chain(starts(size, wide_only)).collect();
        let base = |side: usize| {
            let at = rows.min(side.saturating_sub(1)) * stride + side;
            let wide = starts[side].wrapping_sub(sizes[at + stride]);
            [wide, (starts[side] + sizes[at + 1]).wrapping_sub(1)]
        };
        let bases = (0..stride - 1).map(base).collect();
        Self { rows, wide_only, stride, sizes, starts, bases, ranker: Ranker::new(size) }
    }

    /// The box's coefficients, which also rank the tails of every part.
    #[inline]
    pub fn ranker(&self) -> &Ranker {
        &self.ranker
    }

    /// The first place whose diagram has a longer side of at least `side`.
    pub fn first_place(&self, side: u32) -> u64 {
        self.starts[(side as usize).min(self.starts.len() - 1)]
    }

    /// Finds a diagram that fits the box either way up. Its rows end in no zero.
    #[inline]
    pub fn locate(&self, rows: &[u32]) -> Location {
        // Peel off the first row and column for as long as they are equally long.
        let mut inner = rows;
        let mut depth = 0;
        let mut place = 0u64;
        let mut width = width(rows) as usize;
        while inner.len() == width {
            if width == 0 {
                return Location::at(place);
            }
            if self.wide_only {
                // Such a diagram is P if it is a hook, as the opponent mirrors each bite. In any
                // other, the bite (2,2) leaves a hook and wins.
                return Location::implied(rows.get(1).is_none_or(|&second| second == 1));
            }
            place += self.starts[width + 1] - self.starts[width];
            depth += 1;
            inner = &inner[1..];
            inner = &inner[..inner.iter().filter(|&&len| len as usize > depth).count()];
            width = inner.first().map_or(0, |&len| len as usize - depth);
        }

        // With `k` rows in its layer, row `i` of a wide diagram adds `size(k - i, len - 1)`. Summing
        // that over the cells of a column shows that row `i` of a tall one takes away
        // `size(k - 1 - len, i + 1)`. Both are one walk through `sizes` with different strides, so
        // no conjugate is built, and there is no branch to guess wrong half of the time.
        let tall = inner.len() > width;
        let side = inner.len().max(width);
        let top = self.rows.min(side - 1) * self.stride;
        let up = self.stride.wrapping_neg();
        let pick = |if_tall, if_wide| std::hint::select_unpredictable(tall, if_tall, if_wide);
        let per_row = pick(1, up);
        let per_cell = pick(up, 1);
        let mut at = (top + pick(2, self.stride)).wrapping_sub(depth.wrapping_mul(per_cell));
        let mut sum = 0u64;
        for &len in inner {
            let coefficient = self.sizes[at.wrapping_add((len as usize).wrapping_mul(per_cell))];
            sum = sum.wrapping_add(coefficient);
            at = at.wrapping_add(per_row);
        }
        let sum = std::hint::select_unpredictable(tall, sum.wrapping_neg(), sum);
        Location::at(place + self.bases[side][usize::from(tall)].wrapping_add(sum))
    }

    /// The part that holds a place.
    pub fn part_at(&self, place: u64) -> Part {
        let mut first = 0;
        let mut frame = 0;
        loop {
            let side = self.starts.partition_point(|&start| start <= place - first) - 1;
            let tail_rows = self.rows.min(side.saturating_sub(1)).saturating_sub(1);
            let places = match side {
                0 => 1,
                1 => 0,
                _ => self.ranker.size(tail_rows, side),
            };
            first += self.starts[side];
            if place < first + places {
                let weight = if side == 0 || side > self.rows { 1 } else { 2 };
                let width = side as u32;
                let tail_rows = tail_rows as u32;
                return Part { places: first..first + places, frame, width, tail_rows, weight };
            }
            first += places;
            frame |= 1 << side;
        }
    }

    /// Writes the diagram at a place, padded with zeros to the box's rows.
    pub fn unrank(&self, place: u64, rows: &mut [u32]) {
        let part = self.part_at(place);
        part.first_diagram(rows);
        let mut rest = place - part.places.start;
        let mut len = part.width;
        for (row, k) in (part.depth() + 1..).zip((1..=part.tail_rows as usize).rev()) {
            len = self.ranker.length_at(k, rest, Some(len)) as u32;
            rest -= self.ranker.step(k, len as usize);
            rows[row] += len;
        }
    }
}
