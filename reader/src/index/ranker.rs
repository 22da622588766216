//! Numbering the diagrams inside a box, or inside one diagram, in lexicographic order.

use crate::rank::MAX_DIAGRAMS;
use crate::{Bite, BoxSize, Position};

/// Ranks the diagrams that fit inside an outline, with one addition a row.
///
/// Rows are named by `k`, the number of rows from that one to the outline's last. Each has a
/// **cap**, its length in the outline; in a box, all caps are equal.
#[derive(Clone, Debug)]
pub struct Ranker {
    rows: usize,
    /// Where the steps of each `k` start, and then where the last end.
    starts: Vec<usize>,
    /// For each `k`, and each length to one past its cap: the tails of `k` rows that are shorter.
    steps: Vec<u64>,
}

impl Ranker {
    /// Ranks a box's diagrams. It keeps a number for each cell.
    pub fn new(size: BoxSize) -> Self {
        Self::inside(&size.rectangle()).expect("a box is within the limit of diagrams")
    }

    /// Ranks the diagrams inside `outline`, or gives `None` at once if there are over 2^62.
    pub fn inside(outline: &Position) -> Option<Self> {
        let mut ranker = Self { rows: outline.rows().len(), starts: vec![0, 2], steps: vec![0, 1] };
        for (below, &cap) in outline.rows().iter().rev().enumerate() {
            let mut shorter = 0;
            ranker.steps.push(shorter);
            for len in 0..=cap as usize {
                shorter += ranker.size(below, len);
                ranker.steps.push(Some(shorter).filter(|&count| count <= MAX_DIAGRAMS)?);
            }
            ranker.starts.push(ranker.steps.len());
        }
        Some(ranker)
    }

    /// The outline's number of rows.
    #[inline]
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of diagrams, the empty one included.
    pub fn count(&self) -> u64 {
        self.size(self.rows, usize::MAX)
    }

    /// The greatest length of the first of the last `k` rows.
    #[inline]
    pub fn cap(&self, k: usize) -> usize {
        self.starts[k + 1] - self.starts[k] - 2
    }

    /// What a row of length `len`, at most one past its cap, adds to the rank.
    #[inline]
    pub fn step(&self, k: usize, len: usize) -> u64 {
        self.steps[self.starts[k] + len]
    }

    /// The number of ways to fill the last `k` rows with none longer than `bound`.
    #[inline]
    pub fn size(&self, k: usize, bound: usize) -> u64 {
        self.step(k, bound.min(self.cap(k)) + 1)
    }

    /// The rank of rows that fit the outline.
    #[inline]
    pub fn rank(&self, rows: impl IntoIterator<Item = u32>) -> u64 {
        (1..self.rows + 1).rev().zip(rows).map(|(k, len)| self.step(k, len as usize)).sum()
    }

    /// The rank that a bite leaves of the diagram `rows` of rank `rank`. It reads only the rows bitten.
    #[inline]
    pub fn after_bite(&self, rows: &[u32], mut rank: u64, bite: Bite) -> u64 {
        let mut row = bite.row as usize - 1;
        let keep = bite.col as usize - 1;
        while let Some(&len) = rows.get(row).filter(|&&len| len as usize > keep) {
            rank -= self.step(self.rows - row, len as usize) - self.step(self.rows - row, keep);
            row += 1;
        }
        rank
    }

    /// The first of `k` rows of the diagram that has this rank among such diagrams, given that it
    /// is at most `longest`.
    #[inline]
    pub fn length_at(&self, k: usize, rank: u64, longest: Option<u32>) -> usize {
        let longest = self.cap(k).min(longest.map_or(usize::MAX, |longest| longest as usize));
        self.steps[self.starts[k] + 1..][..longest].partition_point(|&step| step <= rank)
    }

    /// Writes the first `rows.len()` rows of the diagram of `rank`, padded with zeros.
    pub fn unrank(&self, mut rank: u64, rows: &mut [u32]) {
        let mut longest = None;
        for (row, k) in rows.iter_mut().zip((1..=self.rows).rev()) {
            let len = self.length_at(k, rank, longest);
            rank -= self.step(k, len);
            (*row, longest) = (len as u32, Some(len as u32));
        }
    }

    /// In a box, the first and last diagrams of the longest **window** of at most `span` ranks from
    /// `start`. A window's diagrams share their first rows and have the next within a range, so
    /// they are exactly those that contain its first and fit in its last.
    pub fn window(&self, start: u64, span: u64) -> (Vec<u32>, Vec<u32>) {
        let mut first = vec![0; self.rows];
        self.unrank(start, &mut first);
        let fits = |row: usize, longest: u32| {
            let k = self.rows - row;
            self.size(k, longest as usize) - self.step(k, first[row] as usize) <= span
        };
        // The row that varies has only zeros below it, so that the window starts at `start`.
        let lowest = first.iter().rposition(|&len| len > 0).unwrap_or(0);
        let row = (lowest..self.rows).find(|&row| fits(row, first[row])).unwrap_or(self.rows - 1);
        let cap = if row == 0 { self.cap(self.rows) as u32 } else { first[row - 1] };
        let longest = (first[row]..=cap).take_while(|&len| fits(row, len)).last();
        let mut last = first.clone();
        last[row..].fill(longest.unwrap_or(first[row]));
        (first, last)
    }

    /// Steps rows, padded with zeros, to the diagram of the next rank. The last diagram has none,
    /// and is followed by rows that do not fit.
    #[inline]
    pub fn next(&self, rows: &mut [u32]) {
        let has_room = |&i: &usize| rows[i] < rows[i - 1].min(self.cap(self.rows - i) as u32);
        let grows = (1..rows.len()).rev().find(has_room).unwrap_or(0);
        rows[grows] += 1;
        rows[grows + 1..].fill(0);
    }

    /// Visits each bite of the diagram `rows` of rank `rank`, the poison included, as its row and
    /// column from 0 and the rank that it leaves. Columns go in order, and rows from the last.
    #[inline]
    pub fn for_each_bite(&self, rows: &[u32], rank: u64, mut visit: impl FnMut(usize, usize, u64)) {
        let mut height = rows.len();
        for keep in 0..crate::position::width(rows) as usize {
            while rows[height - 1] as usize <= keep {
                height -= 1;
            }
            let mut left = rank;
            for (row, &len) in rows[..height].iter().enumerate().rev() {
                left -= self.step(self.rows - row, len as usize) - self.step(self.rows - row, keep);
                visit(row, keep, left);
            }
        }
    }
}

/// Steps rows, padded with zeros to the height of their box, to the diagram of the next rank.
#[inline]
pub fn next_diagram(rows: &mut [u32]) {
    let grows = (1..rows.len()).rev().find(|&i| rows[i] < rows[i - 1]).unwrap_or(0);
    rows[grows] += 1;
    rows[grows + 1..].fill(0);
}
