//! Reading a table in rank order.

use super::Table;
use crate::{Position, Rank, Result};

impl Table {
    /// The ranks of the P-positions in the table's own box, rising. An outcome table yields them
    /// without visiting other ranks, and a score table has none. The first error is the last item.
    pub fn p_ranks(&self) -> impl Iterator<Item = Result<Rank>> + Send + '_ {
        let (mut page, mut ranks, mut next) = (0, Vec::new(), 0);
        std::iter::from_fn(move || {
            while next == ranks.len() {
                if page >= self.pages().count() {
                    return None;
                }
                ranks.clear();
                next = 0;
                if let Err(error) = self.pages().p_places(page, &mut ranks) {
                    (page, next) = (u64::MAX, ranks.len());
                    return Some(Err(error));
                }
                page += 1;
            }
            next += 1;
            Some(Ok(Rank(ranks[next - 1])))
        })
    }

    /// The P-positions, as [`Table::p_ranks`] finds them.
    pub fn p_positions(&self) -> impl Iterator<Item = Result<Position>> + Send + '_ {
        let mut rows = vec![0; self.info().size.rows() as usize];
        self.p_ranks().map(move |rank| {
            self.index().diagram(rank?.0, &mut rows);
            Ok(Position::from_sorted(&rows))
        })
    }
}
