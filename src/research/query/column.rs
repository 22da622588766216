//! Looking up neighbouring positions in one table.

use std::ops::Range;

use chomptb_reader::raw::Location;
use chomptb_reader::{Kind, Result, Table};

/// Gives one kind of value for positions that a table covers. It keeps a page decoded once two
/// lookups running have fallen in it.
#[derive(Clone)]
pub(in crate::research) struct Column<'a> {
    table: &'a Table,
    kind: Kind,
    last_page: Option<u64>,
    decoded_places: Range<u64>,
    decoded: Vec<i64>,
}

impl<'a> Column<'a> {
    pub fn new(table: &'a Table, kind: Kind) -> Self {
        Self { table, kind, last_page: None, decoded_places: 0..0, decoded: Vec::new() }
    }

    /// The value of a position, with 0 for P and 1 for N.
    pub fn get(&mut self, rows: &[u32]) -> Result<i64> {
        let location = self.table.index().locate(rows).expect("the table covers the region");
        let stored = location.number(|place| self.stored_at(place))?;
        Ok(match self.kind == Kind::Outcome {
            true => i64::from(!self.table.info().kind.is_p(stored)),
            false => stored,
        })
    }

    #[inline]
    fn stored_at(&mut self, place: u64) -> Result<i64> {
        if !self.decoded_places.contains(&place) {
            let pages = self.table.pages();
            let page = pages.page_of(place);
            // A page of outcomes can span millions of places, and is quick to search.
            if self.table.info().kind == Kind::Outcome || self.last_page.replace(page) != Some(page)
            {
                return pages.get(Location::at(place));
            }
            self.decoded.clear();
            pages.numbers(page, &mut self.decoded)?;
            self.decoded_places = pages.places(page);
        }
        Ok(self.decoded[(place - self.decoded_places.start) as usize])
    }
}
