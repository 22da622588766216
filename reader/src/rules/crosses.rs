//! Crosses and Piles: Chomp's bites, or deleting a row or column other than the first.

use super::bounded::Bounded;
use super::game::{Capabilities, Game, Visit};
use crate::Move;
use crate::position::trimmed;

pub(super) struct Crosses;

impl Game for Crosses {
    fn capabilities(&self) -> Capabilities {
        Capabilities { all_bites: true, bite_limit: None, deletions: true }
    }

    fn is_symmetric(&self) -> bool {
        true
    }

    fn moves(&self, rows: &[u32], scratch: &mut Vec<u32>, visit: &mut Visit<'_>) {
        Bounded(u64::MAX).moves(rows, scratch, visit);
        // Equal rows leave the same position, so only the last of them is named; deleting the
        // very last row is a bite. So it is with columns.
        let rows = trimmed(rows);
        for (row, pair) in rows.windows(2).enumerate().filter(|(_, pair)| pair[0] > pair[1]) {
            if row > 0 {
                scratch.clear();
                scratch.extend(rows[..row].iter().chain(&rows[row + 1..]));
                visit(Move::DeleteRow(row as u32 + 1), scratch);
            }
            let col = pair[1];
            if col > 1 {
                scratch.clear();
                scratch.extend(rows.iter().map(|&len| len - u32::from(len >= col)));
                visit(Move::DeleteColumn(col), scratch);
            }
        }
    }
}
