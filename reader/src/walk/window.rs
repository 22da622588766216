//! Reading a box from a half or transposed table in rank order.
//!
//! A tall diagram is stored as its conjugate, so the diagrams of consecutive ranks lie all over the
//! file, and a lookup for each would be hundreds of times too slow to find P-positions. Instead a
//! **window** of ranks is filled by one scan and then sorted. A window is the diagrams that share
//! their first rows and have the next within a range, so the scan can skip much of the rest.

use std::ops::Range;

use super::bounds::Bounds;
use super::rows::Rows;
use super::{Scan, View, Want};
use crate::Result;
use crate::index::Ranker;

/// Gives the wanted ranks of a box in order, a window at a time.
pub(super) struct Sorter {
    pub view: View,
    want: Want,
    bounds: Option<Bounds>,
    /// The most ranks that are held.
    pub capacity: usize,
    /// The ranks that are left, and the one last given.
    pub ranks: Range<u64>,
    pub rank: u64,
    /// The wanted ranks of the window, the next of them, and where the window ends.
    held: Vec<u64>,
    at: usize,
    end: u64,
    /// The most ranks that the next window may span. It starts small, so that the first come soon.
    span: u64,
    rows: Rows,
}

impl Sorter {
    pub fn new(view: &View, want: Want, bounds: Option<Bounds>) -> Self {
        Self {
            view: view.clone(),
            want,
            bounds,
            capacity: 1 << 24,
            ranks: 0..view.region.places(),
            rank: 0,
            held: Vec::new(),
            at: 0,
            end: 0,
            span: 1 << 16,
            rows: Rows::new(view.height()),
        }
    }

    /// Moves to the next wanted diagram, unless its rank would be `end` or later.
    pub fn advance_before(&mut self, end: u64) -> Result<bool> {
        while self.ranks.start < end.min(self.ranks.end) {
            match self.held.get(self.at) {
                Some(&rank) if rank < self.ranks.start => self.at += 1,
                Some(&rank) if rank >= end => break,
                Some(&rank) => {
                    self.rank = rank;
                    self.ranks.start = rank + 1;
                    return Ok(true);
                }
                None if self.ranks.start < self.end => self.ranks.start = self.end,
                None => self.fill().inspect_err(|_| self.held.clear())?,
            }
        }
        Ok(false)
    }

    #[inline]
    pub fn rows(&mut self) -> &[u32] {
        self.rows.of(ranker(&self.view), self.rank)
    }

    /// Fills the window that starts at the next rank, or finds that it must be smaller.
    fn fill(&mut self) -> Result<()> {
        let start = self.ranks.start;
        let (mut scan, end) = window(&self.view, self.want, self.bounds.as_ref(), start, self.span);
        let span = end - start;
        self.held.clear();
        self.at = 0;
        while scan.advance()? {
            if self.held.len() == self.capacity {
                self.held.clear();
                self.span = span / 2;
                return Ok(());
            }
            self.held.push(scan.rank());
        }
        self.held.sort_unstable();
        // Each window costs a scan, so aim to fill the next one, but for a margin.
        let fuller = 0.85 * self.capacity as f64 / (self.held.len() + 1) as f64;
        self.span = ((span as f64 * fuller) as u64).clamp(1, self.span.saturating_mul(64));
        self.end = end;
        Ok(())
    }
}

/// A scan of the largest window from `start` that spans at most `span` ranks, and where it ends.
pub(super) fn window(
    view: &View,
    want: Want,
    bounds: Option<&Bounds>,
    start: u64,
    span: u64,
) -> (Scan, u64) {
    let (least, most) = outlines(ranker(view), start, span);
    let bounds = bounds.and_then(|bounds| bounds.within(&least, Some(&most)));
    (Scan::bounded(view, want, bounds), ranker(view).rank(most) + 1)
}

#[inline]
fn ranker(view: &View) -> &Ranker {
    view.region.ranker().expect("only a box is read through windows")
}

/// The first and last diagrams of the largest window from `start` that spans at most `span` ranks.
/// The diagrams between them in rank are those that contain the one and fit in the other.
fn outlines(ranker: &Ranker, start: u64, span: u64) -> (Vec<u32>, Vec<u32>) {
    let height = ranker.rows();
    let mut least = vec![0; height];
    ranker.unrank(start, &mut least);
    // The row that varies has only zeros below it, so that the window starts at `start`.
    let last = least.iter().rposition(|&len| len > 0).unwrap_or(0);
    let spanned = |row: usize, longest: u32| {
        ranker.size(height - row, longest as usize) - ranker.step(height - row, least[row] as usize)
    };
    let row = (last..height).find(|&row| spanned(row, least[row]) <= span).unwrap_or(height - 1);
    let cap = if row == 0 { ranker.cap(height) as u32 } else { least[row - 1] };
    let longest = (least[row]..=cap).take_while(|&len| spanned(row, len) <= span).last();
    let mut most = least.clone();
    most[row..].fill(longest.unwrap_or(least[row]));
    (least, most)
}
