//! Walking a region in the order of the file.

use std::ops::Range;
use std::sync::Arc;

use super::bounds::Bounds;
use super::sweep::{Method, Sweep};
use super::{Limits, View, Want, hook};
use crate::Result;
use crate::index::{Index, Location, Numbering};
use crate::position::{cells, width};

/// A walk that meets each wanted position of a region once, in whatever order is the quickest.
///
/// ```
/// use chomptb_reader::walk::{Limits, Scan, View, Want};
/// use chomptb_reader::{Domain, Kind, Tablebase};
///
/// let view = View::either_way(&Tablebase::builtin(), Domain::Cells(4), Kind::Outcome)?;
/// let mut scan = Scan::new(&view, Want::P, &Limits::default());
/// let mut count = 0;
/// while scan.advance()? {
///     count += 1;
/// }
/// assert_eq!(count, 2); // The poison alone, and 2,1.
/// # Ok::<(), chomptb_reader::Error>(())
/// ```
#[derive(Clone)]
pub struct Scan {
    stage: Stage,
    sweep: Sweep,
    /// The sweep of the mirrored stage, if that is yet to come.
    mirrored: Option<Sweep>,
    /// The diagrams of the last stage, padded as `rows` is.
    hooks: Vec<Vec<u32>>,
    /// Whether the bounds are no narrower than the region, which is no taller than wide.
    can_pair: bool,
    /// Pairs with a longer side of at most this are met once.
    paired_to: u32,
    /// Whether the sweep's places are the region's own.
    places_are_ranks: bool,
    /// The region's numbering.
    order: Arc<Index>,
    /// The position's rows, where the sweep does not have them.
    rows: Vec<u32>,
    /// In `cells:N`: the places that have as many cells as the last one asked about, and how many.
    layer: (Range<u64>, u64),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// The wanted diagrams that are stored as they stand.
    Upright,
    /// Those that a half or transposed table stores as their conjugates.
    Mirrored,
    /// The P-positions that a half table leaves out.
    Hooks,
}

impl Scan {
    /// A scan before its first position.
    pub fn new(view: &View, want: Want, limits: &Limits) -> Self {
        let mut scan = Self::bounded(view, want, Bounds::new(view, want, limits));
        let (height, width) = view.region().extent();
        scan.can_pair = Method::of(view, want) == Method::Parts
            && height <= width
            && limits.least.is_empty()
            && limits.most.is_none();
        scan
    }

    pub(super) fn bounded(view: &View, want: Want, bounds: Option<Bounds>) -> Self {
        let index = view.table.index();
        let height = view.height();
        let is_half = Method::of(view, want) == Method::Parts;
        let is_in_order = view.scans_in_order(want);
        let mut mirrored = None;
        let mut hooks = Vec::new();
        if let Some(bounds) = bounds.as_ref().filter(|_| !is_in_order) {
            mirrored = Some(Sweep::new(view, want, bounds.mirrored(index.size().rows() as usize)));
            for side in 1..=index.implied_p_positions().min(height as u64) as u32 {
                let mut rows = hook(side, side);
                rows.resize(height, 0);
                hooks.extend(Some(rows).filter(|rows| bounds.hold(rows, 0..height)));
            }
        }
        // A full table that is out of order is transposed, so all of it is mirrored.
        let sweep = Sweep::new(view, want, bounds.filter(|_| is_in_order || is_half));
        Self {
            stage: Stage::Upright,
            places_are_ranks: is_in_order && sweep.height() == height,
            sweep,
            mirrored,
            hooks,
            can_pair: false,
            paired_to: 0,
            order: view.region.clone(),
            rows: vec![0; height],
            layer: (0..0, 0),
        }
    }

    /// Narrows a scan of `cells:N` to some of that region's places.
    #[must_use]
    pub fn within(mut self, places: Range<u64>) -> Self {
        let own = &mut self.sweep.places;
        *own = own.start.max(places.start)..own.end.min(places.end);
        self
    }

    /// The number of places that the scan has yet to pass, as a measure of progress.
    pub fn remaining(&self) -> u64 {
        let sweeps = std::iter::once(&self.sweep).chain(&self.mirrored);
        sweeps.map(|sweep| sweep.places.end.saturating_sub(sweep.places.start)).sum()
    }

    /// A number of places that takes some milliseconds to scan.
    pub fn short_run(&self) -> u64 {
        let Sweep { view, method, want, .. } = &self.sweep;
        match want {
            Want::Unread => 1 << 20,
            _ if *method == Method::Lookups => 1 << 16,
            Want::P => 512 * view.table.pages().places(0).end,
            Want::Between(..) | Want::All => 1 << 20,
        }
    }

    /// Splits off a scan of at most `count` of the next places, which another thread can run. Call
    /// it only on a scan that has not advanced.
    pub fn split_off(&mut self, count: u64) -> Option<Self> {
        let mut places = self.sweep.take_places(count);
        if places.is_empty() {
            self.begin_mirrored();
            places = self.sweep.take_places(count);
        }
        let hooks = if places.is_empty() { std::mem::take(&mut self.hooks) } else { Vec::new() };
        if places.is_empty() && hooks.is_empty() {
            return None;
        }
        let mut piece = Self { mirrored: None, hooks, ..self.clone() };
        piece.sweep.places = places;
        Some(piece)
    }

    /// Moves a scan of [`Want::Unread`] to the diagram of a rank. Ranks must not fall.
    #[inline]
    pub fn move_to(&mut self, rank: u64) {
        debug_assert!(self.sweep.want == Want::Unread);
        self.sweep.place = rank;
    }

    /// Lets the scan meet only one of a conjugate pair, where that saves time. It then says so
    /// with [`is_pair`](Self::is_pair).
    #[must_use]
    pub fn in_pairs(mut self) -> Self {
        if self.can_pair {
            self.mirrored = None;
            self.paired_to = self.rows.len() as u32;
        }
        self
    }

    /// Moves to the next wanted position, if there is one.
    ///
    /// # Errors
    /// [`Error::Damaged`](crate::Error::Damaged).
    #[inline(always)]
    pub fn advance(&mut self) -> Result<bool> {
        if self.stage == Stage::Upright && self.sweep.advance()? {
            return Ok(true);
        }
        self.advance_past_upright()
    }

    fn begin_mirrored(&mut self) {
        if let Some(mirrored) = self.mirrored.take() {
            self.sweep = mirrored;
            self.stage = Stage::Mirrored;
        }
    }

    fn advance_past_upright(&mut self) -> Result<bool> {
        self.begin_mirrored();
        while self.sweep.advance()? {
            // The upright stage has met the diagrams of a half table that are their own conjugates.
            if self.sweep.method == Method::Ranks || self.sweep.pair_side.is_some() {
                return Ok(true);
            }
        }
        self.stage = Stage::Hooks;
        let Some(hook) = self.hooks.pop() else { return Ok(false) };
        self.rows = hook;
        Ok(true)
    }

    /// The position's rows, padded with zeros to the height of the region.
    #[inline]
    pub fn rows(&mut self) -> &[u32] {
        let height = self.sweep.height();
        match self.stage {
            Stage::Upright if height >= self.rows.len() => {
                return &self.sweep.rows()[..self.rows.len()];
            }
            Stage::Upright => self.rows[..height].copy_from_slice(self.sweep.rows()),
            Stage::Mirrored => conjugate(self.sweep.rows(), &mut self.rows),
            Stage::Hooks => {}
        }
        &self.rows
    }

    /// The rows of the position or of its conjugate, whichever the table has. Lookups of these in
    /// another table stay close together.
    #[inline(always)]
    pub fn stored_rows(&mut self) -> &[u32] {
        if self.stage == Stage::Hooks { &self.rows } else { self.sweep.rows() }
    }

    /// The position's place in the order of the region, which in a box is its rank.
    #[inline(always)]
    pub fn rank(&mut self) -> u64 {
        if self.places_are_ranks || self.stage != Stage::Mirrored {
            return self.stored_rank();
        }
        self.rows();
        place_in(&self.order, &self.rows)
    }

    /// The rank of [`Scan::stored_rows`], or if those do not fit the region, of their conjugate.
    #[inline(always)]
    pub fn stored_rank(&mut self) -> u64 {
        if self.places_are_ranks {
            return self.sweep.place;
        }
        let rows = if self.stage == Stage::Hooks { &self.rows } else { self.sweep.rows() };
        place_in(&self.order, rows)
    }

    /// The position's number of cells.
    #[inline]
    pub fn cells(&mut self) -> u64 {
        let place = self.sweep.place;
        if !self.layer.0.contains(&place) {
            let Numbering::Cells(ranker) = self.order.numbering() else {
                return cells(self.stored_rows());
            };
            let cells = ranker.cells_at(place);
            self.layer = (ranker.layer(cells), cells as u64);
        }
        self.layer.1
    }

    /// The position's stored number. It is 0 if only P-positions are wanted, or nothing is read.
    #[inline(always)]
    pub fn stored(&self) -> i64 {
        self.sweep.stored()
    }

    /// In `cells:N`: passes over some of the next positions that have as many cells as this one, and
    /// gives their stored numbers. It may give none, and elsewhere it always does.
    #[inline]
    pub fn take_stored_in_layer(&mut self) -> &[i64] {
        self.cells();
        self.sweep.take_stored(self.layer.0.end)
    }

    /// Whether the position's conjugate is wanted too, and is not met by itself.
    #[inline]
    pub fn is_pair(&self) -> bool {
        self.stage == Stage::Upright
            && self.sweep.pair_side.is_some_and(|side| side <= self.paired_to)
    }
}

fn place_in(order: &Index, rows: &[u32]) -> u64 {
    order.locate(rows).and_then(Location::place).expect("it is in the region")
}

/// Writes the column heights of a diagram, for which `out` has room.
#[inline]
fn conjugate(rows: &[u32], out: &mut [u32]) {
    // Each row marks its last column, and a column is as tall as the last mark at or after it.
    out.fill(0);
    for (height, &len) in (1..).zip(rows).take_while(|&(_, &len)| len > 0) {
        out[len as usize - 1] = height;
    }
    let mut tallest = 0;
    for height in out[..width(rows) as usize].iter_mut().rev() {
        tallest = tallest.max(*height);
        *height = tallest;
    }
}
