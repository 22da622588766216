//! Questions about whole boxes, answered from their tables.

pub(crate) mod census;
pub(crate) mod export;
pub(crate) mod family;
pub(crate) mod list;
pub(crate) mod periods;
pub(crate) mod plot;

use chomptb_reader::{BoxSize, Move, Position, Result, Tablebase};

/// Takes how much of a long job is done, and how much there is.
pub(crate) type Advance<'a> = &'a (dyn Fn(u64, u64) + Sync);

/// A rectangle and its winning moves.
pub(crate) struct Opening {
    pub rows: u32,
    pub cols: u32,
    pub moves: Vec<(Move, Position)>,
}

/// The openings of every rectangle in a box that is a position, by rows and then columns.
pub(crate) fn openings(
    tables: &Tablebase,
    size: BoxSize,
) -> Result<impl Iterator<Item = Result<Opening>>> {
    tables.values(&size.rectangle())?;
    let boards =
        (1..=size.rows()).flat_map(move |rows| (1..=size.cols()).map(move |cols| (rows, cols)));
    Ok(boards.filter_map(|(rows, cols)| {
        let board = BoxSize::new(rows, cols).ok()?.rectangle();
        tables.rules().check(board.rows()).ok()?;
        Some(tables.winning_moves(&board).map(|moves| Opening { rows, cols, moves }))
    }))
}
