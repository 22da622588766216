//! Listing a table's P-positions.

use super::{Cursor, Limits, View, Want};
use crate::table::uncovered;
use crate::{BoxSize, Domain, Position, Rank, Result, Table};

impl Table {
    /// The ranks of the P-positions in a box, rising. An outcome table of that very box yields them
    /// without visiting other ranks, and a score table has none. The first error is the last item.
    /// A half table needs memory for this, as a [`Cursor`] does.
    ///
    /// # Errors
    /// [`Error::NotCovered`](crate::Error::NotCovered) unless the table covers the whole box.
    pub fn p_ranks(&self, size: BoxSize) -> Result<impl Iterator<Item = Result<Rank>> + Send + '_> {
        if self.index().fit_rectangle(size.rows(), size.cols()).is_none() {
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
        let (mut cursor, mut failed) = (Cursor::new(&view, Want::P, &Limits::default()), false);
        std::iter::from_fn(move || {
            if failed {
                return None;
            }
            match cursor.advance() {
                Ok(found) => found.then(|| Ok(item(&mut cursor))),
                Err(error) => {
                    failed = true;
                    Some(Err(error))
                }
            }
        })
    }
}
