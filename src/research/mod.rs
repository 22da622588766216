//! Questions about many positions at once, answered from their tables. Each module is what the
//! command of the same name does, and its records serialize as that command's JSON.

pub mod census;
pub mod export;
pub mod family;
pub mod info;
pub mod list;
mod openings;
pub mod periods;
#[cfg(feature = "plot")]
pub mod plot;
mod query;
pub mod verify;

use chomptb_reader::BoxSize;
pub use openings::{Opening, openings};
#[cfg(feature = "cli")]
pub(crate) use query::check_row;
pub use query::{Field, Query};

/// Every box inside a box, by rows and then columns.
fn boxes_inside(size: BoxSize) -> impl Iterator<Item = BoxSize> {
    let row = move |rows| (1..=size.cols()).filter_map(move |cols| BoxSize::new(rows, cols).ok());
    (1..=size.rows()).flat_map(row)
}

/// Fails with a bad argument.
fn refuse<T>(reason: impl Into<String>) -> Result<T, crate::Error> {
    Err(chomptb_reader::Error::argument(reason).into())
}
