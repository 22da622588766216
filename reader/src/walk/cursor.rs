//! Walking a region in its own order.

use super::{Limits, Scan, View, Want, Windows};
use crate::table::uncovered;
use crate::{BoxSize, Domain, Position, Rank, Result, Table};

/// A walk through the wanted positions of a region in its own order: by rank in a box, and by
/// cells and then rows in `cells:N`. It is the same from every table.
///
/// From a half or transposed table it holds up to 128 MiB, and scans part of the table each time
/// that fills. If the order does not matter, a [`Scan`] is quicker.
///
/// ```
/// use chomptb_reader::walk::{Cursor, Limits, View, Want};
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
    /// It stands at the current position.
    scan: Scan,
    /// Says where the scan is to go next, unless the table is in the region's order.
    sorter: Option<Sorter>,
}

impl Cursor {
    /// A cursor before its first position.
    pub fn new(view: &View, want: Want, limits: &Limits) -> Self {
        if view.scans_in_order(want) {
            return Self { scan: Scan::new(view, want, limits), sorter: None };
        }
        let sorter =
            Sorter { windows: Windows::new(view, want, limits, 1 << 24), held: Vec::new() };
        Self { scan: Scan::new(view, Want::Unread, &Limits::default()), sorter: Some(sorter) }
    }

    /// Holds at most this many positions at a time, of 8 bytes each. More make a half table quicker.
    #[must_use]
    pub fn holding(mut self, positions: usize) -> Self {
        if let Some(sorter) = &mut self.sorter {
            sorter.windows.capacity = positions.max(1);
        }
        self
    }

    /// Moves to the next wanted position, if there is one.
    ///
    /// # Errors
    /// [`Error::Damaged`](crate::Error::Damaged).
    #[inline(always)]
    pub fn advance(&mut self) -> Result<bool> {
        let Some(sorter) = &mut self.sorter else { return self.scan.advance() };
        let Some(rank) = sorter.next_rank()? else { return Ok(false) };
        self.scan.move_to(rank);
        Ok(true)
    }

    /// The position's rows, padded with zeros to the height of the region.
    #[inline]
    pub fn rows(&mut self) -> &[u32] {
        self.scan.rows()
    }

    /// The position's place in the order of the region, which in a box is its rank.
    #[inline(always)]
    pub fn rank(&mut self) -> Rank {
        Rank(self.scan.rank())
    }
}

/// Gives the wanted ranks of a box in order, a window at a time.
struct Sorter {
    windows: Windows,
    /// The wanted ranks that are left of the last window, falling.
    held: Vec<u64>,
}

impl Sorter {
    fn next_rank(&mut self) -> Result<Option<u64>> {
        while self.held.is_empty() {
            let Some((scan, _)) = self.windows.scan() else { break };
            self.gather(scan).inspect_err(|_| self.held.clear())?;
        }
        Ok(self.held.pop())
    }

    /// Gathers a window, or finds that it must be smaller.
    fn gather(&mut self, mut scan: Scan) -> Result<()> {
        while scan.advance()? {
            if self.held.len() == self.windows.capacity {
                self.held.clear();
                self.windows.halve();
                return Ok(());
            }
            self.held.push(scan.rank());
        }
        self.held.sort_unstable();
        self.held.reverse();
        self.windows.advance(self.held.len());
        Ok(())
    }
}

impl Table {
    /// The ranks of the P-positions in a box, rising. An outcome table of that very box yields them
    /// without visiting other ranks, and a score table has none. The first error is the last item.
    /// A half table needs memory for this, as a [`Cursor`] does.
    ///
    /// # Errors
    /// [`Error::NotCovered`](crate::Error::NotCovered) unless the table covers the whole box.
    pub fn p_ranks(&self, size: BoxSize) -> Result<impl Iterator<Item = Result<Rank>> + Send + '_> {
        if !self.index().holds(size.rectangle().rows()) {
            return Err(uncovered(size.rectangle().rows(), self.info().kind, &self.info().rules));
        }
        Ok(self.each_p(size.into(), Cursor::rank))
    }

    /// All the P-positions of the table's domain: those of a box in the order of their ranks, and
    /// those of a table by cells with the fewest cells first. The first error is the last item.
    pub fn p_positions(&self) -> impl Iterator<Item = Result<Position>> + Send + '_ {
        self.each_p(self.info().domain.clone(), |cursor| Position::from_sorted(cursor.rows()))
    }

    fn each_p<T>(
        &self,
        region: Domain,
        item: impl Fn(&mut Cursor) -> T,
    ) -> impl Iterator<Item = Result<T>> {
        let view = View::new(self, region).expect("a table's own domain is within the limits");
        let mut cursor = Cursor::new(&view, Want::P, &Limits::default());
        let mut has_failed = false;
        std::iter::from_fn(move || {
            if has_failed {
                return None;
            }
            match cursor.advance() {
                Ok(found) => found.then(|| Ok(item(&mut cursor))),
                Err(error) => {
                    has_failed = true;
                    Some(Err(error))
                }
            }
        })
    }
}
