//! The positions of a box, or of `cells:N`, that have some value and pass some filters.
//!
//! ```
//! use chomptb::reader::{Error, Tablebase};
//! use chomptb::research::QUIET;
//! use chomptb::research::list::{Filter, List};
//!
//! let mut filter = Filter::default();
//! filter.tail = Some("3".parse()?);
//! let list = List::new(&Tablebase::builtin(), "3x10".parse()?, None, filter)?;
//! let mut found = Vec::new();
//! list.for_each(QUIET, |rows| Ok::<_, Error>(found.push(rows.to_vec())))?;
//! assert_eq!(found, [[5, 5, 3], [6, 3, 3], [7, 4, 3]]);
//! # Ok::<(), Error>(())
//! ```

use chomptb_reader::raw::{Cursor, Limits, View, Want};
use chomptb_reader::{Domain, Error, Kind, Position, Result, Tablebase};

use super::Advance;

/// What a listed position must satisfy.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Filter {
    /// Its number of cells.
    pub cells: Option<u64>,
    /// The rows below the first two.
    pub tail: Option<Position>,
    /// Whether it must be its own mirror image.
    pub self_conjugate: bool,
    /// Rows, counted from 1, that are all equally long.
    pub equal: Vec<u32>,
}

impl Filter {
    /// Refuses a filter that names a row outside the region.
    pub(crate) fn check(&self, region: &Domain) -> Result<()> {
        self.equal.iter().try_for_each(|&row| check_row(region, row))
    }

    /// The part of the filter that a walk applies itself, by jumping over what fails.
    pub(crate) fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        limits.cells = self.cells.map(|cells| cells..=cells);
        if let Some(tail) = &self.tail {
            limits.least = [&[tail.width(); 2], tail.rows()].concat();
            limits.most = Some([&[u32::MAX; 2], tail.rows()].concat());
        }
        limits
    }

    /// Whether rows that end in no zero pass the whole filter.
    pub(crate) fn holds(&self, rows: &[u32]) -> bool {
        self.cells.is_none_or(|cells| cells == rows.iter().map(|&len| u64::from(len)).sum::<u64>())
            && self.tail.as_ref().is_none_or(|tail| rows.iter().skip(2).eq(tail.rows()))
            && self.passes(rows)
    }

    /// Whether rows that are within the limits pass the rest of the filter.
    #[inline]
    pub(crate) fn passes(&self, rows: &[u32]) -> bool {
        let len = |row: u32| rows.get(row as usize - 1).copied().unwrap_or(0);
        let column = |col: usize| rows.partition_point(|&len| len as usize > col) as u32;
        self.equal.windows(2).all(|pair| len(pair[0]) == len(pair[1]))
            && (!self.self_conjugate || (0..rows.len()).all(|row| rows[row] == column(row)))
    }
}

/// Refuses a row, counted from 1, that a region does not have.
pub(crate) fn check_row(region: &Domain, row: u32) -> Result<()> {
    match (1..=region.extent().0).contains(&row) {
        true => Ok(()),
        false => Err(Error::argument(format!("{region} has no row {row}"))),
    }
}

/// A list of positions, which is read from a table as it is visited.
#[derive(Clone, Debug)]
pub struct List {
    view: View,
    want: Want,
    filter: Filter,
}

impl List {
    /// The positions of a region that pass the filter and have this Grundy value, or if none is
    /// given, that are P.
    ///
    /// # Errors
    /// As [`View::upright`], and [`Error::BadArgument`] if the filter names a row outside the region.
    pub fn new(
        tables: &Tablebase,
        region: Domain,
        grundy: Option<u32>,
        filter: Filter,
    ) -> Result<Self> {
        filter.check(&region)?;
        let (kind, want) = match grundy {
            None | Some(0) => (Kind::Outcome, Want::P),
            Some(grundy) => (Kind::Grundy, Want::Stored(grundy.into())),
        };
        Ok(Self { view: View::upright(tables, region, kind)?, want, filter })
    }

    /// Visits each position's rows, padded with zeros to the region's height. The order is by rank
    /// in a box, and by cells and then rows in `cells:N`.
    ///
    /// # Errors
    /// Those of `visit`, and [`Error::Damaged`].
    pub fn for_each<E: From<Error>>(
        &self,
        advance: Advance,
        mut visit: impl FnMut(&[u32]) -> Result<(), E>,
    ) -> Result<(), E> {
        let (filter, own) = (&self.filter, self.filter.clone());
        let cursor = Cursor::new(&self.view, self.want, &filter.limits());
        let (mut cursor, mut count) = (cursor.needing_only(move |rows| own.passes(rows)), 0u64);
        while cursor.advance()? {
            let rows = cursor.rows();
            if filter.passes(rows) {
                visit(rows)?;
            }
            count += 1;
            if count.is_multiple_of(1 << 16) {
                let (done, total) = cursor.progress();
                advance(done, total);
            }
        }
        Ok(())
    }
}
