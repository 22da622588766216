//! Cutting a box's ranks into windows, for a table that has them in another order.
//!
//! A half or transposed table stores a tall diagram as its conjugate, so the diagrams of
//! consecutive ranks lie all over the file, and a lookup for each would be hundreds of times too
//! slow to find P-positions. Instead each window of ranks is gathered by one scan, and then sorted.

use std::ops::Range;

use super::bounds::Bounds;
use super::{Limits, Scan, View, Want};

/// Consecutive [windows](crate::raw::Ranker::window) of a box, each sized so that its wanted
/// positions nearly fill a capacity.
pub struct Windows {
    view: View,
    want: Want,
    /// `None` if the limits leave no position.
    bounds: Option<Bounds>,
    /// The most positions that the caller gathers from one window.
    pub capacity: usize,
    /// The ranks of the current window.
    ranks: Range<u64>,
    /// The most ranks that it may span. This starts small, so that the first positions come soon.
    span: u64,
}

impl Windows {
    /// The windows of a view, whose region must be a box.
    pub fn new(view: &View, want: Want, limits: &Limits, capacity: usize) -> Self {
        let bounds = Bounds::new(view, want, limits);
        Self { view: view.clone(), want, bounds, capacity, ranks: 0..0, span: 1 << 16 }
    }

    /// A scan of the current window, and its ranks; or `None` after the last window.
    pub fn scan(&mut self) -> Option<(Scan, Range<u64>)> {
        let ranker = self.view.region.ranker().expect("only a box is read through windows");
        if self.ranks.start == ranker.count() {
            return None;
        }
        let (first, last) = ranker.window(self.ranks.start, self.span);
        let bounds = self.bounds.clone().and_then(|all| all.within(&first, Some(&last)));
        self.ranks.end = ranker.rank(last) + 1;
        Some((Scan::bounded(&self.view, self.want, bounds), self.ranks.clone()))
    }

    /// Shortens the window, after its scan gave more positions than the capacity.
    pub fn halve(&mut self) {
        self.span = (self.ranks.end - self.ranks.start) / 2;
    }

    /// Goes on to the next window, after a scan gave so many positions.
    pub fn advance(&mut self, found: usize) {
        // Each window costs a scan, so aim to fill most of the next one.
        let growth = 0.85 * self.capacity as f64 / (found + 1) as f64;
        let wanted = (self.ranks.end - self.ranks.start) as f64 * growth;
        self.span = (wanted as u64).clamp(1, self.span.saturating_mul(64));
        self.ranks.start = self.ranks.end;
    }
}
