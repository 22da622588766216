//! What a game on diagrams has to say about itself.

use crate::position::width;
use crate::{Bite, Move};

/// Takes a move and the rows that it leaves, which may end in zeros.
pub(super) type Visit<'a> = dyn FnMut(Move, &[u32]) + 'a;

/// What a game promises about its moves, so that it can be solved faster than by listing them.
/// The default promises nothing, and is always right. A game with weights may set only `all_bites`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Capabilities {
    /// The moves are all bites outside the [least](Game::least) position, and any `deletions`.
    pub all_bites: bool,
    /// The moves are those of such bites that eat at most this many cells.
    pub bite_limit: Option<u64>,
    /// Beside `all_bites`, a move may delete any row or column but the first.
    pub deletions: bool,
}

/// The definition of a game. Rows passed to it may end in zeros.
pub trait Game: Sync {
    /// Visits each move of a position. Each must leave a different position, which lies inside
    /// this one: the engine's order of work relies on that. `scratch` is for the rows left.
    fn moves(&self, rows: &[u32], scratch: &mut Vec<u32>, visit: &mut dyn FnMut(Move, &[u32]));

    /// The rows that a move leaves, if it is legal. A game overrides this if a player may make moves
    /// that [`moves`](Self::moves) leaves out because others have the same result.
    fn leaves(&self, rows: &[u32], action: Move) -> Option<Vec<u32>> {
        let mut found = None;
        self.moves(rows, &mut Vec::new(), &mut |legal, leaves| {
            if legal == action {
                found = Some(leaves.to_vec());
            }
        });
        found
    }

    /// What can be relied on in [`moves`](Self::moves).
    fn capabilities(&self) -> Capabilities {
        Capabilities::default()
    }

    /// Whether the diagram can occur in play.
    fn is_position(&self, rows: &[u32]) -> bool {
        width(rows) > 0
    }

    /// The least position. The positions are the diagrams that contain it.
    fn least(&self) -> &[u32] {
        &[1]
    }

    /// What is wrong with a diagram that is no position.
    fn requirement(&self) -> String {
        "the empty diagram is not a position".into()
    }

    /// Whether every position plays as its conjugate does. It has no default, as a wrong `true`
    /// would have tables answer for another game.
    fn is_symmetric(&self) -> bool;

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
        let mut end = row;
        let mut eaten = 0;
        for keep in (spared(row)..len).rev() {
            // Few rows change, so plain loops beat the calls that would fill and copy them.
            let mut reached = row;
            while rows.get(reached).is_some_and(|&below| below > keep) && eaten <= most {
                scratch[reached] = keep;
                reached += 1;
                eaten += 1;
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
