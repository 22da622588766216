//! Questions about many positions at once, answered from their tables. Each module is what the
//! command of the same name does, and its records serialize as that command's JSON.

pub mod census;
pub mod export;
#[cfg(feature = "cli")]
pub(crate) mod family;
pub mod info;
pub mod list;
pub mod periods;
#[cfg(feature = "plot")]
pub mod plot;
pub mod verify;

#[cfg(feature = "plot")]
use chomptb_reader::{BoxSize, Move, Position, Result, Tablebase};

/// Takes how much of a long job is done, and how much there is. Any thread may call it.
pub type Advance<'a> = &'a (dyn Fn(u64, u64) + Sync);

/// The [`Advance`] of a caller who shows no progress.
pub const QUIET: Advance<'static> = &|_, _| {};

/// A rectangle and its winning moves.
#[cfg(feature = "plot")]
pub(crate) struct Opening {
    pub rows: u32,
    pub cols: u32,
    pub moves: Vec<(Move, Position)>,
}

/// The openings of every rectangle in a box that is a position, by rows and then columns.
#[cfg(feature = "plot")]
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
