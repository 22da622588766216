//! The main line: best play by both sides to the end of the game.

use chomptb_reader::{Move, Position, Result, Tablebase, Values};

/// One move of a [`main_line`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ply {
    /// The move.
    pub action: Move,
    /// The position after it.
    pub leaves: Position,
    /// The values of `leaves`, for the player who faces it.
    pub values: Values,
}

/// Plays [`Tablebase::best_move`] for each side in turn, until no move is left.
///
/// Where the tables have lengths, the winner hurries and the loser delays, so the line has as many
/// moves as the position's length. With outcomes alone the winner still wins, but may take longer.
/// Each move is found when it is asked for, and costs a lookup a cell.
///
/// ```
/// use chomptb::answer::main_line;
/// use chomptb::reader::Tablebase;
///
/// let line = main_line(&Tablebase::builtin(), &"2x2".parse()?).collect::<Result<Vec<_>, _>>()?;
/// let left: Vec<String> = line.iter().map(|ply| ply.leaves.to_string()).collect();
/// assert_eq!(left, ["2,1", "1,1", "1"]);
/// # Ok::<(), chomptb::reader::Error>(())
/// ```
///
/// # Errors
/// An item fails as [`Tablebase::values`] does, and is then the last.
pub fn main_line<'a>(
    tables: &'a Tablebase,
    position: &Position,
) -> impl Iterator<Item = Result<Ply>> + use<'a> {
    let mut next = Some(position.clone());
    std::iter::from_fn(move || {
        let best = tables.best_move(&next.take()?).transpose()?;
        Some(best.and_then(|(action, leaves)| {
            let values = tables.values(&leaves)?;
            next = Some(leaves.clone());
            Ok(Ply { action, leaves, values })
        }))
    })
}
