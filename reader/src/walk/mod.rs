//! Walking the positions of a box, or of `cells:N`, whatever the layout of the table that has them.
//!
//! A [`View`] pairs those positions, its **region**, with a table. A [`Scan`] visits them in the
//! order of the file, which is the quickest, and a [`Cursor`] in the region's own order. Like
//! [`raw`](crate::raw), this module follows the file format, and may change with it.

mod bounds;
mod cursor;
mod rows;
mod scan;
mod sweep;
mod windows;

use std::sync::Arc;

pub use bounds::Limits;
pub use cursor::Cursor;
pub use scan::Scan;
use sweep::Method;
pub use windows::Windows;

use crate::index::{Index, Orientation};
use crate::{Domain, Error, Kind, Result, Rules, Table, Tablebase};

/// Which positions a walk stops at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Want {
    /// The P-positions. An outcome table stores nothing else, so no other place is visited.
    P,
    /// Those whose stored number is from the first of these to the second.
    Between(i64, i64),
    /// Every position, with its stored number.
    All,
    /// Every position in the region's order, without reading the table.
    Unread,
}

/// A region, and a table that holds it.
#[derive(Clone, Debug)]
pub struct View {
    table: Table,
    /// Its places give the order of a cursor.
    region: Arc<Index>,
}

impl View {
    /// The region itself, for work in its order.
    ///
    /// # Errors
    /// As [`View::table_for`].
    pub fn upright(tables: &Tablebase, region: impl Into<Domain>, kind: Kind) -> Result<Self> {
        let region = region.into();
        let found = Self::table_for(tables, &region, kind)?;
        let holds = |table: &&Table| fit(table, &region) == Some(Orientation::Upright);
        Self::new(tables.of_kind(kind).find(holds).unwrap_or(found), region)
    }

    /// The region or its transpose, whichever is the better to read.
    ///
    /// # Errors
    /// As [`View::table_for`].
    pub fn either_way(tables: &Tablebase, region: impl Into<Domain>, kind: Kind) -> Result<Self> {
        let region = region.into();
        let table = Self::table_for(tables, &region, kind)?;
        let (height, width) = region.extent();
        let turn = match table.info().domain {
            Domain::Half(_) => height > width,
            Domain::Box(_) | Domain::Cells(_) | Domain::Inside(_) => {
                fit(table, &region) == Some(Orientation::Transposed)
            }
        };
        Self::new(table, if turn { transposed(&region) } else { region })
    }

    /// The first table of `kind` that has all of a region, either way up.
    ///
    /// # Errors
    /// As [`Tablebase::table_for`], if there is none.
    pub fn table_for<'a>(tables: &'a Tablebase, region: &Domain, kind: Kind) -> Result<&'a Table> {
        if let Some(outline) = region.outline() {
            return tables.table_for(&outline, kind);
        }
        region.diagrams()?;
        tables.rules().check_kind(kind)?;
        tables.of_kind(kind).find(|table| fit(table, region).is_some()).ok_or_else(|| {
            let cells = region.cells() as u32;
            let rules = tables.rules().clone();
            tables.or_passed_over(Error::CellsNotCovered { cells, kind, rules })
        })
    }

    /// A region that the table is known to hold.
    fn new(table: &Table, region: Domain) -> Result<Self> {
        // Half a box has all of the box's diagrams.
        let whole = region.box_size().map_or(region, Domain::Box);
        let region = Index::new(whole, &Rules::Standard, Kind::Outcome)?;
        Ok(Self { table: table.clone(), region: Arc::new(region) })
    }

    /// The table that is read.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// The diagrams that are walked.
    pub fn region(&self) -> &Domain {
        self.region.domain()
    }

    /// The numbering of the region's diagrams, which is the order of a [`Cursor`].
    pub fn order(&self) -> &Index {
        &self.region
    }

    /// Whether a [`Scan`] meets the wanted positions in the region's own order.
    pub fn scans_in_order(&self, want: Want) -> bool {
        match Method::of(self, want) {
            Method::Ranks => fit(&self.table, self.region()) == Some(Orientation::Upright),
            Method::Parts => false,
            Method::Prefix | Method::Lookups => true,
        }
    }

    /// The number of rows that a walk pads each diagram to.
    fn height(&self) -> usize {
        self.region().extent().0 as usize
    }
}

fn transposed(region: &Domain) -> Domain {
    match region {
        Domain::Box(size) | Domain::Half(size) => Domain::Box(size.transposed()),
        Domain::Cells(_) => region.clone(),
        Domain::Inside(outline) => Domain::Inside(outline.conjugate()),
    }
}

/// How all of a region lies in a table's domain, if it does.
fn fit(table: &Table, region: &Domain) -> Option<Orientation> {
    let index = table.index();
    if let Some(outline) = region.outline() {
        return index.fit(outline.rows());
    }
    let cells = region.cells() as u32;
    let holds = match index.domain() {
        Domain::Cells(most) => cells <= *most,
        // Row `i` of a diagram has at most an `i`th of its cells.
        Domain::Inside(_) => index.holds(&Vec::from_iter((1..=cells).map(|i| cells / i))),
        // The hooks reach furthest.
        Domain::Box(_) | Domain::Half(_) => {
            (1..=cells).all(|height| index.holds(&hook(height, cells + 1 - height)))
        }
    };
    holds.then_some(Orientation::Upright)
}

/// The rows of the diagram that is only a first row and a first column.
fn hook(height: u32, width: u32) -> Vec<u32> {
    let mut rows = vec![1; height as usize];
    rows[0] = width;
    rows
}
