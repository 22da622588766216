//! Narrowing a walk to the diagrams that lie between two others.

use std::ops::{Range, RangeInclusive};

use super::{View, Want};
use crate::position::{cells, trimmed, width};

/// What narrows a walk. It jumps over the rest, so it costs about what the diagrams left cost.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Limits {
    /// Rows, in order, that each diagram contains.
    pub least: Vec<u32>,
    /// Rows, in order, that each diagram fits in.
    pub most: Option<Vec<u32>>,
    /// The cells that each diagram has.
    pub cells: Option<RangeInclusive<u64>>,
}

/// Limits that leave some diagram, with a least and a greatest length for each of so many rows.
#[derive(Clone)]
pub(super) struct Bounds {
    pub least: Vec<u32>,
    pub most: Vec<u32>,
    pub cells: RangeInclusive<u64>,
}

impl Bounds {
    /// The positions of a view's region that are within the limits.
    pub fn new(view: &View, want: Want, limits: &Limits) -> Option<Self> {
        let height = view.height();
        let width = view.region().extent().1;
        let cells = limits.cells.clone().unwrap_or(0..=u64::MAX);
        let all = Self { least: vec![0; height], most: vec![width; height], cells };
        let limited = all.within(&limits.least, limits.most.as_deref())?;
        // What is no position is stored as N, so it needs no test when P-positions are wanted.
        let rules = &view.table.info().rules;
        rules.with_game(|game| {
            limited.within(if want == Want::P { &[] } else { game.least() }, None)
        })
    }

    /// Those of the diagrams that contain `least` and fit in `most`.
    pub fn within(&self, least: &[u32], most: Option<&[u32]>) -> Option<Self> {
        let mut bounds = self.clone();
        bounds.least.iter_mut().zip(least).for_each(|(own, &len)| *own = len.max(*own));
        for (row, own) in bounds.most.iter_mut().enumerate() {
            *own = most.map_or(*own, |most| most.get(row).map_or(0, |&len| len.min(*own)));
        }
        let ordered = bounds.least.iter().zip(&bounds.most).all(|(least, most)| least <= most);
        (ordered && trimmed(least).len() <= bounds.least.len()).then_some(bounds)
    }

    /// The same diagrams, as far as they have at most `height` rows, and padded to that.
    pub fn padded(mut self, height: usize) -> Option<Self> {
        let fits = trimmed(&self.least).len() <= height;
        self.least.resize(height, 0);
        self.most.resize(height, 0);
        fits.then_some(self)
    }

    /// The conjugates of the diagrams, as far as they have at most `height` rows.
    pub fn mirrored(&self, height: usize) -> Option<Self> {
        let columns = |rows: &[u32]| {
            (0..height as u32).map(|col| rows.partition_point(|&len| len > col) as u32).collect()
        };
        let least = columns(&self.least);
        let most = columns(&self.most);
        let cells = self.cells.clone();
        (width(&self.least) as usize <= height).then_some(Self { least, most, cells })
    }

    /// Whether no row but the first is bounded.
    pub fn bounds_only_the_width(&self) -> bool {
        self.least.get(1).is_none_or(|&second| second == 0) && self.most.first() == self.most.last()
    }

    /// The rows that tell whether a diagram of an allowed width is within the bounds. Rows never
    /// grow downwards, so a bound that a neighbour repeats needs no test of its own.
    pub fn telling_rows(&self) -> Range<usize> {
        let tells = |&row: &usize| {
            self.most[row] < self.most[row - 1]
                || self.least[row] > self.least.get(row + 1).copied().unwrap_or(0)
        };
        let rows = || 1..self.most.len();
        rows().find(tells).unwrap_or(0)..rows().rfind(tells).map_or(0, |last| last + 1)
    }

    /// Whether these of a diagram's rows have lengths within the bounds.
    #[inline]
    pub fn allow(&self, rows: &[u32], which: Range<usize>) -> bool {
        let bounds = self.least[which.clone()].iter().zip(&self.most[which.clone()]);
        // With no early exit, this becomes a few vector instructions.
        let within = |all, (len, (least, most))| all & (least <= len) & (len <= most);
        rows[which].iter().zip(bounds).fold(true, within)
    }

    /// Whether a diagram is within the bounds, given that only these rows can have a wrong length.
    #[inline]
    pub fn hold(&self, rows: &[u32], which: Range<usize>) -> bool {
        self.allow(rows, which)
            && (self.cells == (0..=u64::MAX) || self.cells.contains(&cells(rows)))
    }

    /// Steps a diagram that is outside the bounds to a later one, passing over none that is inside
    /// and changing only the `free` rows. It gives `false` if no later one can be inside.
    pub fn skip(&self, rows: &mut [u32], free: Range<usize>) -> bool {
        let mut total = cells(&rows[..free.start]);
        let wrong = free.clone().find(|&row| {
            total += u64::from(rows[row]);
            !(self.least[row]..=self.most[row]).contains(&rows[row]) || total > *self.cells.end()
        });
        let from = match wrong {
            Some(row) if rows[row] < self.least[row] => row,
            // No longer row there would do, so one above it must grow.
            _ => {
                let has_room = |&row: &usize| {
                    rows[row] < self.most[row] && (row == 0 || rows[row] < rows[row - 1])
                };
                let Some(row) = (free.start..wrong.unwrap_or(free.end)).rev().find(has_room) else {
                    return false;
                };
                rows[row] += 1;
                row + 1
            }
        };
        rows[from..free.end].copy_from_slice(&self.least[from..free.end]);
        true
    }
}
