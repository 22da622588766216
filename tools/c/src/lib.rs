//! The C interface. Everything here is `unsafe` because it takes pointers from C. Each function
//! says what its caller must guarantee, and the header's opening comment adds what holds for all.

mod boundary;
mod lookup;

use std::ffi::{CString, c_char};
use std::path::Path;

use boundary::{Failure, guard, input, output, text, write_list};
use chomptb_reader::{BoxSize, Catalog, Position, Rank, Rules, Table};
pub use lookup::*;

/// How a call ended. The numbers up to 5 are the command line's exit codes.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Status {
    /// Done.
    Ok = 0,
    /// Any other failure, such as a file that cannot be read.
    Failed = 1,
    /// An argument is wrong.
    BadInput = 2,
    /// No table covers the request.
    NotCovered = 3,
    /// A table is damaged.
    Damaged = 4,
    /// A table is of a newer format.
    NewerFormat = 5,
    /// The buffer is too small. The length that is needed has been stored.
    TooSmall = 6,
}

/// The tables of one game.
pub struct Tablebase(chomptb_reader::Tablebase);

/// Why a call failed.
pub struct Error(CString);

/// The error's message, in UTF-8, which lives until the error is freed; "" for NULL.
///
/// # Safety
/// - `error` is NULL, or is from this library and not yet freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chomptb_error_message(error: *const Error) -> *const c_char {
    // SAFETY: the caller guarantees the above.
    unsafe { error.as_ref() }.map_or(c"".as_ptr(), |error| error.0.as_ptr())
}

/// Frees an error, or does nothing with NULL.
///
/// # Safety
/// - `error` is NULL, or is from this library and not yet freed.
/// - Neither it nor its message is used afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chomptb_error_free(error: *mut Error) {
    if !error.is_null() {
        // SAFETY: the caller guarantees that it came from `Box::into_raw`, and is freed once.
        drop(unsafe { Box::from_raw(error) });
    }
}

/// Opens a directory's tables, with the built-in ones behind them. If `dir` is NULL there are only
/// those. `rules` is as for `--rules`, or NULL for standard Chomp. `dir` may also be one
/// table's file.
///
/// Whatever happens to a file later, a lookup gives the value in the table that was opened, or
/// fails. Each table keeps its checksums and at most 64 MiB of its file in memory.
///
/// # Safety
/// - `dir` and `rules` are each NULL, or end in NUL.
/// - `tables` and `error` are each NULL, or can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chomptb_open(
    dir: *const c_char,
    rules: *const c_char,
    tables: *mut *mut Tablebase,
    error: *mut *mut Error,
) -> Status {
    // SAFETY: the caller guarantees the above.
    unsafe { guard(error, || open(dir, rules, tables, |file| Table::from_file(file))) }
}

/// As `chomptb_open`, but the files are mapped. That is quicker for scattered lookups in tables of
/// over 64 MiB.
///
/// # Safety
/// - `dir` and `rules` are each NULL, or end in NUL.
/// - `tables` and `error` are each NULL, or can be written.
/// - Nothing shortens or rewrites the files until `chomptb_close`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chomptb_open_mapped(
    dir: *const c_char,
    rules: *const c_char,
    tables: *mut *mut Tablebase,
    error: *mut *mut Error,
) -> Status {
    // SAFETY: the caller guarantees the above.
    unsafe { guard(error, || open(dir, rules, tables, |file| Table::open(file))) }
}

/// The same as `chomptb_open`.
///
/// # Safety
/// - `dir` and `rules` are each NULL, or end in NUL.
/// - `tables` and `error` are each NULL, or can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chomptb_open_unmapped(
    dir: *const c_char,
    rules: *const c_char,
    tables: *mut *mut Tablebase,
    error: *mut *mut Error,
) -> Status {
    // SAFETY: the caller guarantees the above.
    unsafe { chomptb_open(dir, rules, tables, error) }
}

/// Stores in `tables` the tables of a directory, each opened by `open_file`, or else NULL.
///
/// # Safety
/// As `chomptb_open`.
unsafe fn open(
    dir: *const c_char,
    rules: *const c_char,
    tables: *mut *mut Tablebase,
    open_file: impl FnMut(&Path) -> chomptb_reader::Result<Table>,
) -> Result<(), Failure> {
    // SAFETY: the caller guarantees the above.
    unsafe {
        let tables = output(tables)?;
        tables.write(std::ptr::null_mut());
        let rules = if rules.is_null() { Rules::Standard } else { Rules::load(text(rules)?)? };
        let dir = if dir.is_null() { None } else { Some(text(dir)?) };
        let opened = Catalog::from_dirs_with(dir.as_slice(), open_file)?.tablebase(rules);
        tables.write(Box::into_raw(Box::new(Tablebase(opened))));
    }
    Ok(())
}

/// Closes a tablebase, or does nothing with NULL.
///
/// # Safety
/// - `tables` is NULL, or was opened by this library and is not yet closed.
/// - No other call is using it, and none does afterwards.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chomptb_close(tables: *mut Tablebase) {
    if !tables.is_null() {
        // SAFETY: the caller guarantees that it came from `Box::into_raw`, and is freed once.
        drop(unsafe { Box::from_raw(tables) });
    }
}

/// Reads a position in any notation of the command line, into `rows` and its number of rows `len`.
///
/// # Safety
/// - `position` is NULL, or ends in NUL.
/// - `rows` is NULL, or can be written for `capacity` items.
/// - `len` and `error` are each NULL, or can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chomptb_parse(
    position: *const c_char,
    rows: *mut u32,
    capacity: usize,
    len: *mut usize,
    error: *mut *mut Error,
) -> Status {
    // SAFETY: the caller guarantees the above.
    unsafe {
        guard(error, || {
            write_list(text(position)?.parse::<Position>()?.rows(), rows, capacity, len)
        })
    }
}

/// The rank of a position in the box of `box_rows` by `box_cols`.
///
/// # Safety
/// - `rows` is NULL, or can be read for `len` items.
/// - `rank` and `error` are each NULL, or can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chomptb_rank(
    box_rows: u32,
    box_cols: u32,
    rows: *const u32,
    len: usize,
    rank: *mut u64,
    error: *mut *mut Error,
) -> Status {
    // SAFETY: the caller guarantees the above.
    unsafe {
        guard(error, || {
            output(rank)?.write(
                BoxSize::new(box_rows, box_cols)?.rank(&Position::new(input(rows, len)?)?)?.0,
            );
            Ok(())
        })
    }
}

/// The position of a rank in the box of `box_rows` by `box_cols`. It has at most `box_rows` rows.
///
/// # Safety
/// - `rows` is NULL, or can be written for `capacity` items.
/// - `len` and `error` are each NULL, or can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn chomptb_unrank(
    box_rows: u32,
    box_cols: u32,
    rank: u64,
    rows: *mut u32,
    capacity: usize,
    len: *mut usize,
    error: *mut *mut Error,
) -> Status {
    let position = || BoxSize::new(box_rows, box_cols)?.unrank(Rank(rank));
    // SAFETY: the caller guarantees the above.
    unsafe { guard(error, || write_list(position()?.rows(), rows, capacity, len)) }
}
