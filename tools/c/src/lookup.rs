//! Lookups. A position is its row lengths, longest first, which may end in zeros.

use chomptb_reader::{self as reader, BoxSize, Position, Rank};

use crate::boundary::{Failure, guard, input, null, output, write_list};
use crate::{Error, Status, Tablebase};

/// The kinds of value.
#[repr(C)]
pub enum Kind {
    /// 0 for P, where the player to move loses, and 1 for N.
    Outcome = 1,
    /// The Grundy value.
    Grundy = 2,
    /// The length of the game.
    Length = 3,
    /// The score, under weighted rules.
    Score = 4,
}

/// A move. A bite has both a row and a column, from 1. Deleting a row has column 0, and deleting
/// a column has row 0.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Move {
    /// The row.
    pub row: u32,
    /// The column.
    pub col: u32,
}

impl From<&(reader::Move, Position)> for Move {
    fn from((action, _): &(reader::Move, Position)) -> Self {
        match *action {
            reader::Move::Bite(bite) => Self { row: bite.row, col: bite.col },
            reader::Move::DeleteRow(row) => Self { row, col: 0 },
            reader::Move::DeleteColumn(col) => Self { row: 0, col },
            _ => Self { row: 0, col: 0 },
        }
    }
}

/// C passes a kind as a plain number, which may be no `Kind`.
fn kind_of(number: u32) -> Result<reader::Kind, Failure> {
    let found = reader::Kind::ALL.get((number as usize).wrapping_sub(1)).copied();
    found.ok_or_else(|| Failure(Status::BadInput, format!("{number} is no ChomptbKind")))
}

/// # Safety
/// `tables` is NULL, or is open for `'a`.
unsafe fn opened<'a>(tables: *const Tablebase) -> Result<&'a reader::Tablebase, Failure> {
    // SAFETY: the caller's contract.
    Ok(&unsafe { tables.as_ref() }.ok_or_else(null)?.0)
}

/// One value of the position with `len` row lengths `rows`. `kind` is a `ChomptbKind`.
///
/// # Safety
/// - `tables` is NULL, or was opened by this library and is not yet closed.
/// - `rows` is NULL, or can be read for `len` items.
/// - `value` and `error` are each NULL, or can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chomptb_value(
    tables: *const Tablebase,
    kind: u32,
    rows: *const u32,
    len: usize,
    value: *mut i64,
    error: *mut *mut Error,
) -> Status {
    // SAFETY: the caller guarantees the above.
    unsafe {
        guard(error, || {
            let position = Position::new(input(rows, len)?)?;
            output(value)?.write(opened(tables)?.number(kind_of(kind)?, &position)?);
            Ok(())
        })
    }
}

/// The values of `count` ranks in the box of `box_rows` by `box_cols`. It overlaps their cache
/// misses. `kind` is a `ChomptbKind`.
///
/// # Safety
/// - `tables` is NULL, or was opened by this library and is not yet closed.
/// - `ranks` is NULL, or can be read for `count` items.
/// - `values` is NULL, or can be written for `count` items.
/// - `error` is NULL, or can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chomptb_values_at(
    tables: *const Tablebase,
    kind: u32,
    box_rows: u32,
    box_cols: u32,
    ranks: *const u64,
    count: usize,
    values: *mut i64,
    error: *mut *mut Error,
) -> Status {
    // SAFETY: the caller guarantees the above, and a `Rank` is a transparent `u64`.
    unsafe {
        guard(error, || {
            let ranks = input(ranks.cast::<Rank>(), count)?;
            let size = BoxSize::new(box_rows, box_cols)?;
            let numbers = opened(tables)?.numbers_at(kind_of(kind)?, size, ranks)?;
            write_list(&numbers, values, count, &mut 0)
        })
    }
}

/// The winning moves, with the bites first, by row and then column; and their number, in `count`.
///
/// # Safety
/// - `tables` is NULL, or was opened by this library and is not yet closed.
/// - `rows` is NULL, or can be read for `len` items.
/// - `moves` is NULL, or can be written for `capacity` items.
/// - `count` and `error` are each NULL, or can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chomptb_winning_moves(
    tables: *const Tablebase,
    rows: *const u32,
    len: usize,
    moves: *mut Move,
    capacity: usize,
    count: *mut usize,
    error: *mut *mut Error,
) -> Status {
    // SAFETY: the caller guarantees the above.
    unsafe {
        guard(error, || {
            let winning = opened(tables)?.winning_moves(&Position::new(input(rows, len)?)?)?;
            write_list(&winning.iter().map(Move::from).collect::<Vec<_>>(), moves, capacity, count)
        })
    }
}

/// The fastest win or slowest loss, where lengths are known. If there is no move, it is {0, 0}.
///
/// # Safety
/// - `tables` is NULL, or was opened by this library and is not yet closed.
/// - `rows` is NULL, or can be read for `len` items.
/// - `best` and `error` are each NULL, or can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chomptb_best_move(
    tables: *const Tablebase,
    rows: *const u32,
    len: usize,
    best: *mut Move,
    error: *mut *mut Error,
) -> Status {
    // SAFETY: the caller guarantees the above.
    unsafe {
        guard(error, || {
            let found = opened(tables)?.best_move(&Position::new(input(rows, len)?)?)?;
            output(best)?.write(found.as_ref().map_or(Move { row: 0, col: 0 }, Move::from));
            Ok(())
        })
    }
}
