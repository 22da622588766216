//! One position: looking it up or solving it, its records, and the opponent.

#[cfg(feature = "cli")]
pub(crate) mod opponent;
pub(crate) mod records;
