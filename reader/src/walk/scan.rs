//! Walking a region in the order of the file.

use super::bounds::Bounds;
use super::sweep::{Method, Sweep};
use super::{Limits, View, Want};
use crate::Result;
use crate::position::width;

/// A walk that meets each wanted position of a region once, in whatever order is the quickest.
///
/// ```
/// use chomptb_reader::raw::{Limits, Scan, View, Want};
/// use chomptb_reader::{Domain, Kind, Tablebase};
///
/// let view = View::either_way(&Tablebase::builtin(), Domain::Cells(4), Kind::Outcome)?;
/// let (mut scan, mut count) = (Scan::new(&view, Want::P, &Limits::default()), 0);
/// while scan.advance()? {
///     count += 1;
/// }
/// assert_eq!(count, 2); // The poison alone, and 2,1.
/// # Ok::<(), chomptb_reader::Error>(())
/// ```
pub struct Scan {
    upright: Sweep,
    /// In a half table: the stored diagrams whose conjugates are wanted.
    mirrored: Option<Sweep>,
    /// The sides of the hooks that are wanted, where a half table leaves them out.
    hooks: Vec<u32>,
    stage: Stage,
    /// Whether the bounds are no narrower than the region, which is no taller than wide.
    can_pair: bool,
    /// Pairs with a longer side of at most this are met once.
    paired_to: u32,
    rows: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Upright,
    Mirrored,
    Hooks,
}

impl Scan {
    /// A scan before its first position.
    pub fn new(view: &View, want: Want, limits: &Limits) -> Self {
        let mut scan = Self::bounded(view, want, Bounds::new(view, want, limits));
        let (height, width) = view.region().extent();
        scan.can_pair = height <= width && limits.least.is_empty() && limits.most.is_none();
        scan
    }

    pub(super) fn bounded(view: &View, want: Want, bounds: Option<Bounds>) -> Self {
        let (mut mirrored, mut hooks, mut rows) = (None, Vec::new(), vec![0; view.height()]);
        if let Some(bounds) = bounds.as_ref().filter(|_| Method::of(view, want) == Method::Parts) {
            let index = view.table.index();
            mirrored = Some(Sweep::new(view, want, bounds.mirrored(index.size().rows() as usize)));
            hooks.extend(1..=index.implied_p_positions().min(rows.len() as u64) as u32);
            hooks.retain(|&side| bounds.hold(hook(side, &mut rows)));
        }
        let upright = Sweep::new(view, want, bounds);
        Self {
            upright,
            mirrored,
            hooks,
            stage: Stage::Upright,
            can_pair: false,
            paired_to: 0,
            rows,
        }
    }

    /// Keeps share number `share`, from 0, of `shares` that can run side by side.
    #[must_use]
    pub fn share(mut self, share: u64, shares: u64) -> Self {
        for sweep in std::iter::once(&mut self.upright).chain(&mut self.mirrored) {
            let (start, end) = (sweep.places.start, sweep.places.end);
            let step = end.saturating_sub(start).div_ceil(shares);
            sweep.places = start + share * step..end.min(start + (share + 1) * step);
        }
        self.hooks.retain(|_| share == 0);
        self
    }

    /// Lets the scan meet only one of a conjugate pair, where that saves time. It then says so
    /// with [`is_pair`](Self::is_pair).
    #[must_use]
    pub fn in_pairs(mut self) -> Self {
        if self.can_pair {
            (self.mirrored, self.paired_to) = (None, self.rows.len() as u32);
        }
        self
    }

    /// Moves to the next wanted position, if there is one.
    ///
    /// # Errors
    /// [`Error::Damaged`](crate::Error::Damaged).
    #[inline]
    pub fn advance(&mut self) -> Result<bool> {
        if self.stage == Stage::Upright && self.upright.advance_before(u64::MAX)? {
            return Ok(true);
        }
        while let Some(mirrored) = &mut self.mirrored
            && mirrored.advance_before(u64::MAX)?
        {
            if mirrored.pair_side.is_some() {
                self.stage = Stage::Mirrored;
                return Ok(true);
            }
        }
        self.stage = Stage::Hooks;
        Ok(self.hooks.pop().map(|side| hook(side, &mut self.rows)).is_some())
    }

    /// The position's rows, padded with zeros to the height of the region.
    #[inline]
    pub fn rows(&mut self) -> &[u32] {
        match (self.stage, &mut self.mirrored) {
            (Stage::Upright, _) => return &self.upright.rows()[..self.rows.len()],
            (Stage::Mirrored, Some(mirrored)) => conjugate(mirrored.rows(), &mut self.rows),
            _ => {}
        }
        &self.rows
    }

    /// The position's stored number. It is 0 if only P-positions are wanted.
    #[inline]
    pub fn stored(&self) -> i64 {
        match (self.stage, &self.mirrored) {
            (Stage::Mirrored, Some(mirrored)) => mirrored.stored(),
            _ => self.upright.stored(),
        }
    }

    /// Whether the position's conjugate is wanted too, and is not met by itself.
    #[inline]
    pub fn is_pair(&self) -> bool {
        self.stage == Stage::Upright
            && self.upright.pair_side.is_some_and(|side| side <= self.paired_to)
    }
}

fn hook(side: u32, rows: &mut [u32]) -> &[u32] {
    rows.fill(0);
    rows[..side as usize].fill(1);
    rows[0] = side;
    rows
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
