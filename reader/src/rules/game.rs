//! What a game on diagrams has to say about itself.

use crate::position::width;
use crate::{Bite, BoxSize, Move};

/// Takes a move and the rows that it leaves, which may end in zeros.
pub type Visit<'a> = dyn FnMut(Move, &[u32]) + 'a;

/// The definition of a game. Rows passed to it may end in zeros.
pub trait Game: Sync {
    /// Visits each move of a position. Each must leave a different position, which lies inside
    /// this one: the engine's order of work relies on that. `scratch` is for the rows left.
    fn moves(&self, rows: &[u32], scratch: &mut Vec<u32>, visit: &mut Visit<'_>);

    /// Whether the diagram can occur in play.
    fn is_position(&self, rows: &[u32]) -> bool {
        width(rows) > 0
    }

    /// The least position. The positions are the diagrams that contain it.
    fn least(&self) -> &[u32] {
        &[1]
    }

    /// The number of positions in a box.
    fn positions(&self, size: BoxSize) -> u64 {
        size.count() - 1
    }

    /// What is wrong with a diagram that is no position.
    fn requirement(&self) -> String {
        "the empty diagram is not a position".into()
    }

    /// Whether every position plays as its conjugate does.
    fn is_symmetric(&self) -> bool {
        true
    }

    /// The total weight of the diagram's cells, in a game with a score.
    fn weight(&self, _rows: &[u32]) -> i64 {
        0
    }
}

/// Visits the bites of at most `most` cells that leave each row `i` its first `spared(i)` cells.
#[inline]
pub(super) fn bites(
    rows: &[u32],
    most: u64,
    spared: impl Fn(usize) -> u32,
    scratch: &mut Vec<u32>,
    visit: &mut Visit<'_>,
) {
    scratch.clear();
    scratch.extend_from_slice(rows);
    for (row, &len) in rows.iter().enumerate() {
        let (mut end, mut eaten) = (row, 0);
        for keep in (spared(row)..len).rev() {
            // Few rows change, so plain loops beat the calls that would fill and copy them.
            let mut reached = row;
            while rows.get(reached).is_some_and(|&below| below > keep) && eaten <= most {
                scratch[reached] = keep;
                (reached, eaten) = (reached + 1, eaten + 1);
            }
            end = end.max(reached);
            if eaten > most {
                break;
            }
            visit(Move::Bite(Bite::new(row as u32 + 1, keep + 1)), scratch);
        }
        while end > row {
            end -= 1;
            scratch[end] = rows[end];
        }
    }
}
