//! Walking a region in its own order.

use super::bounds::Bounds;
use super::sweep::Sweep;
use super::window::Sorter;
use super::{Limits, View, Want};
use crate::{Rank, Result};

/// A walk through the wanted positions of a region in its own order: by rank in a box, and by
/// cells and then rows in `cells:N`. It is the same from every table.
///
/// From a half or transposed table it holds up to 128 MiB, and scans part of the table each time that fills. If
/// the order does not matter, a [`Scan`](super::Scan) is quicker.
///
/// ```
/// use chomptb_reader::raw::{Cursor, Limits, View, Want};
/// use chomptb_reader::{BoxSize, Kind, Tablebase};
///
/// let view = View::upright(&Tablebase::builtin(), BoxSize::new(2, 3)?, Kind::Outcome)?;
/// let mut cursor = Cursor::new(&view, Want::P, &Limits::default());
/// let mut found = Vec::new();
/// while cursor.advance()? {
///     found.push(cursor.rows().to_vec());
/// }
/// assert_eq!(found, [[1, 0], [2, 1], [3, 2]]);
/// # Ok::<(), chomptb_reader::Error>(())
/// ```
pub struct Cursor {
    feed: Feed,
    height: usize,
}

enum Feed {
    /// The places are in the order of the region.
    InOrder(Sweep),
    Sorted(Sorter),
}

/// A point in the order of the cursor that gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mark(u64);

impl Cursor {
    /// A cursor before its first position.
    pub fn new(view: &View, want: Want, limits: &Limits) -> Self {
        let bounds = Bounds::new(view, want, limits);
        let feed = match view.scans_in_order(want) {
            true => Feed::InOrder(Sweep::new(view, want, bounds)),
            false => Feed::Sorted(Sorter::new(view, want, bounds)),
        };
        Self { feed, height: view.height() }
    }

    /// Holds at most this many positions at a time, of 8 bytes each. More make a half table quicker.
    #[must_use]
    pub fn holding(mut self, positions: usize) -> Self {
        if let Feed::Sorted(sorter) = &mut self.feed {
            sorter.capacity = positions.max(1);
        }
        self
    }

    /// Moves to the next wanted position, if there is one.
    ///
    /// # Errors
    /// [`Error::Damaged`](crate::Error::Damaged).
    #[inline(always)]
    pub fn advance(&mut self) -> Result<bool> {
        self.advance_before(Mark(u64::MAX))
    }

    /// As [`Cursor::advance`], but it gives `false` rather than reach a mark.
    ///
    /// # Errors
    /// As [`Cursor::advance`].
    #[inline(always)]
    pub fn advance_before(&mut self, end: Mark) -> Result<bool> {
        match &mut self.feed {
            Feed::InOrder(sweep) => sweep.advance_before(end.0),
            Feed::Sorted(sorter) => sorter.advance_before(end.0),
        }
    }

    /// The point just before a diagram of the region. If its last row is one cell too long, that is
    /// the point after all the diagrams that share the rows above.
    ///
    /// # Panics
    /// If the region is `cells:N`.
    #[inline(always)]
    pub fn mark(&self, rows: impl IntoIterator<Item = u32>) -> Mark {
        let index = match &self.feed {
            Feed::InOrder(sweep) => sweep.method.index(&sweep.view),
            Feed::Sorted(sorter) => &sorter.view.region,
        };
        Mark(index.ranker().expect("marks are for regions in the order of their rows").rank(rows))
    }

    /// Passes over all that is before a mark.
    #[inline]
    pub fn seek(&mut self, mark: Mark) {
        let left = match &mut self.feed {
            Feed::InOrder(sweep) => &mut sweep.places,
            Feed::Sorted(sorter) => &mut sorter.ranks,
        };
        left.start = left.start.max(mark.0);
    }

    /// The position's rows, padded with zeros to the height of the region.
    #[inline]
    pub fn rows(&mut self) -> &[u32] {
        match &mut self.feed {
            Feed::InOrder(sweep) => &sweep.rows()[..self.height],
            Feed::Sorted(sorter) => sorter.rows(),
        }
    }

    /// The position's place in the order of the region, which in a box is its rank.
    #[inline(always)]
    pub fn rank(&mut self) -> Rank {
        Rank(match &mut self.feed {
            Feed::Sorted(sorter) => sorter.rank,
            Feed::InOrder(sweep) if sweep.height() == self.height => sweep.place,
            Feed::InOrder(sweep) => sweep.rank_in_region(),
        })
    }

    /// How far along the cursor is, and how far it has to go in all.
    pub fn progress(&self) -> (u64, u64) {
        let left = match &self.feed {
            Feed::InOrder(sweep) => &sweep.places,
            Feed::Sorted(sorter) => &sorter.ranks,
        };
        (left.start.min(left.end), left.end)
    }
}
