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

pub use openings::{Opening, openings};
#[cfg(feature = "cli")]
pub(crate) use query::check_row;
pub use query::{Field, Query};
