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
pub mod verify;

pub use openings::{Opening, openings};

/// Takes how much of a long job is done, and how much there is. Any thread may call it.
pub type Advance<'a> = &'a (dyn Fn(u64, u64) + Sync);

/// The [`Advance`] of a caller who shows no progress.
pub const QUIET: Advance<'static> = &|_, _| {};
