//! Listing a table's P-positions.

use super::{Cursor, Limits, View, Want};
use crate::{Domain, Position, Rank, Result, Table};

impl Table {
    /// The ranks of the P-positions in the box [`size`](crate::TableInfo::size), rising. An outcome
    /// table of a box yields them without visiting other ranks, and a score table has none. The
    /// first error is the last item. A half table needs memory for this, as a [`Cursor`] does.
    pub fn p_ranks(&self) -> impl Iterator<Item = Result<Rank>> + Send + '_ {
        // The places of a full table are ranks, so its pages are the answer as they stand.
        let is_full = matches!(self.info().domain, Domain::Box(_));
        let mut walk =
            (!is_full).then(|| Box::new(self.each_p(self.info().size.into(), Cursor::rank)));
        let (mut pages, mut ranks, mut next) = (0..self.pages().count(), Vec::new(), 0);
        std::iter::from_fn(move || {
            while next == ranks.len() {
                if let Some(walk) = &mut walk {
                    return walk.next();
                }
                ranks.clear();
                next = 0;
                if let Err(error) = self.pages().p_places(pages.next()?, &mut ranks) {
                    (pages.start, next) = (pages.end, ranks.len());
                    return Some(Err(error));
                }
            }
            next += 1;
            Some(Ok(Rank(ranks[next - 1])))
        })
    }

    /// All the P-positions, as [`Table::p_ranks`] finds them. A table by cells gives those with the
    /// fewest cells first.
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
