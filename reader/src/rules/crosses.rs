//! Crosses and Piles: Chomp's bites, or deleting a row or column other than the first.

use super::bounded::Bounded;
use super::game::{Capabilities, Game, Visit};
use crate::Move;
use crate::position::{trimmed, width};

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
        for (row, pair) in (1..).zip(rows.windows(2)).filter(|(_, pair)| pair[0] > pair[1]) {
            for action in [Move::DeleteRow(row), Move::DeleteColumn(pair[1])] {
                if delete(rows, action, scratch) {
                    visit(action, scratch);
                }
            }
        }
    }

    fn leaves(&self, rows: &[u32], action: Move) -> Option<Vec<u32>> {
        let mut left = Vec::new();
        if delete(trimmed(rows), action, &mut left) {
            return Some(left);
        }
        Bounded(u64::MAX).leaves(rows, action)
    }
}

/// Whether a move is a legal deletion. If so, `left` becomes the rows that it leaves.
#[inline(always)]
fn delete(rows: &[u32], action: Move, left: &mut Vec<u32>) -> bool {
    left.clear();
    match action {
        Move::DeleteRow(row) if (2..=rows.len()).contains(&(row as usize)) => {
            left.extend(rows[..row as usize - 1].iter().chain(&rows[row as usize..]));
        }
        Move::DeleteColumn(col) if (2..=width(rows)).contains(&col) => {
            left.extend(rows.iter().map(|&len| len - u32::from(len >= col)));
        }
        _ => return false,
    }
    true
}
