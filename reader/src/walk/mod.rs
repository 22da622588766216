//! Walking the positions of a box, or of `cells:N`, whatever the layout of the table that has them.
//!
//! A [`View`] pairs those positions, its **region**, with a table. A [`Scan`] visits them in the
//! order of the file, which is the quickest, and a [`Cursor`] in the region's own order.

mod bounds;
mod cursor;
mod p_positions;
mod rows;
mod scan;
mod sweep;
mod window;

use std::sync::Arc;

pub use bounds::Limits;
pub use cursor::{Cursor, Mark};
pub use scan::Scan;
use sweep::Method;

use crate::index::{Index, Orientation};
use crate::{BoxSize, Domain, Error, Kind, Result, Rules, Table, Tablebase};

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
        let region = whole(region.into());
        let found = Self::table_for(tables, &region, kind)?;
        let holds = |table: &&Table| fit(table, &region) == Some(Orientation::Upright);
        Self::new(tables.of_kind(kind).find(holds).unwrap_or(found), region)
    }

    /// The region or its transpose, whichever is the better to read.
    ///
    /// # Errors
    /// As [`View::table_for`].
    pub fn either_way(tables: &Tablebase, region: impl Into<Domain>, kind: Kind) -> Result<Self> {
        let region = whole(region.into());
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
        match region {
            Domain::Box(size) | Domain::Half(size) => tables.table_for(&size.rectangle(), kind),
            Domain::Inside(outline) => tables.table_for(outline, kind),
            &Domain::Cells(cells) => {
                region.diagrams()?;
                tables.rules().check_kind(kind)?;
                let found = tables.of_kind(kind).find(|table| fit(table, region).is_some());
                let missing =
                    || Error::CellsNotCovered { cells, kind, rules: tables.rules().clone() };
                found.ok_or_else(|| tables.or_passed_over(missing()))
            }
        }
    }

    /// A region that the table is known to hold.
    pub(crate) fn new(table: &Table, region: Domain) -> Result<Self> {
        let region = Index::new(whole(region), &Rules::Standard, Kind::Outcome)?;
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

    /// The region if it is a box, or else the largest square that it holds whole.
    pub fn size(&self) -> BoxSize {
        self.region.size()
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

/// The same diagrams, without regard to how a file keeps them.
fn whole(domain: Domain) -> Domain {
    if let Domain::Half(size) = domain { Domain::Box(size) } else { domain }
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
    let cells = match region {
        Domain::Box(size) | Domain::Half(size) => {
            return index.fit_rectangle(size.rows(), size.cols());
        }
        Domain::Inside(outline) => return index.fit(outline.rows()),
        Domain::Cells(cells) => *cells,
    };
    let holds = match index.domain() {
        Domain::Cells(most) => cells <= *most,
        // Row `i` of a diagram has at most an `i`th of its cells.
        Domain::Inside(_) => index.fit(&Vec::from_iter((1..=cells).map(|i| cells / i))).is_some(),
        // The hooks reach furthest.
        Domain::Box(_) | Domain::Half(_) => {
            (1..=cells).all(|height| index.fit_rectangle(height, cells + 1 - height).is_some())
        }
    };
    holds.then_some(Orientation::Upright)
}
